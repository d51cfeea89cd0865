#ifndef TENON_CORE_EXPR_DECIMAL_TEXT_H_
#define TENON_CORE_EXPR_DECIMAL_TEXT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "absl/strings/string_view.h"
#include "core/expr/decimal.h"
#include "core/row/cell.h"

namespace tenon {

// Reads what ScanNumber does, between optional blanks. False if `text` is no number or does not
// fit.
bool ParseDecimal(absl::string_view text, Decimal& result);

namespace decimal_internal {

inline constexpr uint64_t kEachByte = 0x0101010101010101;

// Appends the digits at `at` to `value`, eight at a time, and returns their end. Reads past `end`.
inline const char* ReadDigits(const char* at, const char* end, uint64_t& value) {
  while (true) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    word ^= '0' * kEachByte;
    // A byte is now a digit's value if it is below 10: adding 0x76 sets the top bit of any other.
    const uint64_t others = ((word + 0x76 * kEachByte) | word) & (0x80 * kEachByte);
    const ptrdiff_t count =
        std::min<ptrdiff_t>(others == 0 ? 8 : __builtin_ctzll(others) / 8, end - at);
    if (count == 0) return at;
    // "123" becomes 00000123. Neighbours then join: 00 00 01 23, 0000 0123, 00000123.
    word <<= 64 - 8 * count;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    word = (word * 10000 + (word >> 32)) & 0xffffffff;
    value = value * static_cast<uint64_t>(kPowersOfTen[count]) + word;
    at += count;
    if (count < 8) return at;
  }
}

}  // namespace decimal_internal

// The same as for any text, but quick for up to 18 bytes of the form -123.45.
inline bool ParseDecimal(const Cell& cell, Decimal& result) {
  if (cell.size <= 18) {
    const char* end = cell.data + cell.size;
    const bool negative = cell.size > 0 && cell.data[0] == '-';
    const char* start = cell.data + (negative ? 1 : 0);
    uint64_t digits = 0;
    const char* point = decimal_internal::ReadDigits(start, end, digits);
    const bool plain = point == end || (*point == '.' && decimal_internal::ReadDigits(
                                                             point + 1, end, digits) == end);
    if (plain && point != start) {
      const auto coefficient = static_cast<int64_t>(digits);
      result = {negative ? -coefficient : coefficient,
                static_cast<int32_t>(point == end ? 0 : end - point - 1)};
      return true;
    }
  }
  return ParseDecimal(cell.view(), result);
}

// Room for any Decimal as text: a sign, a zero, a point and the places.
inline constexpr size_t kMaxDecimalBytes = Decimal::kMaxScale + 3;

// Writes `number` with all its places and no exponent, and returns the end. `to` has room for
// kMaxDecimalBytes, any of which may be overwritten.
char* PrintDecimal(const Decimal& number, char* to);

std::string ToString(const Decimal& number);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_DECIMAL_TEXT_H_
