#include "core/format/split_start.h"

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/format/row_parser.h"

namespace tenon {
namespace {

// How far to look for the end of a quoted field, and how many rows after it must look right.
constexpr size_t kEvidenceBytes = size_t{64} << 10;
constexpr int kEvidenceRows = 64;

// Gives up well past the split's end, or each split of a huge row would read the rest of it.
absl::Status SkipLine(TextWindow& window) {
  while (window.offset() <= window.expected_end() + kChunkBytes) {
    const absl::string_view text = window.text();
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    window.Consume(end);
    const absl::string_view rest = window.text();
    if (rest.size() >= 2 || window.at_end()) {
      window.Consume(absl::StartsWith(rest, "\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
      return absl::OkStatus();
    }
    TENON_RETURN_IF_ERROR(window.Extend());
  }
  return absl::OkStatus();
}

bool LooksLikeRows(const v1::Layout& layout, absl::string_view text, bool at_end) {
  RowParser parser(layout.dialect());
  for (int row = 0; row < kEvidenceRows; ++row) {
    const RowParser::Outcome outcome = parser.Parse(text, at_end);
    if (outcome != RowParser::Outcome::kRow) return outcome == RowParser::Outcome::kIncomplete;
    if (parser.has_stray_quote()) return false;
    if (parser.fields().size() != layout.field_count() && !parser.is_blank()) return false;
    text.remove_prefix(parser.bytes());
  }
  return true;
}

// Where the row would end if `text` started inside one of its quoted fields.
std::optional<size_t> RowEndIfQuoted(const v1::Dialect& dialect, absl::string_view text,
                                     bool at_end) {
  const std::string opened = absl::StrCat(dialect.quote(), text);
  RowParser parser(dialect);
  if (parser.Parse(opened, at_end) != RowParser::Outcome::kRow) return std::nullopt;
  return parser.bytes() - dialect.quote().size();
}

}  // namespace

absl::Status SkipToLikelyRowStart(const v1::Layout& layout, TextWindow& window) {
  TENON_RETURN_IF_ERROR(SkipLine(window));
  const std::string& quote = layout.dialect().quote();
  if (quote.empty()) return absl::OkStatus();
  if (window.text().size() < kEvidenceBytes && !window.at_end()) {
    TENON_RETURN_IF_ERROR(window.Extend());
  }
  const absl::string_view text = window.text().substr(0, kEvidenceBytes);
  const bool at_end = window.at_end() && text.size() == window.text().size();
  const size_t first_quote = text.find(quote[0]);
  if (first_quote == absl::string_view::npos) return absl::OkStatus();

  // Both readings are tried from the line of the first quote, where they begin to differ.
  const size_t line_start = text.find_last_of("\r\n", first_quote) + 1;
  if (LooksLikeRows(layout, text.substr(line_start), at_end)) return absl::OkStatus();
  const std::optional<size_t> row_end = RowEndIfQuoted(layout.dialect(), text, at_end);
  if (row_end.has_value() && LooksLikeRows(layout, text.substr(*row_end), at_end)) {
    window.Consume(*row_end);
  }
  return absl::OkStatus();
}

}  // namespace tenon
