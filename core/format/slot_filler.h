#ifndef TENON_CORE_FORMAT_SLOT_FILLER_H_
#define TENON_CORE_FORMAT_SLOT_FILLER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "core/format/renderer.h"
#include "core/format/row_chunk.h"
#include "core/memory/arena.h"
#include "core/row/batch_builder.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// Makes the slots that a scan asks for from the fields of a file with one layout.
class SlotFiller {
 public:
  SlotFiller(const v1::Scan& scan, const v1::Layout& layout, const v1::TextOutput& output);

  uint32_t max_rows() const { return max_rows_; }

  bool has_runs() const { return !runs_.empty(); }

  // Ends the last result, and frees its memory if that is large.
  void Clear() { arena_.Reset(); }

  // The result is valid until the next call, and while the chunk is.
  const Batch& Fill(RowChunk& chunk, RowChunk::Rows rows, uint32_t split);

 private:
  struct Run {
    Renderer renderer;
    // Set if the run's columns are adjacent fields of this file.
    std::optional<uint32_t> first_field;
  };

  void FillColumn(uint32_t column, const RowChunk& chunk, RowChunk::Rows rows, Cell* out);
  void FillRun(const v1::Scan::Run& columns, Run& run, const RowChunk& chunk, RowChunk::Rows rows,
               Cell* out);
  void FillOrigins(RowChunk& chunk, RowChunk::Rows rows, uint32_t split, Cell* out);

  const v1::Scan& scan_;
  const v1::Layout& layout_;
  // One for each run among the slots.
  std::vector<Run> runs_;
  uint32_t max_rows_ = 0;

  Arena arena_;
  BatchBuilder slots_;
  BatchBuilder run_values_;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_SLOT_FILLER_H_
