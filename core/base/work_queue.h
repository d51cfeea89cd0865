#ifndef TENON_CORE_BASE_WORK_QUEUE_H_
#define TENON_CORE_BASE_WORK_QUEUE_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tenon {

// Runs functions on its own threads, starting them in order. Thread-safe.
class WorkQueue {
 public:
  explicit WorkQueue(int threads);
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  // Finishes all that was added.
  ~WorkQueue();

  void Add(std::function<void()> work);

 private:
  void Run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  bool is_closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_WORK_QUEUE_H_
