#include "core/memory/budget.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace tenon {
namespace {

constexpr uint64_t kMiB = uint64_t{1} << 20;
// Stacks, batches, field indexes and arenas, which do not come from the pool.
constexpr uint64_t kThreadHeapBytes = 3 * kMiB;
constexpr uint64_t kMinThreadBytes = 28 * kMiB;
constexpr uint64_t kMinWorkingBytes = 64 * kMiB;
// One part in this many is left unplanned, for the allocator's waste and the bookkeeping of tasks.
constexpr uint64_t kSlackDivisor = 16;

}  // namespace

absl::StatusOr<Budget> DivideMemory(uint64_t limit_bytes, uint32_t threads,
                                    uint64_t overhead_bytes) {
  const uint64_t needed = (overhead_bytes + kMinWorkingBytes) * kSlackDivisor / (kSlackDivisor - 1);
  const uint64_t least_mib = std::max(kMinMemoryBytes, needed + kMiB - 1) / kMiB;
  if (limit_bytes < least_mib * kMiB) {
    return absl::InvalidArgumentError(
        absl::StrCat("a memory limit of ", FormatBytes(limit_bytes),
                     " is too small\n  The least that works is --memory ", least_mib, "MiB."));
  }
  const uint64_t working = limit_bytes - limit_bytes / kSlackDivisor - overhead_bytes;

  Budget budget;
  budget.threads = std::clamp<uint64_t>(threads, 1, working / kMinThreadBytes);
  budget.pool_bytes = working - budget.threads * kThreadHeapBytes;
  budget.tables_bytes = budget.pool_bytes / 2;
  budget.task_bytes = budget.tables_bytes / budget.threads;
  // A task's buffers get as much as its table. At worst they are a block from each side of a join,
  // two segments being gathered, one being finished, and held output.
  budget.max_segment_bytes = std::min(std::bit_floor(budget.task_bytes / 8), 64 * kMiB);
  budget.held_output_bytes = std::min(budget.task_bytes * 3 / 8, 64 * kMiB);
  budget.large_row_bytes = budget.task_bytes / 16;
  // A cell's size has 32 bits, and quoting can double it.
  budget.max_row_bytes = std::min(limit_bytes / 8, 512 * kMiB);
  const uint64_t for_rows = 3 * budget.max_row_bytes + (budget.threads + 2) * 2 * kMiB;
  budget.broadcast_bytes = std::clamp(budget.pool_bytes - std::min(for_rows, budget.pool_bytes),
                                      budget.tables_bytes / 8, budget.tables_bytes);
  return budget;
}

}  // namespace tenon
