#ifndef TENON_CORE_FORMAT_COLUMN_ALIGNER_H_
#define TENON_CORE_FORMAT_COLUMN_ALIGNER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

namespace tenon {

// Gathers the columns of a table from the headers of its files. Names match exactly, or else
// ignoring letter case and outer spaces, and a header's second "x" is the table's second "x".
class ColumnAligner {
 public:
  // The position among the columns of each of `names`. Those that are new become the last columns.
  std::vector<uint32_t> Align(absl::Span<const std::string> names);

  const std::vector<std::string>& columns() const { return columns_; }

 private:
  using Index = absl::flat_hash_map<std::string, std::vector<uint32_t>>;

  std::vector<std::string> columns_;
  Index by_name_;
  Index by_folded_name_;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_COLUMN_ALIGNER_H_
