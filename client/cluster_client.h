#ifndef TENON_CLIENT_CLUSTER_CLIENT_H_
#define TENON_CLIENT_CLUSTER_CLIENT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/job_observer.h"
#include "rpc/address.h"
#include "rpc/credentials.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/status.pb.h"

namespace tenon {

// Talks to a coordinator, and calls again when the connection fails. Not thread-safe.
class ClusterClient {
 public:
  struct Options {
    Address coordinator;
    Credentials credentials;
    // How long to keep calling a coordinator that has never answered, and one that has.
    absl::Duration connect_patience = absl::Seconds(5);
    absl::Duration reconnect_patience = absl::Minutes(5);
  };

  explicit ClusterClient(Options options);
  ~ClusterClient();

  // Makes one job, however often the call has to be repeated.
  absl::StatusOr<v1::JobStatus> Submit(const v1::JobSpec& spec);
  absl::StatusOr<std::string> Explain(const v1::JobSpec& spec);

  absl::StatusOr<v1::JobStatus> Get(const std::string& job_id);

  // Each of these two returns the final status, even that of a job that failed. The observer is
  // also called, with the last known status, while the coordinator is away.
  absl::StatusOr<v1::JobStatus> Wait(const std::string& job_id, const JobObserver& observer);
  absl::StatusOr<v1::JobStatus> Cancel(const std::string& job_id);

  absl::StatusOr<std::vector<v1::JobStatus>> Jobs();
  absl::StatusOr<std::vector<v1::WorkerStatus>> Workers();

 private:
  class Connection;

  const std::unique_ptr<Connection> connection_;
};

// OK if the job succeeded, or else its error.
absl::Status OutcomeOf(const v1::JobStatus& ended);

}  // namespace tenon

#endif  // TENON_CLIENT_CLUSTER_CLIENT_H_
