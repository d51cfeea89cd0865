#include "core/expr/order.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "core/base/text.h"
#include "core/memory/arena.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

std::string KeyOf(const Cell& value) {
  Arena arena;
  const Cell key = arena.Commit(WriteSortKey(value, arena.Reserve(MaxSortKeyBytes(value.size))));
  EXPECT_LE(key.size, MaxSortKeyBytes(value.size));
  return std::string(key.view());
}

std::string KeyOf(const std::string& text) {
  Arena arena;
  return KeyOf(arena.Copy(text));
}

TEST(OrderTest, NumbersThenTextThenNull) {
  const std::string nines(60, '9');
  const std::vector<std::string> ascending = {"-1e999999999",
                                              "-" + nines + "1",
                                              "-" + nines,
                                              "-10",
                                              "-9.5",
                                              "-9",
                                              "-1e-70",
                                              "-1e-71",
                                              "0",
                                              "1e-999999999",
                                              "1e-57",
                                              "1e-56",
                                              "0.001",
                                              ".5",
                                              "1",
                                              "1.0000001",
                                              "2",
                                              "10",
                                              "1e54",
                                              "1e55",
                                              nines + "8",
                                              nines + "9",
                                              "1e999999999",
                                              "",
                                              std::string(1, '\0'),
                                              "\x01",
                                              " x",
                                              "-",
                                              "1a",
                                              "2024-01-15",
                                              "2024-02-01",
                                              "A",
                                              "a",
                                              "ab",
                                              "é"};
  for (size_t i = 0; i < ascending.size(); ++i) {
    for (size_t j = i + 1; j < ascending.size(); ++j) {
      SCOPED_TRACE(Printable(ascending[i] + " and " + ascending[j]));
      EXPECT_LT(CompareValues(ascending[i], ascending[j]), 0);
      EXPECT_GT(CompareValues(ascending[j], ascending[i]), 0);
      EXPECT_LT(KeyOf(ascending[i]), KeyOf(ascending[j]));
    }
    EXPECT_LT(KeyOf(ascending[i]), KeyOf(Cell()));
  }
}

TEST(OrderTest, OnlyTheKeyTellsSpellingsApart) {
  const std::vector<std::string> ones = {" 1", "+1",  ".1e1",  "01",  "1",
                                         "1.", "1.0", "10e-1", "1E0", "1e0"};
  for (size_t i = 1; i < ones.size(); ++i) {
    EXPECT_EQ(CompareValues(ones[i - 1], ones[i]), 0) << ones[i];
    EXPECT_LT(KeyOf(ones[i - 1]), KeyOf(ones[i])) << ones[i];
  }
  EXPECT_EQ(CompareValues("-0", "0.0e5"), 0);
}

TEST(OrderTest, KeysAgreeWithTheComparisonAndAreNoPrefixes) {
  std::mt19937 random(2);
  const std::string alphabets[] = {"01", "0019.", "0123456789.-+eE", "0156-e",
                                   std::string("\0\1\2a\xff", 5)};
  std::vector<std::pair<std::string, std::string>> values;
  while (values.size() < 600) {
    const std::string& alphabet = alphabets[random() % 5];
    std::string text = random() % 3 == 0 ? "-" : "";
    for (size_t left = random() % (random() % 4 == 0 ? 24 : 6); left > 0; --left) {
      text += alphabet[random() % alphabet.size()];
    }
    values.emplace_back(text, KeyOf(text));
  }
  for (const auto& [a, a_key] : values) {
    for (const auto& [b, b_key] : values) {
      const int order = CompareValues(a, b);
      ASSERT_EQ(a_key < b_key, order != 0 ? order < 0 : a < b) << Quoted(a) << Quoted(b);
      ASSERT_EQ(absl::StartsWith(a_key, b_key), a == b) << Quoted(a) << Quoted(b);
    }
  }
}

}  // namespace
}  // namespace tenon
