#ifndef TENON_CORE_EXPR_DECIMAL_TEXT_H_
#define TENON_CORE_EXPR_DECIMAL_TEXT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "core/expr/decimal.h"
#include "core/row/cell.h"

namespace tenon {

// Reads what ScanNumber does, between optional blanks. False if `text` is no number or does not
// fit.
bool ParseDecimal(absl::string_view text, Decimal& result);

namespace decimal_internal {

inline constexpr uint64_t kEachByte = 0x0101010101010101;

// The top bit of each byte that is 10 or more. It is exact up to the first byte past ASCII.
inline uint64_t MarkNonDigits(uint64_t word) {
  return ((word + 0x76 * kEachByte) | word) & (0x80 * kEachByte);
}

// Eight digits' values as a number. Neighbours join: 12 34 56 78, then 1234 5678, then 12345678.
inline uint64_t JoinDigits(uint64_t word) {
  word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
  return word * (1 + (uint64_t{10000} << 32)) >> 32;
}

// Reads 1 to 8 bytes of digits with at most one point. `places` is -1 if there is no point.
[[gnu::always_inline]] inline bool ReadWord(const char* at, uint32_t size, uint64_t& value,
                                            int32_t& places) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof(word));
  // "12.5" becomes 0 0 0 0 1 2 . 5, with values for its digits.
  word = (word ^ ('0' * kEachByte)) << (64 - 8 * size);
  places = -1;
  if (const uint64_t marks = MarkNonDigits(word); marks != 0) {
    const int point_bit = __builtin_ctzll(marks) - 7;
    if ((marks & (marks - 1)) != 0 || (word >> point_bit & 0xff) != ('.' ^ '0')) return false;
    // The digits before the point move up into its place.
    const uint64_t before = (marks >> 7) - 1;
    word = (word & before) << 8 | (word & ~before << 8);
    places = 7 - point_bit / 8;
  }
  value = JoinDigits(word);
  return true;
}

}  // namespace decimal_internal

// Reads only a plain number such as -123.45, of up to 16 bytes after its sign.
[[gnu::always_inline]] inline bool ParseShortDecimal(const Cell& cell, Decimal& result) {
  using decimal_internal::ReadWord;
  const bool negative = cell.data[0] == '-';
  const char* at = cell.data + (negative ? 1 : 0);
  const uint32_t size = cell.size - (negative ? 1 : 0);
  if (size == 0 || size > 16 || (size == 1 && *at == '.')) return false;
  const uint32_t head_size = size > 8 ? size - 8 : 0;
  uint64_t value = 0;
  int32_t places = 0;
  if (!ReadWord(at + head_size, size - head_size, value, places)) return false;
  if (head_size > 0) {
    uint64_t head = 0;
    int32_t head_places = 0;
    if (!ReadWord(at, head_size, head, head_places)) return false;
    value += head * (places < 0 ? 100'000'000 : 10'000'000);
    if (head_places >= 0 && std::exchange(places, head_places + 8) >= 0) return false;
  }
  const auto coefficient = static_cast<int64_t>(value);
  result = {negative ? -coefficient : coefficient, std::max(places, 0)};
  return true;
}

// The same as for any text, but quicker, because a cell is padded.
inline bool ParseDecimal(const Cell& cell, Decimal& result) {
  return ParseShortDecimal(cell, result) || ParseDecimal(cell.view(), result);
}

// Room for any Decimal as text: a sign, a zero, a point and the places.
inline constexpr size_t kMaxDecimalBytes = Decimal::kMaxScale + 3;

// Writes `number` with all its places and no exponent, and returns the end. `to` has room for
// kMaxDecimalBytes, any of which may be overwritten.
char* PrintDecimal(const Decimal& number, char* to);

std::string ToString(const Decimal& number);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_DECIMAL_TEXT_H_
