#include "core/expr/like.h"

#include <random>
#include <string>

#include "core/expr/characters.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

bool MatchesByDefinition(absl::string_view text, absl::string_view pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '%' && MatchesByDefinition(text, pattern.substr(1))) return true;
  if (text.empty()) return false;
  if (pattern[0] == '%') return MatchesByDefinition(SkipCharacters(text, 1), pattern);
  if (pattern[0] == '_') return MatchesByDefinition(SkipCharacters(text, 1), pattern.substr(1));
  return text[0] == pattern[0] && MatchesByDefinition(text.substr(1), pattern.substr(1));
}

TEST(LikeTest, AgreesWithTheDefinition) {
  std::mt19937 random(3);
  const auto pick = [&random](size_t choices) {
    const char* pieces[] = {"a", "é", "b", "%", "_", "%"};
    std::string text;
    for (size_t left = random() % 7; left > 0; --left) text += pieces[random() % choices];
    return text;
  };
  LikePattern pattern;
  for (int round = 0; round < 50000; ++round) {
    const std::string text = pick(3);
    const std::string written = pick(6);
    ASSERT_TRUE(pattern.Assign(written, ""));
    ASSERT_EQ(pattern.Matches(text), MatchesByDefinition(text, written)) << text << " " << written;
  }
}

TEST(LikeTest, ManyWildcardsDoNotBacktrackWithoutEnd) {
  std::string written;
  for (int i = 0; i < 50; ++i) written += "%a_";
  LikePattern pattern;
  ASSERT_TRUE(pattern.Assign(written + "b", ""));
  EXPECT_FALSE(pattern.Matches(std::string(10000, 'a')));
}

}  // namespace
}  // namespace tenon
