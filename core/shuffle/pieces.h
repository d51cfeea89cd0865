#ifndef TENON_CORE_SHUFFLE_PIECES_H_
#define TENON_CORE_SHUFFLE_PIECES_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/task_context.h"
#include "core/shuffle/block.h"

namespace tenon {

// Adjacent records of a partition, side by side in memory.
struct Piece {
  Block block;
  // The partition's rows before this piece.
  uint64_t first_row = 0;
};

// Whether records, and a structure of `bytes_per_row` over them, fit in `limit_bytes`.
bool Fits(Volume volume, uint64_t bytes_per_row, uint64_t limit_bytes);

// Loads `partition` in pieces that each fit in a task's memory, and in just one if it all does.
// There is always at least one, which may be empty.
absl::Status ForEachPiece(const TaskContext& context, const Partition& partition,
                          uint64_t bytes_per_row,
                          absl::FunctionRef<absl::Status(const Piece&)> visit);

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_PIECES_H_
