#include "core/base/text.h"

#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

TEST(Text, PrintableEscapesControlsAndInvalidBytes) {
  EXPECT_EQ(Printable("K\xc3\xb6ln\t\x1b[2J\xff\n"), "Köln\\t\\x1b[2J\\xff\\n");
}

TEST(Text, ExcerptCutsBetweenCharacters) { EXPECT_EQ(Excerpt("苹果桔子", 4), "苹果..."); }

TEST(Text, FormatsCountsAndSizes) {
  EXPECT_EQ(FormatCount(1234567), "1,234,567");
  EXPECT_EQ(FormatCount(1, "row"), "1 row");
  EXPECT_EQ(FormatCount(100, "row"), "100 rows");
  EXPECT_EQ(FormatBytes(1536), "1.5 KiB");
  EXPECT_EQ(FormatBytes(128 << 20), "128 MiB");
}

TEST(Text, ParsesSizes) {
  EXPECT_EQ(*ParseBytes("4096"), 4096U);
  EXPECT_EQ(*ParseBytes("256MiB"), 256U << 20);
  EXPECT_EQ(*ParseBytes("1.5gb"), 1'500'000'000U);
  EXPECT_EQ(*ParseBytes("2K"), 2048U);
  for (const char* bad : {"", "MiB", "-1", "1e3", "2 parsecs", "99999999TiB"}) {
    EXPECT_THAT(ParseBytes(bad), FailsWith(absl::StatusCode::kInvalidArgument, "not a size"));
  }
}

}  // namespace
}  // namespace tenon
