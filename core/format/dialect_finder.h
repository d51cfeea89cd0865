#ifndef TENON_CORE_FORMAT_DIALECT_FINDER_H_
#define TENON_CORE_FORMAT_DIALECT_FINDER_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/format/sample.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// A way to read a file, and the first row that it gives.
struct Reading {
  v1::Dialect dialect;
  std::optional<SampleRow> first_row;
};

// Finds the delimiter and the header in the sample of one file, by the rules in docs/reading.md.
class DialectFinder {
 public:
  struct Clues {
    // With a delimiter or `whitespace` if the user or the file has said which.
    v1::Dialect dialect;
    bool has_header = true;
    // The number of fields that rows should have, or 0 if it is not known.
    size_t field_count = 0;
    // The delimiters that win a tie, best first.
    std::vector<std::string> favorites;
    // Where to start, past any skipped lines.
    TextPosition top;
  };

  DialectFinder(Sample& sample, Clues clues);

  // By the first of the top lines that holds all of `keys`, if one does.
  absl::StatusOr<std::optional<Reading>> FindByKeys(absl::Span<const std::string> keys);

  // By the numbers of fields in the early rows.
  absl::StatusOr<Reading> FindByShape();

  // Whether the lines above `header` are too narrow or too empty to be rows.
  bool HasOnlyTitlesAbove(const Reading& header);

  // For the message about a `key` that no line holds: the names that the user most likely sees.
  std::vector<std::string> LikelyNames(absl::string_view key);

 private:
  // The next row, with spaces joined to the delimiter if it is a header that has one after each.
  Reading ReadFrom(TextPosition at, v1::Dialect dialect);
  // As one column, unless it is only bad quoting that keeps a delimiter from splitting the row.
  Reading ReadUnsplit();
  // The readings whose row with the keys comes first, within `max_lines` or as the first row.
  std::vector<Reading> EarliestHeaders(absl::Span<const v1::Dialect> dialects,
                                       absl::Span<const std::string> keys, uint64_t max_lines);
  absl::StatusOr<Reading> Choose(std::vector<Reading> fits) const;

  Sample& sample_;
  const Clues clues_;
  const bool is_given_;
  // The dialects to try, and the one with a space if that is to be tried after them.
  std::vector<v1::Dialect> candidates_;
  std::vector<v1::Dialect> last_resort_;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_DIALECT_FINDER_H_
