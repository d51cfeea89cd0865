#include "core/row/batch_builder.h"

#include <algorithm>
#include <array>

namespace tenon {
namespace {

constexpr std::array<Cell, kMaxBatchRows> kNullCells = {};
constexpr size_t kMaxBatchCells = 16384;

}  // namespace

void BatchBuilder::FillWithNulls(size_t first_slot, size_t count) {
  for (size_t slot = first_slot; slot < first_slot + count; ++slot) Share(slot, kNullCells.data());
}

void BatchBuilder::Gather(size_t first_slot, const Batch& from, const uint32_t* rows) {
  const uint32_t count = batch_.rows;
  for (size_t slot = 0; slot < from.slots.size(); ++slot) {
    const Cell* source = from.slots[slot];
    Cell* cells = Fill(first_slot + slot);
    for (uint32_t row = 0; row < count; ++row) cells[row] = source[rows[row]];
  }
}

const Batch& BatchBuilder::Select(const Batch& from, absl::Span<const uint32_t> rows) {
  Reset(from.slots.size(), rows.size());
  Gather(0, from, rows.data());
  return batch_;
}

uint32_t BatchRowsFor(size_t slots) {
  return std::clamp<size_t>(kMaxBatchCells / std::max<size_t>(slots, 1), 1, kMaxBatchRows);
}

}  // namespace tenon
