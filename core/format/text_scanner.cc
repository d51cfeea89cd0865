#include "core/format/text_scanner.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/format/indexed_chunk.h"
#include "core/format/parsed_chunk.h"
#include "core/format/split_start.h"
#include "core/format/text_window.h"

namespace tenon {

TextScanner::TextScanner(const TaskContext& context, const v1::Scan& scan, const v1::Layout& layout,
                         const v1::TextOutput& output)
    : context_(context),
      layout_(layout),
      indexed_(NewIndexedChunk(layout, output)),
      parsed_(NewParsedChunk(layout, context.budget.max_row_bytes)),
      filler_(scan, layout, output) {}

absl::StatusOr<TextScanner::End> TextScanner::Scan(ReadableFile& file, const v1::FileRange& range,
                                                   const std::function<void(uint64_t)>& on_start,
                                                   Operator& next, v1::Counts::Table& counts) {
  TENON_RETURN_IF_ERROR(CheckUnchanged(file, range.file()));
  TextWindow window(context_, file, range.file(), range.begin() - (range.proven() ? 0 : 1),
                    range.end());
  if (!range.proven()) TENON_RETURN_IF_ERROR(SkipToLikelyRowStart(layout_, window));
  on_start(window.offset());

  uint64_t lines = 0;
  bool starved = false;
  while (window.offset() < range.end() && !(window.at_end() && window.text().empty())) {
    const uint64_t limit = range.end() - window.offset();
    if (!window.at_end() && (starved || window.text().size() < std::min(limit, kChunkBytes / 2))) {
      TENON_RETURN_IF_ERROR(window.Extend());
    }
    const absl::StatusOr<RowChunk::Extent> extent =
        ScanChunk({window.text(), window.at_end(), limit, lines}, range.split(), next, counts);
    if (!extent.ok()) {
      // A file that is being rewritten explains any fault in its rows.
      TENON_RETURN_IF_ERROR(CheckUnchanged(file, range.file()));
      return extent.status();
    }
    starved = extent->bytes == 0;
    window.Consume(extent->bytes);
    lines += extent->lines;
  }
  TENON_RETURN_IF_ERROR(CheckUnchanged(file, range.file()));
  return End{window.offset(), lines};
}

absl::StatusOr<RowChunk::Extent> TextScanner::ScanChunk(const RowChunk::Text& text, uint32_t split,
                                                        Operator& next, v1::Counts::Table& counts) {
  RowJudge judge(layout_, split, counts);
  RowChunk* chunk = indexed_.get();
  RowChunk::Extent extent;
  if (chunk != nullptr && bytes_to_parse_ == 0) {
    TENON_ASSIGN_OR_RETURN(extent, chunk->Read(text, judge));
    if (extent.bytes == 0) bytes_to_parse_ = std::min(text.bytes.size(), kChunkBytes) / 2;
  }
  Buffer room_for_copies;
  const bool is_large = extent.bytes == 0 && text.bytes.size() > context_.budget.large_row_bytes;
  if (extent.bytes == 0) {
    if (is_large) {
      // The parser may copy the row to unescape it, and the filler to render it.
      const size_t copies = filler_.has_runs() ? 2 : 1;
      TENON_ASSIGN_OR_RETURN(room_for_copies, context_.pool.SetAside(copies * text.bytes.size()));
    }
    chunk = parsed_.get();
    TENON_ASSIGN_OR_RETURN(extent, chunk->Read(text, judge));
    bytes_to_parse_ -= std::min(bytes_to_parse_, extent.bytes);
  }

  counts.set_rows(counts.rows() + chunk->size());
  for (uint32_t first = 0; first < chunk->size(); first += filler_.max_rows()) {
    const uint32_t count = std::min(filler_.max_rows(), chunk->size() - first);
    TENON_RETURN_IF_ERROR(next.Push(filler_.Fill(*chunk, {first, count}, split)));
  }
  if (is_large) {
    // The copies must not outlast the room that was set aside for them.
    filler_.Clear();
    parsed_ = NewParsedChunk(layout_, context_.budget.max_row_bytes);
  }
  return extent;
}

}  // namespace tenon
