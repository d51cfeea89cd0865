#include "worker/executor.h"

#include <algorithm>

namespace tenon {

Executor::Executor(TaskRunner& runner, OnResult on_result)
    : runner_(runner), on_result_(std::move(on_result)) {}

Executor::~Executor() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  CancelAll();
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Executor::Start(Assignment assignment) {
  std::shared_ptr<JobBlocks> blocks = runner_.store().FindOrAdd(assignment.task.job_id());
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  work_.emplace_back(std::move(assignment), std::move(blocks));
  // A small job on a large machine starts only the threads that it can use.
  if (threads_.size() < std::min<size_t>(work_.size(), runner_.budget().threads)) {
    threads_.emplace_back([this] { RunThread(); });
  }
  changed_.notify_one();
}

void Executor::Cancel(uint64_t attempt) {
  CancelIf([&](const v1::Task& task) { return task.attempt() == attempt; });
}

void Executor::CancelAll() {
  CancelIf([](const v1::Task&) { return true; });
}

void Executor::ReleaseJob(const std::string& job_id) {
  CancelIf([&](const v1::Task& task) { return task.job_id() == job_id; });
  runner_.ReleaseJob(job_id);
}

void Executor::CancelIf(const std::function<bool(const v1::Task&)>& matches) {
  const std::lock_guard lock(mutex_);
  for (Work& work : work_) {
    if (matches(work.assignment.task)) work.cancelled = true;
  }
}

void Executor::RunThread() {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto work = std::ranges::find(work_, false, &Work::started);
    if (work == work_.end()) {
      if (stopping_) return;
      changed_.wait(lock);
      continue;
    }
    work->started = true;
    lock.unlock();
    v1::TaskResult result = runner_.Run(work->assignment, *work->blocks, work->cancelled);
    work->blocks.reset();
    lock.lock();
    work_.erase(work);
    lock.unlock();
    on_result_(std::move(result));
    lock.lock();
  }
}

}  // namespace tenon
