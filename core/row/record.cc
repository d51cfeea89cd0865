#include "core/row/record.h"

namespace tenon {

const Batch& DecodeNext(absl::string_view& records, uint32_t width, BatchBuilder& builder) {
  const uint32_t max_rows = BatchRowsFor(width);
  builder.Reset(width, max_rows);
  Cell* cells = builder.Fill(0);
  for (uint32_t slot = 1; slot < width; ++slot) builder.Fill(slot);

  const char* at = records.data();
  const char* end = at + records.size();
  uint32_t rows = 0;
  for (; rows < max_rows && at < end; ++rows) {
    for (uint32_t slot = 0; slot < width; ++slot) cells[slot * max_rows + rows] = DecodeSlot(at);
  }
  records.remove_prefix(at - records.data());
  builder.Truncate(rows);
  return builder.batch();
}

void DecodeInto(const char** records, uint32_t width, size_t first_slot, BatchBuilder& builder) {
  const uint32_t rows = builder.batch().rows;
  for (uint32_t slot = 0; slot < width; ++slot) {
    Cell* cells = builder.Fill(first_slot + slot);
    for (uint32_t row = 0; row < rows; ++row) {
      const char* at = records[row];
      cells[row] = DecodeSlot(at);
      records[row] = at;
    }
  }
}

}  // namespace tenon
