#ifndef TENON_CORE_FORMAT_ROW_PARSER_H_
#define TENON_CORE_FORMAT_ROW_PARSER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// A row may have this many fields. The parser keeps no more than one beyond them, so that a huge
// row of nothing but delimiters takes little memory.
inline constexpr size_t kMaxColumns = 100'000;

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

  // The values, without quotes and escapes. At least one. They are padded if `text` is.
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
  // A field that is not one run of the text, and so was put together in `unescaped_`.
  struct CopiedField {
    size_t field;
    size_t offset;
    size_t size;
  };
  static constexpr int kNoByte = 256;

  // Each adds the field at `at` and returns where it stops. ParseQuoted starts after the opening
  // quote and stops after the closing one, or gives null if there is none.
  const char* ParseBare(const char* at, const char* end);
  const char* ParseQuoted(const char* at, const char* end);
  // Adds the value that is `unescaped_` from `copied_from` on, and then [run, run_end).
  void AddField(size_t copied_from, const char* run, const char* run_end);
  // The size of the delimiter at `at`, or 0.
  size_t DelimiterAt(const char* at, const char* end) const;
  // The size of what an escape character just before `at` makes data, or 0.
  size_t EscapedAt(const char* at, const char* end) const;
  Outcome EndRow(absl::string_view text, const char* at, bool at_end);

  std::string delimiter_;
  bool whitespace_;
  bool space_after_delimiter_;
  int quote_;
  int escape_;
  // The bytes that need a second look, outside and inside quotes.
  std::array<bool, 256> stops_bare_{};
  std::array<bool, 256> stops_quoted_{};

  std::string unescaped_;
  std::vector<CopiedField> copied_;
  bool has_quoted_field_ = false;
  std::vector<absl::string_view> fields_;
  size_t bytes_ = 0;
  uint64_t lines_ = 0;
  bool has_stray_quote_ = false;
};

// The size of the line end that `text` starts with: 2 for CRLF, 1 for LF or CR, else 0.
inline size_t LineEndBytes(absl::string_view text) {
  if (text.empty() || (text[0] != '\n' && text[0] != '\r')) return 0;
  return text[0] == '\r' && text.size() > 1 && text[1] == '\n' ? 2 : 1;
}

// `text` up to its first line end.
inline absl::string_view FirstLine(absl::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_ROW_PARSER_H_
