#ifndef TENON_CORE_FORMAT_FIELD_INDEX_H_
#define TENON_CORE_FORMAT_FIELD_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace tenon {

// Where the fields of a piece of delimited text end.
struct FieldIndex {
  // The offset of each delimiter and line end outside quotes; of a CRLF, that of the CR. Only the
  // first `count` are set.
  std::vector<uint32_t> ends;
  size_t count = 0;
  // How many of them are line ends.
  size_t row_ends = 0;
  // The line ends that are not among them.
  size_t quoted_line_ends = 0;

  // A quote does not start or end a field, so the rest of this index cannot be trusted.
  bool malformed = false;
  bool has_quotes = false;
  // A field is quoted though it holds no delimiter, quote or line end.
  bool has_needless_quotes = false;
  bool is_ascii = true;
};

// Indexes `text`, which starts at a row and is padded, using the widest vectors that the processor
// has. For text without quoting, `quote` is null.
void IndexFields(absl::string_view text, char delimiter, const char* quote, FieldIndex& index);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_FIELD_INDEX_H_
