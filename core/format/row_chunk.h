#ifndef TENON_CORE_FORMAT_ROW_CHUNK_H_
#define TENON_CORE_FORMAT_ROW_CHUNK_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/format/row_parser.h"
#include "core/memory/arena.h"
#include "core/row/cell.h"
#include "tenon/v1/table.pb.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

// Decides what becomes of each row of a split, and counts it.
class RowJudge {
 public:
  RowJudge(const v1::Layout& layout, uint32_t split, v1::Counts::Table& counts)
      : layout_(layout), split_(split), counts_(counts) {}

  // Whether to keep the row that `parser` has just read from `text`. The error has no Origin.
  absl::StatusOr<bool> Keeps(const RowParser& parser, absl::string_view text);

  // Places `error` at a line of the split.
  absl::Status Locate(const absl::Status& error, uint64_t line) const;

 private:
  const v1::Layout& layout_;
  uint32_t split_;
  v1::Counts::Table& counts_;
};

// The good rows among the first kChunkBytes or so of some text.
class RowChunk {
 public:
  struct Text {
    // Starts at a row, and is padded.
    absl::string_view bytes;
    bool at_end = false;
    // Rows that start at this offset or later belong to another split.
    size_t limit = 0;
    // The lines of the split before `bytes`.
    uint64_t first_line = 0;
  };
  // Of all the rows that were read, good or not.
  struct Extent {
    size_t bytes = 0;
    uint64_t lines = 0;
  };
  // Adjacent rows of the chunk.
  struct Rows {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  virtual ~RowChunk() = default;

  // Replaces the chunk's rows. An empty extent means that it can read none from this text.
  virtual absl::StatusOr<Extent> Read(const Text& text, RowJudge& judge) = 0;

  virtual uint32_t size() const = 0;

  // One field of each row, without its quotes. An empty one is null.
  virtual void Values(uint32_t field, Rows rows, Arena& arena, Cell* out) const = 0;

  // The line of the split on which each row starts. Call it on the rows in order.
  virtual void Lines(Rows rows, uint64_t* out) = 0;

  // If the text of these fields is just what the output would be, sets `out` to it.
  virtual bool Verbatim(uint32_t first_field, uint32_t fields, Rows rows, Cell* out) const = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_ROW_CHUNK_H_
