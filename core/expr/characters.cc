#include "core/expr/characters.h"

#include <utf8proc.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tenon {

Character FirstCharacter(absl::string_view text) {
  if (absl::ascii_isascii(text.front())) return {text.front(), 1};
  utf8proc_int32_t code_point = 0;
  const utf8proc_ssize_t bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  return bytes > 0 ? Character{code_point, static_cast<size_t>(bytes)} : Character{-1, 1};
}

size_t CountCharacters(absl::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), IsContinuationByte);
}

bool IsWhiteSpace(int32_t code_point) {
  if (code_point < 0x80) return code_point >= 0 && absl::ascii_isspace(code_point);
  const utf8proc_category_t category = utf8proc_category(code_point);
  return code_point == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool IsWordCharacter(int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return code_point == '_' ||
         (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO);
}

size_t DisplayWidth(absl::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    width += utf8proc_charwidth(character.code_point);
    text.remove_prefix(character.bytes);
  }
  return width;
}

char* ChangeCase(absl::string_view text, LetterCase letter_case, char* to) {
  const bool upper = letter_case == LetterCase::kUpper;
  const char first_to_change = upper ? 'a' : 'A';
  while (!text.empty()) {
    const char byte = text.front();
    const Character character = absl::ascii_isascii(byte) ? Character{0, 1} : FirstCharacter(text);
    if (character.bytes == 1) {
      *to++ =
          static_cast<char>(static_cast<uint8_t>(byte - first_to_change) < 26 ? byte ^ 0x20 : byte);
    } else {
      to += utf8proc_encode_char(
          upper ? utf8proc_toupper(character.code_point) : utf8proc_tolower(character.code_point),
          reinterpret_cast<utf8proc_uint8_t*>(to));
    }
    text.remove_prefix(character.bytes);
  }
  return to;
}

}  // namespace tenon
