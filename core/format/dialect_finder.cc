#include "core/format/dialect_finder.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/expr/names.h"
#include "core/format/read_options.h"

namespace tenon {
namespace {

constexpr uint64_t kHeaderSearchLines = 50;

size_t Width(const std::optional<SampleRow>& row) { return row ? row->fields.size() : 0; }

size_t FilledFields(const SampleRow& row) {
  return std::ranges::count_if(row.fields, [](const std::string& field) {
    return !absl::StripAsciiWhitespace(field).empty();
  });
}

bool HoldsAll(const std::optional<SampleRow>& row, absl::Span<const std::string> keys) {
  return row && std::ranges::none_of(keys, [&](const std::string& key) {
           return MatchColumns(row->fields, key).empty();
         });
}

// How well a delimiter splits the early rows.
enum class Fit : uint8_t {
  kPoor,
  // It splits most rows.
  kMost,
  // It splits every row, but not into the same number of fields.
  kRagged,
  kEven,
  // Evenly, and into the number of fields that is wanted.
  kExact,
};

Fit FitOf(const std::vector<SampleRow>& rows, size_t field_count) {
  const size_t parsed = std::ranges::count_if(rows, &SampleRow::is_parsed);
  const size_t split =
      std::ranges::count_if(rows, [](const SampleRow& row) { return row.fields.size() > 1; });
  if (2 * split <= parsed) return Fit::kPoor;
  if (split < parsed) return Fit::kMost;
  const size_t width = rows[0].fields.size();
  const auto is_as_wide = [&](const SampleRow& row) { return row.fields.size() == width; };
  if (!std::ranges::all_of(rows, is_as_wide)) return Fit::kRagged;
  return width == field_count ? Fit::kExact : Fit::kEven;
}

}  // namespace

DialectFinder::DialectFinder(Sample& sample, Clues clues)
    : sample_(sample),
      clues_(std::move(clues)),
      is_given_(clues_.dialect.whitespace() || !clues_.dialect.delimiter().empty()) {
  if (is_given_) {
    candidates_.push_back(clues_.dialect);
    return;
  }
  for (const absl::string_view delimiter : {",", "\t", ";", "|", "@", "\x01", " "}) {
    if (ClashesWithQuoting(delimiter, clues_.dialect)) continue;
    (delimiter == " " ? last_resort_ : candidates_)
        .emplace_back(clues_.dialect)
        .set_delimiter(std::string(delimiter));
  }
}

Reading DialectFinder::ReadFrom(TextPosition at, v1::Dialect dialect) {
  if (clues_.has_header && !is_given_ && !dialect.delimiter().empty() &&
      dialect.delimiter() != " ") {
    v1::Dialect spaced = dialect;
    spaced.set_space_after_delimiter(true);
    std::optional<SampleRow> row = sample_.RowFrom(at, spaced);
    // Every delimiter has its space if requiring one loses no field.
    v1::Dialect strict = spaced;
    strict.mutable_delimiter()->push_back(' ');
    if (Width(row) > 1 && Width(sample_.RowFrom(row->start, strict)) == Width(row)) {
      return {std::move(spaced), std::move(row)};
    }
  }
  std::optional<SampleRow> row = sample_.RowFrom(at, dialect);
  return {std::move(dialect), std::move(row)};
}

Reading DialectFinder::ReadUnsplit() {
  Reading unsplit = ReadFrom(clues_.top, clues_.dialect);
  if (!unsplit.first_row || !unsplit.first_row->is_parsed()) return unsplit;
  for (const v1::Dialect& dialect : candidates_) {
    Reading split = ReadFrom(unsplit.first_row->start, dialect);
    if (split.first_row ? !split.first_row->is_parsed() : sample_.was_too_short()) return split;
  }
  return unsplit;
}

absl::StatusOr<Reading> DialectFinder::Choose(std::vector<Reading> fits) const {
  if (fits.size() == 1) return std::move(fits[0]);
  for (const std::string& favorite : clues_.favorites) {
    for (Reading& fit : fits) {
      if (fit.dialect.delimiter() == favorite) return std::move(fit);
    }
  }
  std::string choices;
  for (const Reading& fit : fits) {
    absl::StrAppend(&choices, choices.empty() ? "" : " or ", Quoted(fit.dialect.delimiter()));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the delimiter could be ", choices, "\n  ",
                   Excerpt(FirstLine(sample_.TextFrom(fits[0].first_row->start)))));
}

std::vector<Reading> DialectFinder::EarliestHeaders(absl::Span<const v1::Dialect> dialects,
                                                    absl::Span<const std::string> keys,
                                                    uint64_t max_lines) {
  std::vector<Reading> headers;
  uint64_t last_line = clues_.top.lines + max_lines - 1;
  for (const v1::Dialect& dialect : dialects) {
    TextPosition at = clues_.top;
    do {
      Reading reading = ReadFrom(at, dialect);
      if (!reading.first_row) break;
      const uint64_t line = reading.first_row->start.lines;
      if (line > last_line && (at.offset != clues_.top.offset || !headers.empty())) break;
      at = reading.first_row->end;
      if ((is_given_ || Width(reading.first_row) > 1) && HoldsAll(reading.first_row, keys)) {
        if (line < last_line) headers.clear();
        last_line = line;
        headers.push_back(std::move(reading));
        break;
      }
    } while (at.lines <= last_line);
  }
  return headers;
}

