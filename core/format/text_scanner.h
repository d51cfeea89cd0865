#ifndef TENON_CORE_FORMAT_TEXT_SCANNER_H_
#define TENON_CORE_FORMAT_TEXT_SCANNER_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "core/base/task_context.h"
#include "core/format/row_chunk.h"
#include "core/format/slot_filler.h"
#include "core/row/operator.h"
#include "core/storage/storage.h"
#include "tenon/v1/plan.pb.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

// Reads ranges of delimited files that share a layout.
class TextScanner {
 public:
  struct End {
    // Where the first row after the range starts.
    uint64_t offset = 0;
    uint64_t lines = 0;
  };

  TextScanner(const TaskContext& context, const v1::Scan& scan, const v1::Layout& layout,
              const v1::TextOutput& output);

  // Pushes the range's rows to `next`, and adds to `counts`. Before the first, it tells `on_start`
  // the offset at which it takes them to start.
  absl::StatusOr<End> Scan(ReadableFile& file, const v1::FileRange& range,
                           const std::function<void(uint64_t)>& on_start, Operator& next,
                           v1::Counts::Table& counts);

 private:
  absl::StatusOr<RowChunk::Extent> ScanChunk(const RowChunk::Text& text, uint32_t split,
                                             Operator& next, v1::Counts::Table& counts);

  const TaskContext& context_;
  const v1::Layout& layout_;
  // May be null.
  const std::unique_ptr<RowChunk> indexed_;
  std::unique_ptr<RowChunk> parsed_;
  SlotFiller filler_;
  // Bytes still to parse before the index gets another try.
  size_t bytes_to_parse_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_TEXT_SCANNER_H_
