#ifndef TENON_CORE_FORMAT_RENDERER_H_
#define TENON_CORE_FORMAT_RENDERER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/row/cell.h"

namespace tenon {

// Turns cells into delimited text. A value is quoted when it holds the delimiter, a quote, CR or
// LF, or is empty and its row's only field. A run was rendered before, and is copied.
class Renderer {
 public:
  // `run_columns` has an entry for each cell of a row: zero for a value, else the columns in the
  // run. `whole_rows` says that these cells are all that a row has.
  Renderer(absl::string_view delimiter, absl::string_view null_text,
           absl::Span<const uint32_t> run_columns, bool whole_rows);

  // Looks over rows [first, last), and returns a bound on the bytes that they take as lines.
  size_t Prepare(const Cell* const* slots, uint32_t first, uint32_t last);

  // Each writes the prepared rows to a padded buffer, and returns the end.
  char* RenderLines(char* to) const;
  // Leaves a spare byte after each row, and sets `rows` to their text.
  char* RenderRuns(char* to, Cell* rows) const;

  // For one prepared row that is too long to be copied whole.
  void StreamLine(absl::FunctionRef<void(absl::string_view)> write) const;

  // One line from unpadded values, such as a header.
  static std::string Line(absl::string_view delimiter, absl::Span<const std::string> values);

 private:
  struct Piece {
    bool is_run = false;
    // Padded. `null_bytes` is its real size.
    std::string null_text;
    size_t null_bytes = 0;

    // Of the prepared rows.
    const Cell* cells = nullptr;
    // If not zero, no cell needs quotes, and copying this many bytes is enough for any and safe for
    // all. A copy whose length does not depend on the cell has no branch to mispredict.
    size_t copy_bytes = 0;
  };

  template <typename OnRow>
  char* RenderRows(char* to, OnRow on_row) const;
  char* RenderCell(const Piece& piece, const Cell& cell, char* to) const;
  bool AnyMayNeedQuotes(absl::Span<const Cell> values) const;

  bool NeedsQuotes(const Cell& value) const;
  char* RenderValue(const Cell& value, char* to) const;
  std::string RenderUnpadded(absl::string_view value) const;

  // Padded.
  std::string delimiter_;
  size_t delimiter_bytes_;
  bool quote_empty_;
  std::vector<Piece> pieces_;
  // What a row can take besides its cells' bytes.
  size_t row_overhead_bytes_ = 0;
  uint32_t rows_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_RENDERER_H_
