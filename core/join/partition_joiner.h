#ifndef TENON_CORE_JOIN_PARTITION_JOINER_H_
#define TENON_CORE_JOIN_PARTITION_JOINER_H_

#include <array>
#include <cstdint>

#include "core/base/task_context.h"
#include "core/join/hash_table.h"
#include "core/join/join_output.h"
#include "core/join/prober.h"
#include "core/shuffle/pieces.h"
#include "core/shuffle/spiller.h"

namespace tenon {

// Joins pairs of partitions within one task's memory, whatever their size.
//
// The smaller side becomes the table. If it does not fit, both are split again by a fresh hash. No
// split divides a single key, so the last resort takes the table a piece at a time.
class PartitionJoiner {
 public:
  struct Stats {
    std::array<uint64_t, 2> matched_rows = {};
    uint64_t resplits = 0;
    uint64_t piecewise_joins = 0;
  };

  // By side.
  using Inputs = std::array<Partition, 2>;

  PartitionJoiner(const TaskContext& context, SpillTarget spill, JoinOutput& output)
      : context_(context), spill_(std::move(spill)), output_(output) {}

  absl::Status Join(const Inputs& inputs) { return Join(inputs, 0); }

  // For when other tasks have the rest of `sliced_side`. The other side's rows are then neither
  // counted nor emitted alone, and the result says which of them matched here.
  absl::StatusOr<Marks> JoinSlice(const Inputs& inputs, int sliced_side);

  const Stats& stats() const { return stats_; }

 private:
  bool FitsInTable(const Partition& partition) const;
  absl::Status Join(const Inputs& inputs, int depth);
  absl::Status Resplit(const Inputs& inputs, int depth);
  // With `shared_marks`, the table's rows are not settled: their marks are added there.
  absl::Status JoinWithTableOf(const Inputs& inputs, int table_side, Marks* shared_marks);
  absl::StatusOr<Marks> ProbePiece(const Piece& piece, const Partition& streamed, int streamed_side,
                                   Prober::Emits emits, bool settles_streamed);
  absl::Status Settle(int side, const Piece& piece, const Marks& marks);

  const TaskContext& context_;
  const SpillTarget spill_;
  JoinOutput& output_;
  Stats stats_;
};

}  // namespace tenon

#endif  // TENON_CORE_JOIN_PARTITION_JOINER_H_
