#ifndef TENON_WORKER_WORKER_PROCESS_H_
#define TENON_WORKER_WORKER_PROCESS_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "core/storage/local_storage.h"
#include "rpc/address.h"
#include "rpc/credentials.h"
#include "rpc/http_server.h"

namespace tenon {

struct WorkerOptions {
  Address coordinator;
  Address listen;
  // Where other workers reach this one, if not at `listen`. Port 0 means the port it listens on.
  std::optional<Address> advertise;
  std::optional<HttpOptions> http;
  Credentials credentials;
  // Its roots are real paths.
  Confinement confinement;
  std::string scratch_folder;
  uint32_t threads = 1;
  uint64_t memory_bytes = 0;
};

// Runs a worker until it is refused, or until `stop_requests` rises: to one for a drain, to two for
// an immediate stop.
absl::Status RunWorker(const WorkerOptions& options, const std::atomic<int>& stop_requests);

}  // namespace tenon

#endif  // TENON_WORKER_WORKER_PROCESS_H_
