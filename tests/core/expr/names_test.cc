#include "core/expr/names.h"

#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::StartsWith;

TEST(Names, AnExactMatchWins) {
  const std::vector<std::string> columns = {"ID ", "id", "Größe\u00a0", "x", "x"};
  EXPECT_THAT(MatchColumns(columns, "id"), ElementsAre(1));
  EXPECT_THAT(MatchColumns(columns, "Id"), ElementsAre(0, 1));
  EXPECT_THAT(MatchColumns(columns, "GRÖSSE"), ElementsAre(2));
  EXPECT_THAT(MatchColumns(columns, "x"), ElementsAre(3, 4));
  EXPECT_THAT(MatchColumns(columns, "\xff"), IsEmpty());
}

TEST(Names, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> columns = {"id", "customer_id"};
  EXPECT_EQ(SuggestColumns(columns, "custmer_id"),
            "\n  Did you mean \"customer_id\"?\n  The columns are \"id\", \"customer_id\".");
  EXPECT_EQ(NearestColumn(columns, "di"), 0U);
  EXPECT_EQ(NearestColumn(columns, "Customer"), 1U);
  EXPECT_THAT(SuggestColumns(columns, "price"), StartsWith("\n  The columns are"));
}

TEST(Names, CutsALongList) {
  EXPECT_THAT(SuggestColumns(std::vector<std::string>(2040, "a"), "price"),
              EndsWith("\"a\" and 2,000 more."));
}

}  // namespace
}  // namespace tenon
