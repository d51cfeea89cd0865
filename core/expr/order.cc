#include "core/expr/order.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

// A sort key starts with a tag, in this order:
//
//   negative   a positive number's key up to its spelling, with every bit flipped; spelling
//   zero       0x80, spelling
//   positive   0x81 to 0xf1 for the exponent, or the tag at either end and 8 bytes of exponent;
//              the significant digits; spelling
//   text       0xfe, the bytes with 00 and 01 written as 01 01 and 01 02, then 00
//   null       0xff
//
// Digits take half a byte each and end with a zero half. A spelling is written as text is.

namespace tenon {
namespace {

constexpr uint8_t kZeroTag = 0x80;
constexpr uint8_t kUnitTag = 0xb9;
constexpr int64_t kExponentsInTag = kUnitTag - kZeroTag - 1;
constexpr char kTextTag = '\xfe';
constexpr char kNullTag = '\xff';

// A number as sign * 0.digits * 10^exponent, with no zero at either end of the digits.
struct Significand {
  explicit Significand(const NumberText& number) : head(number.whole), tail(number.fraction) {
    while (!head.empty() && head.front() == '0') head.remove_prefix(1);
    exponent = number.exponent + static_cast<int64_t>(head.size());
    for (; head.empty() && !tail.empty() && tail.front() == '0'; --exponent) tail.remove_prefix(1);
    while (!tail.empty() && tail.back() == '0') tail.remove_suffix(1);
    while (tail.empty() && !head.empty() && head.back() == '0') head.remove_suffix(1);
    if (size() > 0) sign = number.negative ? -1 : 1;
  }

  size_t size() const { return head.size() + tail.size(); }
  char operator[](size_t at) const { return at < head.size() ? head[at] : tail[at - head.size()]; }

  // The digits on each side of the written point.
  absl::string_view head;
  absl::string_view tail;
  int64_t exponent = 0;
  int sign = 0;
};

char* WriteHalfBytes(const Significand& digits, char* to) {
  const auto code = [&](size_t at) { return digits[at] - '0' + 1; };
  size_t at = 0;
  for (; at + 1 < digits.size(); at += 2) *to++ = static_cast<char>(code(at) << 4 | code(at + 1));
  *to++ = static_cast<char>(at < digits.size() ? code(at) << 4 : 0);
  return to;
}

char* WriteText(const Cell& text, char* to) {
  *to++ = kTextTag;
  for (size_t at = 0; at < text.size;) {
    uint64_t word = 0;
    std::memcpy(&word, text.data + at, sizeof(word));
    std::memcpy(to, &word, sizeof(word));
    // The lowest bit that is set marks the first byte below 2.
    const uint64_t low = (word - 0x0202020202020202) & ~word & 0x8080808080808080;
    const size_t plain = std::min<size_t>(low == 0 ? 8 : __builtin_ctzll(low) / 8, text.size - at);
    to += plain;
    at += plain;
    if (plain < 8 && at < text.size) {
      *to++ = 1;
      *to++ = static_cast<char>(text.data[at++] + 1);
    }
  }
  *to++ = 0;
  return to;
}

}  // namespace

int CompareNumbers(const NumberText& a, const NumberText& b) {
  const Significand x(a);
  const Significand y(b);
  if (x.sign != y.sign) return x.sign - y.sign;
  if (x.exponent != y.exponent) return x.exponent > y.exponent ? x.sign : -x.sign;
  for (size_t at = 0; at < std::min(x.size(), y.size()); ++at) {
    if (x[at] != y[at]) return (x[at] - y[at]) * x.sign;
  }
  if (x.size() == y.size()) return 0;
  return x.size() > y.size() ? x.sign : -x.sign;
}

int CompareValues(absl::string_view a, absl::string_view b) {
  const std::optional<NumberText> x = ScanBetweenBlanks(a);
  const std::optional<NumberText> y = ScanBetweenBlanks(b);
  if (x && y) return CompareNumbers(*x, *y);
  if (x || y) return x ? -1 : 1;
  return a.compare(b);
}

char* WriteNumberKey(const NumberText& number, char* to) {
  const Significand digits(number);
  if (digits.sign == 0) {
    *to = static_cast<char>(kZeroTag);
    return to + 1;
  }
  char* end = to;
  const int64_t in_tag = std::clamp(digits.exponent, -kExponentsInTag, kExponentsInTag);
  *end++ = static_cast<char>(kUnitTag + in_tag);
  if (in_tag == -kExponentsInTag || in_tag == kExponentsInTag) {
    // The tag has settled the exponent's sign, so two's complement is in order.
    const uint64_t exponent = __builtin_bswap64(digits.exponent);
    std::memcpy(end, &exponent, sizeof(exponent));
    end += sizeof(exponent);
  }
  end = WriteHalfBytes(digits, end);
  if (digits.sign < 0) {
    for (; to != end; ++to) *to = static_cast<char>(~*to);
  }
  return end;
}

char* WriteSortKey(const Cell& value, char* to) {
  if (value.is_null()) {
    *to = kNullTag;
    return to + 1;
  }
  const std::optional<NumberText> number = ScanBetweenBlanks(value.view());
  return WriteText(value, number ? WriteNumberKey(*number, to) : to);
}

}  // namespace tenon
