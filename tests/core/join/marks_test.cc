#include "core/join/marks.h"

#include "tests/support/random.h"
#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

constexpr uint64_t kRows = 6400;

TEST(Marks, SurviveEncodingAtAnyDensityAndOffset) {
  MemoryPool pool(1 << 20);
  Random random(1);
  for (const uint64_t one_in : {1, 3, 30, 300, 100000}) {
    ASSERT_OK_AND_ASSIGN(Marks marks, Marks::Create(pool, kRows));
    for (uint64_t row = 0; row < kRows; ++row) {
      if (random.OneIn(one_in)) marks.Set(row);
    }
    std::string scratch;
    const absl::string_view encoded = marks.Encode(scratch);
    EXPECT_LE(encoded.size(), one_in < 100 ? kRows / 8 : 4 * marks.Count() + 1);

    const uint64_t offset = random.Below(100);
    ASSERT_OK_AND_ASSIGN(Marks merged, Marks::Create(pool, offset + kRows));
    ASSERT_OK(merged.Merge(encoded, offset));
    EXPECT_EQ(merged.Count(), marks.Count());
    for (uint64_t row = 0; row < kRows; ++row) ASSERT_EQ(merged.Has(offset + row), marks.Has(row));
  }
}

TEST(Marks, RefuseARowPastTheirEnd) {
  MemoryPool pool(1 << 20);
  ASSERT_OK_AND_ASSIGN(Marks many, Marks::Create(pool, kRows));
  ASSERT_OK_AND_ASSIGN(Marks few, Marks::Create(pool, 64));
  many.Set(kRows - 1);
  std::string scratch;
  EXPECT_THAT(few.Merge(many.Encode(scratch)),
              FailsWith(absl::StatusCode::kInternal, "marked a row"));
}

}  // namespace
}  // namespace tenon
