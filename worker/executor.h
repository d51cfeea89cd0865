#ifndef TENON_WORKER_EXECUTOR_H_
#define TENON_WORKER_EXECUTOR_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "worker/task_runner.h"

namespace tenon {

// Runs attempts on a fixed number of threads, in the order that they come. Thread-safe.
class Executor {
 public:
  // Called on the attempt's thread, exactly once for each, cancelled or not. It may call Start.
  using OnResult = std::function<void(v1::TaskResult)>;

  Executor(TaskRunner& runner, OnResult on_result);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  // Cancels what is left, and waits for it.
  ~Executor();

  void Start(Assignment assignment);

  // None of these waits.
  void Cancel(uint64_t attempt);
  void CancelAll();
  void ReleaseJob(const std::string& job_id);

 private:
  struct Work {
    Assignment assignment;
    std::shared_ptr<JobBlocks> blocks;
    bool started = false;
    std::atomic<bool> cancelled = false;
  };

  void CancelIf(const std::function<bool(const v1::Task&)>& matches);
  void RunThread();

  TaskRunner& runner_;
  const OnResult on_result_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Work> work_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tenon

#endif  // TENON_WORKER_EXECUTOR_H_
