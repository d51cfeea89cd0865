#ifndef TENON_CORE_JOIN_PROBER_H_
#define TENON_CORE_JOIN_PROBER_H_

#include <array>
#include <cstdint>

#include "core/join/hash_table.h"
#include "core/join/join_output.h"
#include "core/join/marks.h"

namespace tenon {

// Streams rows of one side past a table of the other. This is the loop of every join: results come
// in the order of the streamed rows, and then of the table's.
class Prober {
 public:
  // What to emit. It is less than the join's rules ask for when the table is only part of its side.
  struct Emits {
    bool pairs = false;
    v1::HashJoin::Alone alone = v1::HashJoin::ALONE_NONE;
  };

  // Sets `marks` for the rows of `table` that match.
  Prober(const HashTable& table, Marks& marks, int streamed_side, Emits emits, JoinOutput& output)
      : table_(table), marks_(marks), side_(streamed_side), emits_(emits), output_(output) {}

  absl::Status Probe(const Batch& batch);

  // Streamed rows that matched.
  uint64_t matched_rows() const { return matched_rows_; }
  // Rows of the table that it was the first to mark.
  uint64_t marked_rows() const { return marked_rows_; }

 private:
  void Mark(uint32_t rows);

  const HashTable& table_;
  Marks& marks_;
  const int side_;
  const Emits emits_;
  JoinOutput& output_;

  uint64_t matched_rows_ = 0;
  uint64_t marked_rows_ = 0;
  std::array<HashTable::Match, kMaxBatchRows> matches_;
};

}  // namespace tenon

#endif  // TENON_CORE_JOIN_PROBER_H_
