#include "core/format/slot_filler.h"

#include <algorithm>
#include <array>

#include "core/row/origin.h"

namespace tenon {
namespace {

std::optional<uint32_t> FirstFieldIfAdjacent(const v1::Layout& layout, const v1::Scan::Run& run) {
  const uint32_t first_field = layout.columns(run.first()).field();
  for (uint32_t i = 0; i < run.count(); ++i) {
    const v1::Layout::Column& column = layout.columns(run.first() + i);
    if (!column.has_field() || column.field() != first_field + i) return std::nullopt;
  }
  return first_field;
}

}  // namespace

SlotFiller::SlotFiller(const v1::Scan& scan, const v1::Layout& layout, const v1::TextOutput& output)
    : scan_(scan), layout_(layout) {
  size_t widest = scan.slots_size();
  for (const v1::Scan::Slot& slot : scan.slots()) {
    if (!slot.has_run()) continue;
    const std::vector<uint32_t> values(slot.run().count(), 0);
    runs_.push_back({Renderer(output.delimiter(), output.null_text(), values, /*whole_rows=*/false),
                     FirstFieldIfAdjacent(layout, slot.run())});
    widest = std::max(widest, values.size());
  }
  max_rows_ = BatchRowsFor(widest);
}

const Batch& SlotFiller::Fill(RowChunk& chunk, RowChunk::Rows rows, uint32_t split) {
  arena_.Reset();
  slots_.Reset(scan_.slots_size(), rows.count);
  Run* run = runs_.data();
  size_t index = 0;
  for (const v1::Scan::Slot& slot : scan_.slots()) {
    Cell* out = slots_.Fill(index++);
    if (slot.has_run()) {
      FillRun(slot.run(), *run++, chunk, rows, out);
    } else if (slot.has_origin()) {
      FillOrigins(chunk, rows, split, out);
    } else {
      FillColumn(slot.column(), chunk, rows, out);
    }
  }
  return slots_.batch();
}

void SlotFiller::FillColumn(uint32_t column, const RowChunk& chunk, RowChunk::Rows rows,
                            Cell* out) {
  const v1::Layout::Column& source = layout_.columns(column);
  if (source.has_field()) {
    chunk.Values(source.field(), rows, arena_, out);
  } else {
    std::fill_n(out, rows.count,
                source.constant().empty() ? Cell() : arena_.Copy(source.constant()));
  }
  for (const absl::string_view token : layout_.dialect().null_tokens()) {
    for (Cell* cell = out; cell < out + rows.count; ++cell) {
      if (*cell->data == *token.data() && cell->view() == token) *cell = Cell();
    }
  }
}

void SlotFiller::FillRun(const v1::Scan::Run& columns, Run& run, const RowChunk& chunk,
                         RowChunk::Rows rows, Cell* out) {
  if (run.first_field.has_value() && chunk.Verbatim(*run.first_field, columns.count(), rows, out)) {
    return;
  }
  run_values_.Reset(columns.count(), rows.count);
  for (uint32_t i = 0; i < columns.count(); ++i) {
    FillColumn(columns.first() + i, chunk, rows, run_values_.Fill(i));
  }
  const size_t max_bytes = run.renderer.Prepare(run_values_.batch().slots.data(), 0, rows.count);
  arena_.Commit(run.renderer.RenderRuns(arena_.Reserve(max_bytes), out));
}

void SlotFiller::FillOrigins(RowChunk& chunk, RowChunk::Rows rows, uint32_t split, Cell* out) {
  std::array<uint64_t, kMaxBatchRows> lines;
  chunk.Lines(rows, lines.data());
  char* to = arena_.Reserve(rows.count * Origin::kBytes);
  for (uint32_t row = 0; row < rows.count; ++row, to += Origin::kBytes) {
    Origin(split, lines[row]).Store(to);
    out[row] = Cell::Of(to, Origin::kBytes);
  }
  arena_.Commit(to);
}

}  // namespace tenon
