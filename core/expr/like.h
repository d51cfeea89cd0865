#ifndef TENON_CORE_EXPR_LIKE_H_
#define TENON_CORE_EXPR_LIKE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace tenon {

// A pattern of SQL's LIKE, where "%" is any run of characters and "_" is any one.
class LikePattern {
 public:
  // `escape` is one character or empty. False if the pattern ends in it. Reuses its memory.
  bool Assign(absl::string_view pattern, absl::string_view escape);

  bool Matches(absl::string_view text) const;

 private:
  // `literal_bytes` of literals_ that follow a wildcard, or the start of the pattern.
  struct Piece {
    char wildcard;
    size_t literal_start;
    size_t literal_bytes;
  };

  std::string literals_;
  std::vector<Piece> pieces_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXPR_LIKE_H_
