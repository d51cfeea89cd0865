#ifndef TENON_COORDINATOR_JOURNAL_H_
#define TENON_COORDINATOR_JOURNAL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/v1/journal.pb.h"
#include "tenon/v1/status.pb.h"

namespace tenon {

// What a coordinator must remember across a restart, in SQLite. Only one process can have a state
// folder open. Thread-safe.
//
// Every change but AddCompletion is on the disk when it returns, along with all those before it.
class Journal {
 public:
  static constexpr int kFormatVersion = 1;

  struct Job {
    std::string request_id;
    v1::JobStatus status;
    // Empty once the job has ended and its staging folder is gone.
    std::optional<v1::JobRecord> record;
    std::vector<v1::CompletionRecord> completions;
  };

  // Makes the folder and the journal if they are missing. Refuses a journal of a later format.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(const std::string& state_folder);

  virtual ~Journal() = default;

  // Above `at_least`, and above all that it has returned before.
  virtual absl::StatusOr<uint64_t> NextEpoch(uint64_t at_least) = 0;

  // Oldest first.
  virtual absl::StatusOr<std::vector<Job>> Load() = 0;

  virtual absl::Status AddJob(const std::string& request_id, const v1::JobStatus& status,
                              const v1::JobRecord& record) = 0;
  virtual absl::Status AddCompletion(const std::string& job_id,
                                     const v1::CompletionRecord& completion) = 0;
  virtual absl::Status SetStatus(const v1::JobStatus& status) = 0;

  // Keeps only the job's status. Like the next, it is not synced: it is safe to do again.
  virtual absl::Status DropDetails(const std::string& job_id) = 0;
  virtual absl::Status DropJob(const std::string& job_id) = 0;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_JOURNAL_H_
