#ifndef TENON_CORE_EXPR_CHARACTERS_H_
#define TENON_CORE_EXPR_CHARACTERS_H_

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

// UTF-8 text as characters, which are code points. Any bytes are safe to pass.

namespace tenon {

struct Character {
  // Negative for a byte that is not UTF-8.
  int32_t code_point;
  size_t bytes;
};

// `text` is not empty.
Character FirstCharacter(absl::string_view text);

inline bool IsContinuationByte(char byte) { return (byte & 0xc0) == 0x80; }

size_t CountCharacters(absl::string_view text);

// What follows the first `count` characters; all of `text` if `count` is not positive.
inline absl::string_view SkipCharacters(absl::string_view text, int64_t count) {
  size_t at = 0;
  for (; count > 0 && at < text.size(); --count) {
    ++at;
    while (at < text.size() && IsContinuationByte(text[at])) ++at;
  }
  return text.substr(at);
}

// Unicode's White_Space.
bool IsWhiteSpace(int32_t code_point);

// A letter, digit or combining mark of any script, or "_".
bool IsWordCharacter(int32_t code_point);

// The columns that `text` takes on a terminal.
size_t DisplayWidth(absl::string_view text);

enum class LetterCase : uint8_t { kLower, kUpper };

// Writes up to twice as many bytes as `text` has, and returns their end.
char* ChangeCase(absl::string_view text, LetterCase letter_case, char* to);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_CHARACTERS_H_
