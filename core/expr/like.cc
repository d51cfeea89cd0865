#include "core/expr/like.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/expr/characters.h"

namespace tenon {

bool LikePattern::Assign(absl::string_view pattern, absl::string_view escape) {
  literals_.clear();
  pieces_.assign(1, Piece{0, 0, 0});
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    const bool escaped = !escape.empty() && absl::ConsumePrefix(&pattern, escape);
    if (pattern.empty()) return false;
    if (!escaped && (pattern.front() == '%' || pattern.front() == '_')) {
      pieces_.push_back({pattern.front(), literals_.size(), 0});
    } else {
      literals_ += pattern.front();
      ++pieces_.back().literal_bytes;
    }
  }
  return true;
}

// After a mismatch only the latest "%" needs to take more, so the time is at most text * pattern.
bool LikePattern::Matches(absl::string_view text) const {
  size_t retry_piece = 0;
  absl::string_view retry_text;
  for (size_t index = 0;;) {
    const Piece& piece = pieces_[index];
    const absl::string_view literal(literals_.data() + piece.literal_start, piece.literal_bytes);
    const bool last = index + 1 == pieces_.size();
    if (piece.wildcard == '%') {
      if (last) return absl::EndsWith(text, literal);
      const size_t found = text.find(literal);
      if (found == absl::string_view::npos) return false;
      text.remove_prefix(found);
      retry_piece = index;
      retry_text = text;
    } else if (piece.wildcard == '_') {
      if (text.empty()) return false;
      text = SkipCharacters(text, 1);
    }
    if (absl::ConsumePrefix(&text, literal) && (!last || text.empty())) {
      if (last) return true;
      ++index;
    } else {
      if (retry_text.empty()) return false;
      index = retry_piece;
      text = SkipCharacters(retry_text, 1);
    }
  }
}

}  // namespace tenon
