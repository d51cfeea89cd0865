#ifndef TENON_CORE_FORMAT_ROW_PARSER_H_
#define TENON_CORE_FORMAT_ROW_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// Reads delimited text a row at a time, in any dialect. It defines what a file means: the vector
// scanner is a short cut for the common dialects, and must agree with it.
class RowParser {
 public:
  enum class Outcome : uint8_t {
    kRow,
    // `text` is empty, or ends inside a row and more may follow. A final CR may be half a CRLF.
    kIncomplete,
    // The input ends inside a quoted field.
    kUnclosedQuote,
    // A closing quote is followed by something other than a delimiter or a line end.
    kTextAfterQuote,
  };

  explicit RowParser(const v1::Dialect& dialect);

  // Parses the row at the start of `text`. `at_end` says that the input ends where `text` does.
  Outcome Parse(absl::string_view text, bool at_end);

  // After kRow, and until the next Parse:

  // The values, without quotes and escapes. At least one. They are not padded.
  const std::vector<absl::string_view>& fields() const { return fields_; }
  // The bytes and the physical lines that the row takes up, its line end included.
  size_t bytes() const { return bytes_; }
  uint64_t lines() const { return lines_; }
  // Whether a quote stood inside an unquoted field, as data.
  bool has_stray_quote() const { return has_stray_quote_; }
  // Whether the row holds no value: each field is empty or only spaces and tabs. The exception is
  // a row of one quoted, empty field, which is how a null is written in a table of one column.
  bool is_blank() const;

 private:
  std::vector<absl::string_view> fields_;
  size_t bytes_ = 0;
  uint64_t lines_ = 0;
  bool has_stray_quote_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_ROW_PARSER_H_
