#ifndef TENON_CORE_ROW_BATCH_BUILDER_H_
#define TENON_CORE_ROW_BATCH_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/row/batch.h"

namespace tenon {

// The cells behind a batch, reused from one batch to the next.
class BatchBuilder {
 public:
  // Starts a batch, all of whose slots must then be set. Earlier cells become invalid.
  void Reset(size_t slots, uint32_t rows) {
    batch_.rows = rows;
    batch_.slots.resize(slots);
    stride_ = rows;
    if (cells_.size() < slots * rows) cells_.resize(slots * rows);
  }

  // The slot's own cells, for the caller to write.
  Cell* Fill(size_t slot) {
    Cell* cells = cells_.data() + slot * stride_;
    batch_.slots[slot] = cells;
    return cells;
  }

  void Share(size_t slot, const Cell* cells) { batch_.slots[slot] = cells; }

  void FillWithNulls(size_t first_slot, size_t count);

  // Sets the slots from `first_slot` on to the chosen rows of `from`.
  void Gather(size_t first_slot, const Batch& from, const uint32_t* rows);

  // Starts and completes a batch of the chosen rows of `from`.
  const Batch& Select(const Batch& from, absl::Span<const uint32_t> rows);

  void Truncate(uint32_t rows) { batch_.rows = rows; }

  const Batch& batch() const { return batch_; }

 private:
  Batch batch_;
  size_t stride_ = 0;
  std::vector<Cell> cells_;
};

// How many rows of `slots` slots to put in one batch, so that its cells take little memory.
uint32_t BatchRowsFor(size_t slots);

}  // namespace tenon

#endif  // TENON_CORE_ROW_BATCH_BUILDER_H_
