#ifndef TENON_CORE_SORT_RECORD_SORT_H_
#define TENON_CORE_SORT_RECORD_SORT_H_

#include <cstdint>

#include "core/base/task_context.h"
#include "core/row/operator.h"
#include "core/shuffle/block.h"

namespace tenon {

// What PushInOrder needs for each row, besides the record.
inline constexpr uint64_t kSortBytesPerRow = 16;

// Pushes the rows of `block` to `next`, ordered by the bytes of slot 0. No key may be a proper
// prefix of another, and equal keys come in no set order.
absl::Status PushInOrder(const TaskContext& context, const Block& block, uint32_t width,
                         Operator& next);

}  // namespace tenon

#endif  // TENON_CORE_SORT_RECORD_SORT_H_
