#ifndef TENON_WORKER_COORDINATOR_LINK_H_
#define TENON_WORKER_COORDINATOR_LINK_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "rpc/credentials.h"
#include "tenon/v1/worker_service.pb.h"
#include "worker/task_runner.h"
#include "worker/worker_monitor.h"

namespace tenon {

struct LinkOptions {
  std::string coordinator;
  const Credentials& credentials;
  // Called for each connection.
  std::function<v1::WorkerMessage::Hello()> make_hello;
  // Set from what the coordinator says.
  std::atomic<int64_t>& fetch_patience_ms;
  // How often the process has been asked to stop: once means drain, and twice means now.
  const std::atomic<int>& stop_requests;
  WorkerMonitor& monitor;
};

// Takes tasks from the coordinator and runs them, calling it again whenever the connection breaks.
// Returns OK once asked to stop, or the reason why the coordinator refuses this worker.
absl::Status ServeCoordinator(const LinkOptions& options, TaskRunner& runner);

}  // namespace tenon

#endif  // TENON_WORKER_COORDINATOR_LINK_H_
