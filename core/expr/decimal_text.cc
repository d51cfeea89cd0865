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

// `value`, which is below 10^8, as eight characters. It is split in halves three times, with all
// the parts in one word: 1234 5678, 12 34 56 78, 1 2 3 4 5 6 7 8.
uint64_t EightDigits(uint64_t value) {
  uint64_t word = value / 10000 | (value % 10000) << 32;
  const uint64_t hundreds = (word * 10486 >> 20) & 0x0000007f0000007f;
  word = hundreds | (word - hundreds * 100) << 16;
  const uint64_t tens = (word * 103 >> 10) & 0x000f000f000f000f;
  word = tens | (word - tens * 10) << 8;
  return word + '0' * decimal_internal::kEachByte;
}

// Writes exactly `count` digits, from 1 to 8, and overwrites up to 7 bytes past them.
char* PrintGroup(uint64_t value, int count, char* to) {
  const uint64_t word = EightDigits(value) >> (64 - 8 * count);
  std::memcpy(to, &word, sizeof(word));
  return to + count;
}

// Writes exactly `count` digits, with zeros in front.
template <typename Unsigned>
char* PrintDigits(Unsigned value, int count, char* to) {
  if (count <= 8) return PrintGroup(value, count, to);
  return PrintGroup(value % kEightDigits, 8, PrintDigits(value / kEightDigits, count - 8, to));
}

}  // namespace

bool ParseDecimal(absl::string_view text, Decimal& result) {
  const std::optional<NumberText> number = ScanNumber(absl::StripAsciiWhitespace(text));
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
  const int scale = number.scale;
  const int whole_digits = std::max(CountDigits(magnitude) - scale, 1);
  const auto print = [&](auto value, decltype(value) unit) {
    to = PrintDigits(value / unit, whole_digits, to);
    *to = '.';
    return scale == 0 ? to : PrintDigits(value % unit, scale, to + 1);
  };
  if (number.fits_64_bits() && scale <= 19) {
    return print(static_cast<uint64_t>(magnitude), static_cast<uint64_t>(kPowersOfTen[scale]));
  }
  return print(magnitude, kPowersOfTen[std::min(scale, Decimal::kMaxDigits)]);
}

std::string ToString(const Decimal& number) {
  std::array<char, kMaxDecimalBytes> text;
  return {text.data(), PrintDecimal(number, text.data())};
}

}  // namespace tenon
