#include "core/expr/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/text.h"

namespace tenon {
namespace {

constexpr size_t kMaxListedColumns = 40;
// Comparing two names takes the product of their sizes.
constexpr size_t kMaxComparedBytes = 128;

absl::string_view StripSpaces(absl::string_view name) {
  constexpr absl::string_view kNoBreakSpace = "\xc2\xa0";
  do {
    name = absl::StripAsciiWhitespace(name);
  } while (absl::ConsumePrefix(&name, kNoBreakSpace) || absl::ConsumeSuffix(&name, kNoBreakSpace));
  return name;
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string FoldName(absl::string_view name) {
  name = StripSpaces(name);
  if (std::ranges::all_of(name, absl::ascii_isascii)) return absl::AsciiStrToLower(name);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()),
                   static_cast<utf8proc_ssize_t>(name.size()), &folded, UTF8PROC_CASEFOLD);
  if (size < 0) return std::string(name);
  std::string result(reinterpret_cast<const char*>(folded), size);
  std::free(folded);
  return result;
}

std::vector<size_t> MatchColumns(absl::Span<const std::string> columns, absl::string_view name) {
  std::vector<size_t> matches;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == name) matches.push_back(i);
  }
  if (!matches.empty()) return matches;
  const std::string folded = FoldName(name);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (FoldName(columns[i]) == folded) matches.push_back(i);
  }
  return matches;
}

std::optional<size_t> NearestColumn(absl::Span<const std::string> columns, absl::string_view name) {
  const std::string wanted = FoldName(name).substr(0, kMaxComparedBytes);
  const size_t max_edits = (wanted.size() + 1) / 3;
  std::optional<size_t> nearest;
  size_t fewest_edits = SIZE_MAX;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string column = FoldName(columns[i]).substr(0, kMaxComparedBytes);
    const size_t edits = EditDistance(wanted, column);
    const bool is_part = wanted.size() > 1 && absl::StrContains(column, wanted);
    if ((edits <= max_edits || is_part) && edits < fewest_edits) {
      nearest = i;
      fewest_edits = edits;
    }
  }
  return nearest;
}

std::string SuggestColumns(absl::Span<const std::string> columns, absl::string_view name) {
  if (columns.empty()) return "\n  There are no columns.";
  std::string lines;
  if (const std::optional<size_t> nearest = NearestColumn(columns, name)) {
    absl::StrAppend(&lines, "\n  Did you mean ", Quoted(columns[*nearest]), "?");
  }
  lines += columns.size() == 1 ? "\n  The only column is " : "\n  The columns are ";
  const size_t listed = std::min(columns.size(), kMaxListedColumns);
  for (size_t i = 0; i < listed; ++i) {
    absl::StrAppend(&lines, i == 0 ? "" : ", ", Quoted(columns[i]));
  }
  if (listed < columns.size()) {
    absl::StrAppend(&lines, " and ", FormatCount(columns.size() - listed), " more");
  }
  return lines + ".";
}

}  // namespace tenon
