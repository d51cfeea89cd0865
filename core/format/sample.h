#ifndef TENON_CORE_FORMAT_SAMPLE_H_
#define TENON_CORE_FORMAT_SAMPLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/format/row_parser.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

struct TextPosition {
  size_t offset = 0;
  // The number of lines before `offset`.
  uint64_t lines = 0;
};

struct SampleRow {
  TextPosition start;
  TextPosition end;
  // A row with bad quoting has no fields, and is taken to end with its first line.
  RowParser::Outcome outcome = RowParser::Outcome::kRow;
  std::vector<std::string> fields;

  bool is_parsed() const { return outcome == RowParser::Outcome::kRow; }
};

// The first bytes of a file, in which to try dialects. It remembers whether a question ran off its
// end, so that the caller can ask again with more bytes.
class Sample {
 public:
  // `at_end` says that the file ends where `text` does.
  Sample(absl::string_view text, bool at_end) : text_(text), at_end_(at_end) {}

  absl::string_view TextFrom(TextPosition at) const { return text_.substr(at.offset); }
  bool was_too_short() const { return was_too_short_; }

  // Each gives nothing at the end of the sample.

  std::optional<TextPosition> AfterLine(TextPosition at);
  // The next row that is not blank.
  std::optional<SampleRow> RowFrom(TextPosition at, const v1::Dialect& dialect);

  // A few rows that are not blank, ending with any that has bad quoting.
  std::vector<SampleRow> EarlyRows(TextPosition at, const v1::Dialect& dialect);

 private:
  absl::string_view text_;
  bool at_end_;
  bool was_too_short_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_SAMPLE_H_
