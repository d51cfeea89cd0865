#ifndef TENON_WORKER_TASK_RUNNER_H_
#define TENON_WORKER_TASK_RUNNER_H_

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>

#include "core/memory/budget.h"
#include "core/plan/assignment.h"
#include "core/storage/storage.h"
#include "worker/block_fetcher.h"
#include "worker/shared_output.h"
#include "worker/shuffle_store.h"
#include "worker/table_memory.h"

namespace tenon {

// Owns a process's memory and blocks, and runs attempts on its callers' threads. Thread-safe.
class TaskRunner {
 public:
  struct Options {
    std::string worker_id;
    Budget budget;
    std::string scratch_folder;
    // None is owned. There is no fetcher in embedded mode, and no shared output outside it.
    Storage* storage = nullptr;
    BlockFetcher* fetcher = nullptr;
    SharedOutput* shared_output = nullptr;
  };

  explicit TaskRunner(Options options);

  // `blocks` are those of the assignment's job.
  v1::TaskResult Run(const Assignment& assignment, JobBlocks& blocks,
                     const std::atomic<bool>& cancelled);

  // Call after cancelling the job's attempts.
  void ReleaseJob(const std::string& job_id);

  const Budget& budget() const { return options_.budget; }
  ShuffleStore& store() { return store_; }
  MemoryPool& pool() { return pool_; }

 private:
  absl::Status Run(const Assignment& assignment, JobBlocks& blocks,
                   const std::atomic<bool>& cancelled, v1::TaskResult& result);
  TableMemory::Need NeedOf(const v1::Task& task) const;

  const Options options_;
  MemoryPool pool_;
  ShuffleStore store_;
  TableMemory tables_;

  std::mutex large_rows_mutex_;
  std::condition_variable large_rows_freed_;
  bool large_rows_taken_ = false;
};

}  // namespace tenon

#endif  // TENON_WORKER_TASK_RUNNER_H_
