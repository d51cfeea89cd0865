#include "core/format/text_errors.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace tenon {
namespace {

absl::Status RowError(absl::string_view fault, absl::string_view shown, absl::string_view remedy) {
  return absl::FailedPreconditionError(absl::StrCat(fault, "\n  ", Excerpt(shown), "\n  ", remedy));
}

// The row at the start of `text`, without its line end.
absl::string_view WholeRow(const v1::Dialect& dialect, absl::string_view text) {
  RowParser parser(dialect);
  if (parser.Parse(text, true) != RowParser::Outcome::kRow) return FirstLine(text);
  const absl::string_view row = text.substr(0, parser.bytes());
  return row.substr(0, row.find_last_not_of("\r\n") + 1);
}

std::string FieldCountRemedy(const v1::Layout& layout, size_t fields) {
  const v1::Dialect& dialect = layout.dialect();
  if (dialect.delimiter() == " ") return "Pass --delimiter whitespace if blanks come in runs";
  if (fields == 1) return "Check the row and --delimiter";
  if (fields < layout.field_count()) return "Add the missing fields";
  if (dialect.quote().empty()) return "Check --delimiter and --quote";
  return absl::StrCat("Quote values that contain ",
                      dialect.whitespace() ? "blanks" : Quoted(dialect.delimiter()));
}

}  // namespace

absl::Status WrongFieldCountError(const v1::Layout& layout, size_t fields, absl::string_view text) {
  return RowError(absl::StrCat(fields > kMaxColumns ? "over " : "",
                               FormatCount(std::min(fields, kMaxColumns), "field"), ", but ",
                               layout.field_count_source(), " ", FormatCount(layout.field_count())),
                  WholeRow(layout.dialect(), text),
                  absl::StrCat(FieldCountRemedy(layout, fields),
                               ", or pass --bad-rows skip to count and skip such rows."));
}

absl::Status QuotingError(RowParser::Outcome outcome, absl::string_view text) {
  return RowError(outcome == RowParser::Outcome::kUnclosedQuote
                      ? "a quoted field is never closed"
                      : "a quoted field has text after its closing quote",
                  FirstLine(text),
                  "Pass --quote none if quotes are plain data, or --escape '\\' if a quote inside "
                  "a field is written \\\".");
}

absl::Status InvalidUtf8Error(absl::string_view text, size_t bad_offset) {
  // In a long row, show the bad byte's surroundings, from the start of a character.
  constexpr size_t kBytesBefore = 80;
  size_t from = bad_offset > kBytesBefore ? bad_offset - kBytesBefore : 0;
  while (from < bad_offset && (text[from] & 0xc0) == 0x80) ++from;
  const size_t to = bad_offset + FirstLine(text.substr(bad_offset, 2 * kBytesBefore)).size();
  return RowError(absl::StrCat("the byte ", Printable(text.substr(bad_offset, 1)), " is not UTF-8"),
                  absl::StrCat(from == 0 ? "" : "...", text.substr(from, to - from)),
                  "Convert the file from its encoding, as in <(iconv -f latin1 -t utf-8 FILE).");
}

absl::Status RowTooLongError(uint64_t max_row_bytes, absl::string_view text) {
  return RowError(absl::StrCat("a row is longer than ", FormatBytes(max_row_bytes)),
                  FirstLine(text),
                  "If a quote opens here and is never closed, pass --quote none or --escape. If "
                  "the row is that long, raise --memory.");
}

}  // namespace tenon
