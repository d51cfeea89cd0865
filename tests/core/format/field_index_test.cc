#include "core/format/field_index.h"

#include <hwy/targets.h>

#include <string>
#include <vector>

#include "core/row/cell.h"
#include "gtest/gtest.h"
#include "tests/support/random.h"

namespace tenon {
namespace {

// The same index, a byte at a time.
FieldIndex IndexPlainly(const std::string& text, bool has_quoting) {
  const auto is_special = [&](size_t at) {
    return std::string(",\"\r\n").find(text[at]) != std::string::npos;
  };
  FieldIndex index;
  bool inside = false;
  for (size_t at = 0; at < text.size(); ++at) {
    index.is_ascii &= static_cast<unsigned char>(text[at]) < 0x80;
    if (text[at] == '"' && has_quoting) {
      index.has_quotes = true;
      inside = !inside;
      const bool is_at_edge =
          inside ? at == 0 || is_special(at - 1) : at + 1 == text.size() || is_special(at + 1);
      index.malformed |= !is_at_edge;
      if (!inside || (at > 0 && text[at - 1] == '"')) continue;
      const size_t first = text.find_first_of(",\"\r\n", at + 1);
      index.has_needless_quotes |=
          first != std::string::npos && text[first] == '"' && text[first + 1] != '"';
      continue;
    }
    const bool ends_line =
        text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r'));
    if (ends_line) ++(inside ? index.quoted_line_ends : index.row_ends);
    if (!inside && (ends_line || text[at] == ',')) index.ends.push_back(at);
  }
  return index;
}

std::string RandomText(Random& random) {
  const bool is_clean = random.OneIn(2);
  const bool quotes_minimally = random.OneIn(2);
  std::string text;
  for (uint64_t fields = random.Below(60); fields > 0; --fields) {
    const std::string word(random.Pick({0, 1, 2, 5, 61, 62, 63, 64, 130}), 'x');
    if (random.OneIn(3)) {
      text += "\"" + word + random.Pick({",", "\"\"", "\n", "\r\n", quotes_minimally ? "," : ""}) +
              "\"";
    } else {
      text += word + (random.OneIn(30) ? "é" : "") + (!is_clean && random.OneIn(20) ? "\"" : "");
    }
    if (is_clean || !random.OneIn(20)) text += random.Pick({",", ",", ",", "\n", "\r\n", "\r"});
  }
  // What is unfinished at the very end is for the next chunk to judge.
  return text + "\n";
}

TEST(FieldIndex, EveryVectorTargetAgreesWithAPlainScanner) {
  int targets = 0;
  int malformed = 0;
  int needless = 0;
  for (int64_t remaining = hwy::SupportedTargets(); remaining != 0; remaining &= remaining - 1) {
    const int64_t target = remaining & -remaining;
    hwy::SetSupportedTargetsForTest(target);
    ++targets;
    for (uint64_t seed = 0; seed < SeedCount(400); ++seed) {
      SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", seed " << seed);
      Random random(seed);
      const std::string text = RandomText(random);
      const bool has_quoting = !random.OneIn(5);
      const std::string padded =
          text + std::string(kPadding, random.Pick({'"', ',', '\n', '\xff'}));
      FieldIndex index;
      IndexFields({padded.data(), text.size()}, ',', has_quoting ? "\"" : nullptr, index);

      const FieldIndex plain = IndexPlainly(text, has_quoting);
      ASSERT_EQ(index.malformed, plain.malformed);
      malformed += static_cast<int>(plain.malformed);
      if (plain.malformed) continue;
      index.ends.resize(index.count);
      ASSERT_EQ(index.ends, plain.ends);
      ASSERT_EQ(index.row_ends, plain.row_ends);
      ASSERT_EQ(index.quoted_line_ends, plain.quoted_line_ends);
      ASSERT_EQ(index.has_quotes, plain.has_quotes);
      ASSERT_EQ(index.has_needless_quotes, plain.has_needless_quotes);
      ASSERT_EQ(index.is_ascii, plain.is_ascii);
      needless += static_cast<int>(plain.has_needless_quotes);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
  EXPECT_GE(targets, 2);
  EXPECT_GT(malformed, 100);
  EXPECT_GT(needless, 100);
}

}  // namespace
}  // namespace tenon
