#include "core/expr/decimal_text.h"

#include <array>
#include <bit>
#include <optional>

#include "absl/strings/ascii.h"
#include "core/expr/number_text.h"

namespace tenon {
namespace {

static_assert(std::endian::native == std::endian::little, "digits are read and written as words");

constexpr uint64_t kEightDigits = 100'000'000;

// The digits of `value`, which is below 10^8, one to a byte. It is split in halves three times,
// with all the parts in one word: 1234 5678, 12 34 56 78, 1 2 3 4 5 6 7 8.
inline uint64_t SplitDigits(uint32_t value) {
  uint64_t word = value / 10000 | uint64_t{value % 10000} << 32;
  const uint64_t hundreds = (word * 10486 >> 20) & 0x0000007f0000007f;
  word = hundreds | (word - hundreds * 100) << 16;
  const uint64_t tens = (word * 103 >> 10) & 0x000f000f000f000f;
  return tens | (word - tens * 10) << 8;
}

// For up to 16 digits and fewer places, with no loop and no branch on the length.
char* PrintShort(uint64_t magnitude, int scale, char* to) {
  constexpr uint64_t kZeros = '0' * decimal_internal::kEachByte;
  const uint64_t high = SplitDigits(magnitude / kEightDigits);
  const uint64_t low = SplitDigits(magnitude % kEightDigits);
  const Uint128 characters = Uint128{low + kZeros} << 64 | (high + kZeros);
  const auto write_last = [characters](int count, char* at) {
    const Uint128 last = characters >> ((128 - 8 * count) & 127);
    const std::array halves = {static_cast<uint64_t>(last), static_cast<uint64_t>(last >> 64)};
    std::memcpy(at, halves.data(), 8);
    std::memcpy(at + 8, halves.data() + 1, 8);
  };
  const int digits = std::max(CountDigits(magnitude), scale + 1);
  write_last(digits, to);
  if (scale == 0) return to + digits;
  to[digits - scale] = '.';
  write_last(scale, to + digits - scale + 1);
  return to + digits + 1;
}

// Works from the last digit back, in 64 bits as soon as they are enough.
[[gnu::noinline]] char* PrintLong(Uint128 magnitude, int scale, char* to) {
  char* end = to + std::max(CountDigits(magnitude), scale + 1) + (scale > 0 ? 1 : 0);
  char* at = end;
  const auto print_digit = [&](auto rest) {
    if (scale > 0 && end - at == scale) *--at = '.';
    *--at = static_cast<char>('0' + rest % 10);
    return rest / 10;
  };
  while (magnitude > UINT64_MAX) magnitude = print_digit(magnitude);
  auto rest = static_cast<uint64_t>(magnitude);
  while (at != to) rest = print_digit(rest);
  return end;
}

}  // namespace

bool ParseDecimal(absl::string_view text, Decimal& result) {
  const std::optional<NumberText> number = ScanBetweenBlanks(text);
  if (!number) return false;
  Uint128 magnitude = 0;
  for (const absl::string_view digits : {number->whole, number->fraction}) {
    for (const char digit : digits) {
      if (magnitude >= kPowersOfTen[Decimal::kMaxDigits - 1]) return false;
      magnitude = magnitude * 10 + (digit - '0');
    }
  }
  return MakeDecimal(number->negative, magnitude,
                     static_cast<int64_t>(number->fraction.size()) - number->exponent, result);
}

char* PrintDecimal(const Decimal& number, char* to) {
  *to = '-';
  to += number.coefficient < 0 ? 1 : 0;
  const Uint128 magnitude = number.magnitude();
  return magnitude < kPowersOfTen[16] && number.scale < 16
             ? PrintShort(static_cast<uint64_t>(magnitude), number.scale, to)
             : PrintLong(magnitude, number.scale, to);
}

std::string ToString(const Decimal& number) {
  std::array<char, kMaxDecimalBytes> text;
  return {text.data(), PrintDecimal(number, text.data())};
}

}  // namespace tenon
