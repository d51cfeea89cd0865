#include "core/expr/decimal.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr Uint128 kLimit = kPowersOfTen[Decimal::kMaxDigits];

// Multiplies by 10^places. A result past twice the limit becomes twice the limit, which no other
// coefficient can bring back into range, and to which any can be added.
Uint128 ShiftLeft(Uint128 magnitude, int64_t places) {
  if (magnitude == 0 || places == 0) return magnitude;
  Uint128 shifted = 0;
  if (places > Decimal::kMaxDigits ||
      __builtin_mul_overflow(magnitude, kPowersOfTen[places], &shifted)) {
    return 2 * kLimit;
  }
  return std::min(shifted, 2 * kLimit);
}

// Divides by 10^places, rounding half up. `places` is positive.
Uint128 ShiftRight(Uint128 magnitude, int64_t places) {
  if (places > Decimal::kMaxDigits) return 0;
  const Uint128 unit = kPowersOfTen[places];
  return (magnitude + unit / 2) / unit;
}

// Two magnitudes at the larger of their scales.
struct Aligned {
  Aligned(const Decimal& left, const Decimal& right)
      : scale(std::max(left.scale, right.scale)),
        a(ShiftLeft(left.magnitude(), scale - left.scale)),
        b(ShiftLeft(right.magnitude(), scale - right.scale)) {}

  int32_t scale;
  Uint128 a;
  Uint128 b;
};

// One step of long division: returns the next `places` digits of the quotient, having lowered
// `places` to what 128 bits allow.
Uint128 BringDown(Uint128& remainder, Uint128 divisor, int& places) {
  places = std::min(places, Decimal::kMaxDigits - CountDigits(remainder));
  if (places > 0) {
    const Uint128 dividend = remainder * kPowersOfTen[places];
    const Uint128 digits = dividend / divisor;
    remainder = dividend - digits * divisor;
    return digits;
  }
  // Even ten times the remainder may not fit, so add it up.
  places = 1;
  Uint128 digit = 0;
  Uint128 sum = 0;
  for (int i = 0; i < 10; ++i) {
    sum += remainder;
    if (sum >= divisor) {
      sum -= divisor;
      ++digit;
    }
  }
  remainder = sum;
  return digit;
}

bool SignsDiffer(const Decimal& a, const Decimal& b) {
  return (a.coefficient < 0) != (b.coefficient < 0);
}

}  // namespace

bool MakeDecimal(bool negative, Uint128 magnitude, int64_t scale, Decimal& result) {
  if (scale < 0) {
    magnitude = ShiftLeft(magnitude, -scale);
    scale = 0;
  }
  if (magnitude >= kLimit || scale > Decimal::kMaxScale) return false;
  const auto coefficient = static_cast<Int128>(magnitude);
  result = {negative ? -coefficient : coefficient, static_cast<int32_t>(scale)};
  return true;
}

namespace decimal_internal {

bool AddWide(const Decimal& a, const Decimal& b, Decimal& result) {
  const Aligned both(a, b);
  if (!SignsDiffer(a, b)) {
    return MakeDecimal(a.coefficient < 0, both.a + both.b, both.scale, result);
  }
  return both.a > both.b ? MakeDecimal(a.coefficient < 0, both.a - both.b, both.scale, result)
                         : MakeDecimal(b.coefficient < 0, both.b - both.a, both.scale, result);
}

bool MultiplyWide(const Decimal& a, const Decimal& b, Decimal& result) {
  Uint128 product = 0;
  return !__builtin_mul_overflow(a.magnitude(), b.magnitude(), &product) &&
         MakeDecimal(SignsDiffer(a, b), product, a.scale + b.scale, result);
}

int CompareWide(const Decimal& a, const Decimal& b) {
  const int sign = a.coefficient < 0 ? -1 : 1;
  if (SignsDiffer(a, b)) return sign;
  const Aligned both(a, b);
  if (both.a == both.b) return 0;
  return both.a > both.b ? sign : -sign;
}

}  // namespace decimal_internal

bool Divide(const Decimal& a, const Decimal& b, Decimal& result) {
  const Uint128 divisor = b.magnitude();
  Uint128 quotient = a.magnitude() / divisor;
  Uint128 remainder = a.magnitude() - quotient * divisor;
  int64_t scale = a.scale - b.scale;
  // One digit more than is kept decides the rounding.
  while (remainder != 0 && CountDigits(quotient) <= Decimal::kQuotientDigits) {
    int places = Decimal::kQuotientDigits + 1 - CountDigits(quotient);
    const Uint128 digits = BringDown(remainder, divisor, places);
    quotient = quotient * kPowersOfTen[places] + digits;
    scale += places;
  }
  if (const int extra = CountDigits(quotient) - Decimal::kQuotientDigits; extra > 0) {
    quotient = ShiftRight(quotient, extra);
    scale -= extra;
  }
  if (quotient == 0) scale = 0;
  for (int zeros = 16; zeros > 0; zeros /= 2) {
    // A multiple of 10^n is a multiple of 2^n, which is far cheaper to see.
    if ((quotient & ((1U << zeros) - 1)) == 0 && quotient % kPowersOfTen[zeros] == 0) {
      quotient /= kPowersOfTen[zeros];
      scale -= zeros;
    }
  }
  return MakeDecimal(SignsDiffer(a, b), quotient, scale, result);
}

bool Remainder(const Decimal& a, const Decimal& b, Decimal& result) {
  const int32_t scale = std::max(a.scale, b.scale);
  const Uint128 divisor = ShiftLeft(b.magnitude(), scale - b.scale);
  Uint128 remainder = a.magnitude() % divisor;
  for (int left = scale - a.scale; left > 0;) {
    int places = left;
    BringDown(remainder, divisor, places);
    left -= places;
  }
  return MakeDecimal(a.coefficient < 0, remainder, scale, result);
}

bool Round(const Decimal& a, int64_t places, Decimal& result) {
  if (places < -Decimal::kMaxScale) return false;
  const Uint128 magnitude = places < a.scale ? ShiftRight(a.magnitude(), a.scale - places)
                                             : ShiftLeft(a.magnitude(), places - a.scale);
  return MakeDecimal(a.coefficient < 0, magnitude, places, result);
}

std::optional<int64_t> ToClampedInteger(const Decimal& a) {
  Decimal whole = a;
  if (a.scale != 0 && (!Round(a, 0, whole) || Compare(a, whole) != 0)) return std::nullopt;
  constexpr auto kBound = static_cast<Int128>(kPowersOfTen[18]);
  return static_cast<int64_t>(std::clamp(whole.coefficient, -kBound, kBound));
}

}  // namespace tenon
