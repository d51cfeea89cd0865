#ifndef TENON_CORE_EXPR_NAMES_H_
#define TENON_CORE_EXPR_NAMES_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace tenon {

// The positions of the columns that `name` means: those that equal it, or if there are none, those
// that do so ignoring letter case and outer spaces.
std::vector<size_t> MatchColumns(absl::Span<const std::string> columns, absl::string_view name);

// The same for all names that differ only in letter case and outer spaces.
std::string FoldName(absl::string_view name);

// The position of the column that `name` is most likely a slip for, if any is near.
std::optional<size_t> NearestColumn(absl::Span<const std::string> columns, absl::string_view name);

// The lines that follow "no column X" in an error: the nearest name, if one is near, and the list.
// Each starts with a line feed and its indent.
std::string SuggestColumns(absl::Span<const std::string> columns, absl::string_view name);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_NAMES_H_
