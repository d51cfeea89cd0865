#ifndef TENON_CORE_MEMORY_BUDGET_H_
#define TENON_CORE_MEMORY_BUDGET_H_

#include <cstdint>

#include "absl/status/statusor.h"

namespace tenon {

inline constexpr uint64_t kMinMemoryBytes = uint64_t{128} << 20;

// How a process divides its memory limit.
//
//   limit = overhead + slack + heap of each thread + pool
//   pool  = tables (at most half) + tasks' buffers + shuffle blocks (the rest; these can spill)
struct Budget {
  // Tasks that run at once.
  uint32_t threads = 1;
  uint64_t pool_bytes = 0;
  // For the hash tables and sort buffers of all tasks together, and of one.
  uint64_t tables_bytes = 0;
  uint64_t task_bytes = 0;
  // The largest broadcast table. It leaves room for the copies of one row of the greatest length.
  uint64_t broadcast_bytes = 0;
  // The most records that a task gathers before it hands them to the shuffle store.
  uint64_t max_segment_bytes = 0;
  // Output that a task may hold while it waits for its turn to write.
  uint64_t held_output_bytes = 0;
  // Rows longer than `large_row_bytes` are handled by one task at a time.
  uint64_t large_row_bytes = 0;
  uint64_t max_row_bytes = 0;
  // Spills every segment as it is made, however much room there is. It lets tiny inputs reach the
  // disk.
  bool always_spill = false;
};

// `overhead_bytes` is what the process uses besides its tasks: its code, its libraries, the plan.
// Gives fewer threads than asked for if memory is short, and InvalidArgument, naming the least
// limit that works, if there is too little for one.
absl::StatusOr<Budget> DivideMemory(uint64_t limit_bytes, uint32_t threads,
                                    uint64_t overhead_bytes);

}  // namespace tenon

#endif  // TENON_CORE_MEMORY_BUDGET_H_
