#ifndef TENON_WORKER_WORKER_MONITOR_H_
#define TENON_WORKER_WORKER_MONITOR_H_

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "rpc/http_server.h"
#include "tenon/v1/monitor.pb.h"
#include "worker/task_runner.h"

namespace tenon {

// What a worker shows of itself. It looks at the scratch disk on a thread of its own, so that a
// disk that hangs stops no heartbeat, and it gives back an idle worker's memory. Thread-safe.
class WorkerMonitor {
 public:
  WorkerMonitor(TaskRunner& runner, std::string scratch_folder);
  ~WorkerMonitor();

  v1::WorkerLoad load() const;

  void SetAttached(bool is_attached) { is_attached_ = is_attached; }
  void CountAttempt(bool has_failed) { ++(has_failed ? failed_attempts_ : done_attempts_); }

  // /metrics and /readyz. They are valid as long as this is.
  HttpServer::Routes Routes() const;

 private:
  void Watch();
  HttpResponse Metrics() const;

  TaskRunner& runner_;
  const std::string scratch_folder_;
  std::atomic<bool> is_attached_ = false;
  std::atomic<uint64_t> done_attempts_ = 0;
  std::atomic<uint64_t> failed_attempts_ = 0;
  std::atomic<uint64_t> scratch_free_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable stopped_;
  bool is_stopped_ = false;
  std::thread watcher_;
};

}  // namespace tenon

#endif  // TENON_WORKER_WORKER_MONITOR_H_
