#ifndef TENON_CORE_EXPR_DECIMAL_H_
#define TENON_CORE_EXPR_DECIMAL_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace tenon {

using Int128 = __int128;
using Uint128 = unsigned __int128;

// An exact number: coefficient / 10^scale. 1.50 is {150, 2}.
struct Decimal {
  static constexpr int kMaxDigits = 38;
  static constexpr int kMaxScale = 1000;
  static constexpr int kQuotientDigits = 20;

  bool fits_64_bits() const { return coefficient == static_cast<int64_t>(coefficient); }
  Uint128 magnitude() const { return coefficient < 0 ? -coefficient : coefficient; }

  // Of at most kMaxDigits digits.
  Int128 coefficient = 0;
  // From 0 to kMaxScale.
  int32_t scale = 0;
};

inline constexpr auto kPowersOfTen = [] {
  std::array<Uint128, Decimal::kMaxDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Zero has no digits.
inline int CountDigits(Uint128 magnitude) {
  const auto high = static_cast<uint64_t>(magnitude >> 64);
  const int bits = high != 0 ? 128 - __builtin_clzll(high)
                             : 64 - __builtin_clzll(static_cast<uint64_t>(magnitude) | 1);
  // 1233 / 4096 is just under log10(2), so this is right or one short.
  const int digits = bits * 1233 >> 12;
  return digits + (magnitude >= kPowersOfTen[digits] ? 1 : 0);
}

// Each function that returns bool gives false if its result does not fit in a Decimal.

// Sets `result` to magnitude / 10^scale. A negative scale becomes zeros.
bool MakeDecimal(bool negative, Uint128 magnitude, int64_t scale, Decimal& result);

namespace decimal_internal {

bool AddWide(const Decimal& a, const Decimal& b, Decimal& result);
bool MultiplyWide(const Decimal& a, const Decimal& b, Decimal& result);
int CompareWide(const Decimal& a, const Decimal& b);

// Whether one 64-bit multiplication brings either to the other's scale, well within 38 digits.
inline bool AreNarrow(const Decimal& a, const Decimal& b) {
  return a.fits_64_bits() && b.fits_64_bits() && std::max(a.scale, b.scale) <= 18;
}

inline Int128 NarrowAt(const Decimal& a, int32_t scale) {
  return Int128{static_cast<int64_t>(a.coefficient)} *
         static_cast<int64_t>(kPowersOfTen[scale - a.scale]);
}

}  // namespace decimal_internal

inline Decimal Negate(const Decimal& a) { return {-a.coefficient, a.scale}; }

// The sum has the larger scale.
inline bool Add(const Decimal& a, const Decimal& b, Decimal& result) {
  if (!decimal_internal::AreNarrow(a, b)) return decimal_internal::AddWide(a, b, result);
  const int32_t scale = std::max(a.scale, b.scale);
  result = {decimal_internal::NarrowAt(a, scale) + decimal_internal::NarrowAt(b, scale), scale};
  return true;
}

inline bool Subtract(const Decimal& a, const Decimal& b, Decimal& result) {
  return Add(a, Negate(b), result);
}

// The product has the sum of the scales.
inline bool Multiply(const Decimal& a, const Decimal& b, Decimal& result) {
  const int32_t scale = a.scale + b.scale;
  if (scale > Decimal::kMaxScale || !a.fits_64_bits() || !b.fits_64_bits()) {
    return decimal_internal::MultiplyWide(a, b, result);
  }
  // At most 2^126, which has 38 digits.
  result = {Int128{static_cast<int64_t>(a.coefficient)} * static_cast<int64_t>(b.coefficient),
            scale};
  return true;
}

// Rounds half away from zero to kQuotientDigits, and drops trailing zeros. `b` is not zero.
bool Divide(const Decimal& a, const Decimal& b, Decimal& result);

// The remainder has the sign of `a` and the larger scale. `b` is not zero.
bool Remainder(const Decimal& a, const Decimal& b, Decimal& result);

// Rounds half away from zero. The scale is `places`, or zero if that is negative.
bool Round(const Decimal& a, int64_t places, Decimal& result);

// Negative, zero or positive, by value.
inline int Compare(const Decimal& a, const Decimal& b) {
  if (!decimal_internal::AreNarrow(a, b)) return decimal_internal::CompareWide(a, b);
  const Int128 x = decimal_internal::NarrowAt(a, std::max(a.scale, b.scale));
  const Int128 y = decimal_internal::NarrowAt(b, std::max(a.scale, b.scale));
  return int{x > y} - int{x < y};
}

// A whole number as a position or a count, clamped to 10^18 either way. Nothing for a fraction.
std::optional<int64_t> ToClampedInteger(const Decimal& a);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_DECIMAL_H_
