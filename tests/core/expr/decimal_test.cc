#include "core/expr/decimal.h"

#include <algorithm>
#include <random>
#include <string>

#include "core/expr/decimal_text.h"
#include "core/memory/arena.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

// The plain twin: schoolbook arithmetic on digits, which have no zeros in front. Zero is "".
using Digits = std::string;

Digits Strip(const Digits& a) { return a.substr(std::min(a.find_first_not_of('0'), a.size())); }
Digits Shift(const Digits& a, int places) { return Strip(a + Digits(places, '0')); }
bool Less(const Digits& a, const Digits& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

// a + b * factor, which is not negative.
Digits AddTimes(const Digits& a, const Digits& b, int factor) {
  const auto digit = [](const Digits& x, size_t i) {
    return i < x.size() ? x.rbegin()[i] - '0' : 0;
  };
  Digits sum(std::max(a.size(), b.size()) + 1, '0');
  int carry = 0;
  for (size_t i = 0; i < sum.size(); ++i) {
    const int column = digit(a, i) + digit(b, i) * factor + carry + 10;
    sum.rbegin()[i] = static_cast<char>('0' + column % 10);
    carry = column / 10 - 1;
  }
  return Strip(sum);
}

std::pair<Digits, Digits> LongDivision(const Digits& a, const Digits& b) {
  Digits quotient;
  Digits rest;
  for (const char digit : a) {
    rest += digit;
    rest = Strip(rest);
    quotient += '0';
    for (; !Less(rest, b); ++quotient.back()) rest = AddTimes(rest, b, -1);
  }
  return {Strip(quotient), rest};
}

struct Plain {
  std::string Text() const {
    Digits all = scale < 0 ? Shift(digits, -scale) : digits;
    if (all.size() > 38) return "overflow";
    const int places = std::max(scale, 0);
    all.insert(0, std::max(places + 1 - static_cast<int>(all.size()), 0), '0');
    if (places > 0) all.insert(all.size() - places, ".");
    return (negative && !digits.empty() ? "-" : "") + all;
  }

  Plain Rounded(int places) const {
    if (places >= scale) return {negative, Shift(digits, places - scale), places};
    const Digits padded = Digits(scale - places, '0') + digits;
    const size_t kept = digits.size();
    return {negative, AddTimes(padded.substr(0, kept), "1", padded[kept] >= '5' ? 1 : 0), places};
  }

  bool negative;
  Digits digits;
  int scale;
};

Plain Sum(const Plain& a, const Plain& b) {
  const int scale = std::max(a.scale, b.scale);
  Plain large = a.Rounded(scale);
  Plain small = b.Rounded(scale);
  if (Less(large.digits, small.digits)) std::swap(large, small);
  return {large.negative, AddTimes(large.digits, small.digits, a.negative == b.negative ? 1 : -1),
          scale};
}

Plain Product(const Plain& a, const Plain& b) {
  Digits product;
  for (const char digit : b.digits) product = AddTimes(Shift(product, 1), a.digits, digit - '0');
  return {a.negative != b.negative, product, a.scale + b.scale};
}

Plain Quotient(const Plain& a, const Plain& b) {
  if (a.digits.empty()) return {false, "", 0};
  Plain exact = {a.negative != b.negative, LongDivision(Shift(a.digits, 60), b.digits).first,
                 a.scale - b.scale + 60};
  exact = exact.Rounded(exact.scale - static_cast<int>(exact.digits.size()) + 20);
  for (; exact.digits.back() == '0'; --exact.scale) exact.digits.pop_back();
  return exact;
}

Plain Modulo(const Plain& a, const Plain& b) {
  const int scale = std::max(a.scale, b.scale);
  return {a.negative, LongDivision(a.Rounded(scale).digits, b.Rounded(scale).digits).second, scale};
}

// Runs of nines and zeros, and lengths near 64 and 128 bits, are where carries go wrong.
Plain RandomPlain(std::mt19937& random) {
  const std::string alphabet = std::array{"0123456789", "09", "9", "0005"}[random() % 4];
  const size_t length =
      std::array{random() % 10, 17 + random() % 4, 37 + random() % 2, random() % 39}[random() % 4];
  Digits digits;
  while (digits.size() < length) digits += alphabet[random() % alphabet.size()];
  return {random() % 2 == 0, Strip(digits),
          static_cast<int>(random() % (random() % 4 == 0 ? 45 : 4))};
}

// Reads `text` both ways, with digits right after it as in a real row.
std::string Reprint(const std::string& text, Decimal& number) {
  Arena arena;
  Cell cell = arena.Copy(text + "12345678");
  cell.size = text.size();
  Decimal slow;
  const std::string printed = ParseDecimal(cell, number) ? ToString(number) : "refused";
  EXPECT_EQ(ParseDecimal(cell.view(), slow) ? ToString(slow) : "refused", printed) << text;
  return printed;
}

TEST(DecimalTest, ReadsAndPrints) {
  const std::pair<std::string, std::string> cases[] = {
      {"0", "0"},
      {"-0.00", "0.00"},
      {"+007", "7"},
      {"-.5", "-0.5"},
      {"5.", "5"},
      {" 1.50\t", "1.50"},
      {"1e3", "1000"},
      {"1.50E+1", "15.0"},
      {"-25e-3", "-0.025"},
      {"12345678.12345678", "12345678.12345678"},
      {"-9223372036854775808", "-9223372036854775808"},
      {std::string(50, '0') + "1", "1"},
      {"1e37", "1" + std::string(37, '0')},
      {"-1e-1000", "-0." + std::string(999, '0') + "1"},
  };
  Decimal number;
  for (const auto& [text, printed] : cases) EXPECT_EQ(Reprint(text, number), printed);
  for (const char* text : {"",    "-",     ".",       "-.",          "1e",
                           "e1",  "1.2.3", "1 2",     "--1",         "+-1",
                           "1,5", "0x1",   "1:",      "1/",          "1\xff",
                           "NaN", "1e38",  "1e-1001", "1e999999999", "1e99999999999999999999"}) {
    EXPECT_EQ(Reprint(text, number), "refused") << text;
  }
}

TEST(DecimalTest, TheQuickReaderAgreesWithThePlainOne) {
  std::mt19937 random(5);
  const std::string others = "....-+e /:\xae\xff";
  Decimal number;
  for (int round = 0; round < 50000 && !HasFailure(); ++round) {
    std::string text(random() % 20, '0');
    for (char& byte : text) {
      byte = random() % 8 == 0 ? others[random() % others.size()] : "0123456789"[random() % 10];
    }
    Reprint(text, number);
  }
}

TEST(DecimalTest, CountsDigitsAtEveryPowerOfTen) {
  for (int digits = 0; digits <= Decimal::kMaxDigits; ++digits) {
    EXPECT_EQ(CountDigits(kPowersOfTen[digits] - 1), digits);
    EXPECT_EQ(CountDigits(kPowersOfTen[digits]), digits + 1);
  }
}

TEST(DecimalTest, AgreesWithSchoolbookArithmetic) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const Plain a = RandomPlain(random);
    const Plain b = RandomPlain(random);
    SCOPED_TRACE(a.Text() + " and " + b.Text());
    Decimal x;
    Decimal y;
    ASSERT_EQ(Reprint(a.Text(), x), a.Text());
    ASSERT_EQ(Reprint(b.Text(), y), b.Text());
    Decimal result;
    const auto text = [&result](bool fits) { return fits ? ToString(result) : "overflow"; };

    const Plain difference = Sum(a, {!b.negative, b.digits, b.scale});
    EXPECT_EQ(text(Add(x, y, result)), Sum(a, b).Text());
    EXPECT_EQ(text(Subtract(x, y, result)), difference.Text());
    EXPECT_EQ(text(Multiply(x, y, result)), Product(a, b).Text());
    EXPECT_EQ(Compare(x, y) == 0, difference.digits.empty());
    EXPECT_EQ(Compare(x, y) < 0, difference.negative && !difference.digits.empty());
    const int places = static_cast<int>(random() % 50) - 8;
    EXPECT_EQ(text(Round(x, places, result)), a.Rounded(places).Text()) << places;
    if (b.digits.empty()) continue;
    EXPECT_EQ(text(Divide(x, y, result)), Quotient(a, b).Text());
    EXPECT_EQ(text(Remainder(x, y, result)), Modulo(a, b).Text());
  }
}

}  // namespace
}  // namespace tenon