absl::StatusOr<std::optional<Reading>> DialectFinder::FindByKeys(
    absl::Span<const std::string> keys) {
  // Most headers come first, and then no more need be read.
  std::vector<Reading> headers = EarliestHeaders(candidates_, keys, 1);
  if (headers.empty()) headers = EarliestHeaders(candidates_, keys, kHeaderSearchLines);
  if (headers.empty()) {
    Reading unsplit = ReadFrom(clues_.top, clues_.dialect);
    if (HoldsAll(unsplit.first_row, keys)) return unsplit;
    headers = EarliestHeaders(last_resort_, keys, kHeaderSearchLines);
  }
  if (headers.empty()) return std::nullopt;
  return Choose(std::move(headers));
}

absl::StatusOr<Reading> DialectFinder::FindByShape() {
  if (is_given_) return ReadFrom(clues_.top, clues_.dialect);

  std::vector<std::pair<Fit, Reading>> trials;
  const auto try_each = [&](absl::Span<const v1::Dialect> dialects, Fit least) {
    for (const v1::Dialect& dialect : dialects) {
      Reading reading = ReadFrom(clues_.top, dialect);
      const Fit fit = FitOf(sample_.EarlyRows(clues_.top, reading.dialect), clues_.field_count);
      if (fit >= least) trials.emplace_back(fit, std::move(reading));
    }
  };
  const auto best_fit = [&] {
    Fit best = Fit::kPoor;
    for (const auto& trial : trials) best = std::max(best, trial.first);
    return best;
  };
  if (clues_.field_count == 1) return ReadUnsplit();
  try_each(candidates_, Fit::kMost);
  // Spaces in some rows only may be those of a list of names, unless more columns are expected.
  const bool expects_more = trials.empty() && clues_.field_count > 1;
  if (best_fit() < Fit::kEven) try_each(last_resort_, expects_more ? Fit::kMost : Fit::kEven);
  if (trials.empty()) return ReadUnsplit();

  // A CSV file with one bad row can split evenly at the "@" of its addresses or the space in its
  // times, so those two do not win outright against a delimiter that is in every row.
  const Fit best = best_fit();
  const bool is_doubtful =
      best == Fit::kEven && std::ranges::all_of(trials, [](const auto& trial) {
        const std::string& delimiter = trial.second.dialect.delimiter();
        return trial.first < Fit::kEven || delimiter == "@" || delimiter == " ";
      });
  // Among delimiters that all leave bad rows, none is clearly better.
  const Fit least = best < Fit::kEven ? Fit::kMost : is_doubtful ? Fit::kRagged : best;
  std::vector<Reading> fits;
  for (auto& [fit, reading] : trials) {
    if (fit >= least) fits.push_back(std::move(reading));
  }
  return Choose(std::move(fits));
}

bool DialectFinder::HasOnlyTitlesAbove(const Reading& header) {
  const SampleRow& names = *header.first_row;
  std::optional<SampleRow> line = sample_.RowFrom(clues_.top, header.dialect);
  if (!line || line->start.offset >= names.start.offset) return true;

  size_t filled = 0;
  for (const SampleRow& row : sample_.EarlyRows(names.end, header.dialect)) {
    filled = std::max(filled, FilledFields(row));
  }
  if (filled == 0 || filled > FilledFields(names)) filled = FilledFields(names);
  for (; line && line->start.offset < names.start.offset;
       line = sample_.RowFrom(line->end, header.dialect)) {
    if (Width(line) >= names.fields.size() && FilledFields(*line) >= filled) return false;
  }
  return true;
}

std::vector<std::string> DialectFinder::LikelyNames(absl::string_view key) {
  // For each delimiter, the first row that is as wide as the next and is not a padded title.
  std::vector<std::vector<std::string>> headers;
  std::vector<std::string> all_names;
  for (const v1::Dialect& dialect : candidates_) {
    const std::vector<SampleRow> rows = sample_.EarlyRows(clues_.top, dialect);
    const auto header = std::ranges::adjacent_find(rows, [](const auto& row, const auto& next) {
      return FilledFields(row) > 1 && row.fields.size() == next.fields.size();
    });
    if (header == rows.end()) continue;
    headers.push_back(header->fields);
    all_names.insert(all_names.end(), header->fields.begin(), header->fields.end());
  }
  size_t nearest = NearestColumn(all_names, key).value_or(0);
  for (std::vector<std::string>& names : headers) {
    if (nearest < names.size()) return std::move(names);
    nearest -= names.size();
  }
  return {};
}

}  // namespace tenon
