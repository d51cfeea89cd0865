#ifndef TENON_CORE_BASE_TASK_CONTEXT_H_
#define TENON_CORE_BASE_TASK_CONTEXT_H_

#include <atomic>
#include <cstddef>
#include <functional>

#include "absl/status/status.h"
#include "core/memory/budget.h"
#include "core/memory/memory_pool.h"

namespace tenon {

// What every part of a running task shares.
struct TaskContext {
  MemoryPool& pool;
  const Budget& budget;
  const std::atomic<bool>& cancelled;
  // Call before holding a row of more than `budget.large_row_bytes`. Returns once no other task
  // is doing so.
  std::function<absl::Status()> admit_large_rows = [] { return absl::OkStatus(); };

  absl::Status CheckCancelled() const {
    return cancelled.load(std::memory_order_relaxed) ? absl::CancelledError("cancelled")
                                                     : absl::OkStatus();
  }
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_TASK_CONTEXT_H_
