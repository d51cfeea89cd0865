#ifndef TENON_COORDINATOR_COORDINATOR_PROCESS_H_
#define TENON_COORDINATOR_COORDINATOR_PROCESS_H_

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "coordinator/job_manager.h"
#include "core/storage/local_storage.h"
#include "rpc/address.h"
#include "rpc/credentials.h"
#include "rpc/http_server.h"

namespace tenon {

struct CoordinatorOptions {
  Address listen;
  std::optional<HttpOptions> http;
  Credentials credentials;
  // Its roots are real paths.
  Confinement confinement;
  std::string state_folder;
  JobManager::Options jobs;
};

// Runs a coordinator for as long as `while_serving` does, which is given its address.
absl::Status RunCoordinator(const CoordinatorOptions& options,
                            const std::function<absl::Status(const Address&)>& while_serving);

}  // namespace tenon

#endif  // TENON_COORDINATOR_COORDINATOR_PROCESS_H_
