#include "core/format/column_aligner.h"

#include <algorithm>

#include "core/expr/names.h"

namespace tenon {
namespace {

// Against the columns "X" and "x", the first of two "x" is to be "X", though it matched "x" first.
void KeepRepeatsInOrder(absl::Span<const std::string> names, std::vector<uint32_t>& positions) {
  absl::flat_hash_map<absl::string_view, std::vector<uint32_t>> by_name;
  for (size_t i = 0; i < names.size(); ++i) by_name[names[i]].push_back(positions[i]);
  for (auto& [name, same] : by_name) std::ranges::sort(same, std::greater());
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<uint32_t>& same = by_name[names[i]];
    positions[i] = same.back();
    same.pop_back();
  }
}

}  // namespace

std::vector<uint32_t> ColumnAligner::Align(absl::Span<const std::string> names) {
  constexpr uint32_t kNone = UINT32_MAX;
  std::vector<uint32_t> positions(names.size(), kNone);
  std::vector<bool> taken(columns_.size());
  const auto match = [&](const Index& index, auto spell) {
    // How many of each name's columns are behind us, so that many repeats stay linear.
    absl::flat_hash_map<const void*, size_t> passed;
    for (size_t i = 0; i < names.size(); ++i) {
      if (positions[i] != kNone) continue;
      const auto entry = index.find(spell(names[i]));
      if (entry == index.end()) continue;
      const std::vector<uint32_t>& same = entry->second;
      size_t& next = passed[&same];
      while (next < same.size() && taken[same[next]]) ++next;
      if (next == same.size()) continue;
      positions[i] = same[next];
      taken[same[next]] = true;
    }
  };
  match(by_name_, [](absl::string_view name) { return name; });
  match(by_folded_name_, FoldName);

  for (size_t i = 0; i < names.size(); ++i) {
    if (positions[i] != kNone) continue;
    positions[i] = columns_.size();
    columns_.push_back(names[i]);
    by_name_[names[i]].push_back(positions[i]);
    by_folded_name_[FoldName(names[i])].push_back(positions[i]);
  }
  KeepRepeatsInOrder(names, positions);
  return positions;
}

}  // namespace tenon
