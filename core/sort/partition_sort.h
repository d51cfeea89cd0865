#ifndef TENON_CORE_SORT_PARTITION_SORT_H_
#define TENON_CORE_SORT_PARTITION_SORT_H_

#include <cstdint>

#include "core/base/task_context.h"
#include "core/row/operator.h"
#include "core/shuffle/block.h"
#include "core/shuffle/spiller.h"

namespace tenon {

// Pushes the rows of `partition` to `next` as PushInOrder does. One that does not fit in the task's
// memory is sorted in runs, which are then merged. Returns the number of those runs.
absl::StatusOr<uint64_t> SortPartition(const TaskContext& context, const SpillTarget& spill,
                                       const Partition& partition, uint32_t width, Operator& next);

}  // namespace tenon

#endif  // TENON_CORE_SORT_PARTITION_SORT_H_
