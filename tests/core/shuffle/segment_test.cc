#include "core/shuffle/segment.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "absl/strings/match.h"
#include "core/memory/arena.h"
#include "core/shuffle/segment_source.h"
#include "core/shuffle/segment_writer.h"
#include "tests/support/row_collector.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"
#include "tests/support/test_context.h"

namespace tenon {
namespace {

constexpr uint32_t kPartitions = 3;

class SegmentTest : public testing::Test {
 protected:
  // Deals the values out to the partitions in turn.
  absl::StatusOr<Segments> Write(const std::vector<Value>& values, const std::string& scratch) {
    SegmentWriter writer(test_.context, {&spiller_, std::make_shared<SpillArea>(scratch, spilled_)},
                         kPartitions);
    Arena arena;
    for (uint32_t index = 0; index < values.size(); ++index) {
      const Cell cell = values[index].has_value() ? arena.Copy(*values[index]) : Cell();
      const uint32_t partition = index % kPartitions;
      TENON_RETURN_IF_ERROR(writer.Add({1, {&cell}}, &partition));
    }
    return writer.Finish();
  }

  absl::StatusOr<std::vector<Row>> ReadAll(const Segments& segments) {
    SegmentSource source(test_.context, segments);
    RowCollector collector;
    for (uint32_t partition = 0; partition < kPartitions; ++partition) {
      TENON_RETURN_IF_ERROR((Partition{&source, partition}.PushTo(1, collector)));
    }
    return collector.rows;
  }

  // The file has no name, but this process has it open.
  int SpillFile() const {
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      std::error_code closed;
      if (absl::StartsWith(std::filesystem::read_symlink(entry, closed).string(),
                           scratch_.path())) {
        return std::stoi(entry.path().filename());
      }
    }
    return -1;
  }

  TestContext test_;
  TempFolder scratch_;
  Spiller spiller_;
  std::shared_ptr<std::atomic<uint64_t>> spilled_ = std::make_shared<std::atomic<uint64_t>>();
};

TEST_F(SegmentTest, KeepsEveryKindOfSlotInMemoryAndOnDisk) {
  test_.budget.max_segment_bytes = 1024;
  const std::vector<Value> values = {
      "",    std::nullopt, std::string(253, 'a'), std::string(254, 'b'), std::string(5000, 'c'),
      "last"};
  const std::vector<Row> expected = {{values[0]}, {values[3]}, {values[1]},
                                     {values[4]}, {values[2]}, {values[5]}};
  ASSERT_OK_AND_ASSIGN(Segments segments, Write(values, scratch_.path()));
  EXPECT_EQ(*ReadAll(segments), expected);
  EXPECT_EQ(SpillFile(), -1);

  while (*spiller_.SpillOne()) {
  }
  EXPECT_GT(*spilled_, 5500U);
  EXPECT_EQ(*ReadAll(segments), expected);
  EXPECT_THAT(scratch_.List(), testing::IsEmpty());
  segments.clear();
  EXPECT_EQ(SpillFile(), -1);
}

TEST_F(SegmentTest, NoticesAnyFlippedBitOrAnyLoss) {
  test_.budget.always_spill = true;
  ASSERT_OK_AND_ASSIGN(const Segments segments, Write({"one", "two"}, scratch_.path()));
  const std::vector<Row> intact = *ReadAll(segments);
  const int file = SpillFile();
  const auto flip = [&](size_t bit) {
    char byte = 0;
    ASSERT_EQ(pread(file, &byte, 1, bit / 8), 1);
    byte = static_cast<char>(byte ^ 1 << bit % 8);
    ASSERT_EQ(pwrite(file, &byte, 1, bit / 8), 1);
  };
  for (size_t bit = 0; bit < 8 * segments[0]->bytes(); ++bit) {
    flip(bit);
    // Where an empty block starts does not matter.
    const auto read = ReadAll(segments);
    EXPECT_TRUE(read.ok() ? *read == intact : absl::IsUnavailable(read.status())) << bit;
    flip(bit);
  }
  ASSERT_EQ(ftruncate(file, 0), 0);
  EXPECT_THAT(ReadAll(segments), FailsWith(absl::StatusCode::kUnavailable, "read spilled data"));
  ASSERT_EQ(ftruncate(file, segments[0]->bytes()), 0);
  EXPECT_THAT(ReadAll(segments), FailsWith(absl::StatusCode::kUnavailable, "checksum"));
}

TEST_F(SegmentTest, LeavesASegmentThatIsBeingRead) {
  ASSERT_OK_AND_ASSIGN(const Segments segments, Write({"one"}, scratch_.path()));
  Buffer unused;
  ASSERT_OK_AND_ASSIGN(Block block, segments[0]->Read(test_.context, 0, unused));
  EXPECT_FALSE(*spiller_.SpillOne());
  block = Block();
  EXPECT_TRUE(*spiller_.SpillOne());
}

TEST_F(SegmentTest, NamesTheOptionWhenItCannotSpill) {
  test_.budget.always_spill = true;
  EXPECT_THAT(Write({"one"}, scratch_.Write("a file", "")),
              FailsWith(absl::StatusCode::kUnavailable, "--scratch"));
}

}  // namespace
}  // namespace tenon
