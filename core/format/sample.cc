#include "core/format/sample.h"

namespace tenon {
namespace {

constexpr size_t kEarlyRows = 50;
// Once there are kFewestEarlyRows, more are not worth a sample larger than this.
constexpr size_t kEarlyBytes = 64 << 10;
constexpr size_t kFewestEarlyRows = 3;

}  // namespace

std::optional<TextPosition> Sample::AfterLine(TextPosition at) {
  const absl::string_view text = TextFrom(at);
  const absl::string_view rest = text.substr(FirstLine(text).size());
  if (!at_end_ && (rest.empty() || rest == "\r")) {
    was_too_short_ = true;
    return std::nullopt;
  }
  if (text.empty()) return std::nullopt;
  return TextPosition{text_.size() - rest.size() + LineEndBytes(rest), at.lines + 1};
}

std::optional<SampleRow> Sample::RowFrom(TextPosition at, const v1::Dialect& dialect) {
  RowParser parser(dialect);
  while (true) {
    const RowParser::Outcome outcome = parser.Parse(TextFrom(at), at_end_);
    if (outcome == RowParser::Outcome::kIncomplete) {
      was_too_short_ |= !at_end_;
      return std::nullopt;
    }
    if (outcome != RowParser::Outcome::kRow) {
      return SampleRow{at, AfterLine(at).value_or(TextPosition{text_.size(), at.lines}), outcome};
    }
    const TextPosition end{at.offset + parser.bytes(), at.lines + parser.lines()};
    if (!parser.is_blank()) {
      return SampleRow{at, end, outcome, {parser.fields().begin(), parser.fields().end()}};
    }
    at = end;
  }
}

std::vector<SampleRow> Sample::EarlyRows(TextPosition at, const v1::Dialect& dialect) {
  const bool was_too_short = was_too_short_;
  std::vector<SampleRow> rows;
  while (rows.size() < kEarlyRows && (rows.empty() || rows.back().is_parsed())) {
    std::optional<SampleRow> row = RowFrom(rows.empty() ? at : rows.back().end, dialect);
    if (!row) break;
    rows.push_back(*std::move(row));
  }
  if (rows.size() >= kFewestEarlyRows && text_.size() >= kEarlyBytes) {
    was_too_short_ = was_too_short;
  }
  return rows;
}

}  // namespace tenon
