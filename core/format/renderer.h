#ifndef TENON_CORE_FORMAT_RENDERER_H_
#define TENON_CORE_FORMAT_RENDERER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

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

  // An upper bound on what Render writes for rows [first, last), with a line end after each.
  size_t MaxBytes(const Cell* const* slots, uint32_t first, uint32_t last) const;

  // Writes one row's cells with delimiters between them, to a padded buffer. Returns the end.
  char* Render(const Cell* const* slots, uint32_t row, char* to) const;

  // Renders rows [first, last), each followed by LF.
  char* RenderLines(const Cell* const* slots, uint32_t first, uint32_t last, char* to) const;

  // One line from unpadded values, such as a header.
  static std::string Line(absl::string_view delimiter, absl::Span<const std::string> values);

 private:
  struct Piece {
    bool is_run = false;
    // Padded. `null_bytes` is its real size.
    std::string null_text;
    size_t null_bytes = 0;
  };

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
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_RENDERER_H_
