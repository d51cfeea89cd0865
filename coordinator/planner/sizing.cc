#include "coordinator/planner/sizing.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/join/sides.h"
#include "core/row/origin.h"

namespace tenon {
namespace {

constexpr uint64_t kKiB = 1024;
constexpr uint64_t kMiB = 1024 * kKiB;

// A right side of this size is broadcast even beside a smaller left, which keeps the left's order.
constexpr uint64_t kSmallBytes = 64 * kMiB;
// Records of which a table stays in the second-level cache, or near it.
constexpr uint64_t kCachedPartitionBytes = kMiB;
// Past this many, writing to the partitions costs more than their small tables save.
constexpr uint64_t kMaxCachedPartitions = 256;
// Bytes of table for each byte of input, with short rows.
constexpr uint64_t kTableGrowth = 3;
constexpr uint64_t kMaxTaskBytes = 256 * kMiB;
// Every task reports a size for each partition, so more would slow the scheduler.
constexpr uint64_t kMaxChosenPartitions = 8192;
constexpr uint64_t kMaxPartitions = 65536;
// Enough that the last task leaves the other slots idle only briefly.
constexpr uint64_t kTasksPerSlot = 12;
// The scheduler keeps a little for each task, so huge inputs get larger splits instead of more.
constexpr uint64_t kMaxSplitsPerSlot = 4096;

uint64_t CeilDivide(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// A stream is taken to be small until it is measured.
uint64_t Estimate(const SideSize& side) {
  return static_cast<uint64_t>(side.bytes.value_or(kSmallBytes) * side.used_share);
}

int SideToBroadcast(const std::array<SideSize, 2>& sides, uint64_t limit_bytes) {
  const uint64_t right = Estimate(sides[kRight]);
  if (!sides[kRight].bytes.has_value() || right <= std::min(kSmallBytes, limit_bytes))
    return kRight;
  if (!sides[kLeft].bytes.has_value()) return kRight;
  return Estimate(sides[kLeft]) < (right <= limit_bytes ? right / 2 : right) ? kLeft : kRight;
}

uint32_t ChoosePartitions(const std::array<SideSize, 2>& sides, const v1::Capacity& capacity,
                          bool may_shuffle) {
  const uint64_t smaller = std::min(Estimate(sides[kLeft]), Estimate(sides[kRight]));
  const uint64_t total = Estimate(sides[kLeft]) + Estimate(sides[kRight]);
  uint64_t wanted = std::min(CeilDivide(smaller, kCachedPartitionBytes), kMaxCachedPartitions);
  if (may_shuffle) {
    wanted = std::max({wanted, CeilDivide(smaller * kTableGrowth, capacity.task_bytes()),
                       std::min(capacity.slots() * kTasksPerSlot, CeilDivide(total, 256 * kKiB)),
                       CeilDivide(total, kMaxTaskBytes)});
  }
  // With more, a task's memory would give each block a few rows. Splitting twice is then cheaper.
  const uint64_t most =
      std::clamp<uint64_t>(capacity.task_bytes() / (16 * kKiB), 1, kMaxChosenPartitions);
  return std::clamp<uint64_t>(std::bit_ceil(wanted), 1, most);
}

}  // namespace

std::optional<uint64_t> BytesOf(const v1::Table& table) {
  uint64_t bytes = 0;
  for (const v1::InputFile& file : table.files()) {
    if (file.is_stream()) return std::nullopt;
    bytes += file.version().bytes();
  }
  return bytes;
}

JoinShape ChooseShape(const v1::Join& join, const std::array<SideSize, 2>& sides,
                      const v1::Capacity& capacity, const v1::Tuning& tuning) {
  JoinShape shape;
  const int small = SideToBroadcast(sides, capacity.broadcast_bytes());
  const SideSize& streamed = sides[OtherSide(small)];
  shape.max_broadcast_bytes = capacity.broadcast_bytes();
  if (join.strategy() == v1::Join::STRATEGY_AUTO && capacity.workers() > 1 &&
      join.kind() != v1::Join::KIND_CROSS) {
    // Past this, sending it to every worker moves more bytes than shuffling both sides.
    const uint64_t break_even = Estimate(streamed) / (capacity.workers() - 1);
    shape.max_broadcast_bytes =
        std::min(shape.max_broadcast_bytes, std::max(kSmallBytes, break_even));
  }

  // Right-only rows come in input order only from a table of one partition, and one partition
  // would make a poor shuffle.
  const bool needs_order = small == kRight && (join.kind() == v1::Join::KIND_RIGHT ||
                                               join.kind() == v1::Join::KIND_FULL);
  const bool is_measured = sides[small].bytes.has_value();
  const uint64_t bytes = Estimate(sides[small]);
  const bool may_fit = !is_measured || (bytes <= shape.max_broadcast_bytes &&
                                        (!needs_order || bytes * 2 <= capacity.broadcast_bytes()));
  if (join.strategy() == v1::Join::STRATEGY_BROADCAST ||
      (join.strategy() == v1::Join::STRATEGY_AUTO && may_fit)) {
    shape.broadcast_side = small;
  }

  const bool surely_fits = is_measured && *sides[small].bytes * 16 <= shape.max_broadcast_bytes;
  if (shape.broadcast_side.has_value() && needs_order) return shape;
  shape.partitions = tuning.partitions() != 0
                         ? std::min<uint64_t>(tuning.partitions(), kMaxPartitions)
                         : ChoosePartitions(sides, capacity, !shape.broadcast_side || !surely_fits);
  return shape;
}

uint64_t ChooseSplitBytes(const v1::Table& table, const v1::Capacity& capacity,
                          const v1::Tuning& tuning, std::optional<uint64_t> turn_bytes) {
  if (tuning.split_bytes() != 0) return tuning.split_bytes();
  const uint64_t total = BytesOf(table).value_or(0);
  const uint64_t per_slot = CeilDivide(total, capacity.slots());
  const uint64_t wanted =
      turn_bytes.value_or(std::clamp(per_slot / kTasksPerSlot, 8 * kMiB, kMaxTaskBytes));
  return std::max({std::min(wanted, per_slot), 256 * kKiB, per_slot / kMaxSplitsPerSlot});
}

absl::Status AddSplits(uint32_t table, uint64_t split_bytes, v1::Plan& plan) {
  constexpr uint64_t kMaxSplits = Origin::kMaxSplits / 8;
  uint32_t index = 0;
  for (const v1::InputFile& file : plan.tables(table).files()) {
    const uint64_t begin = file.data_offset();
    const uint64_t bytes = file.is_stream() ? UINT64_MAX - begin : file.version().bytes() - begin;
    const uint64_t count =
        file.is_stream() ? 1 : std::max<uint64_t>(CeilDivide(bytes, split_bytes), 1);
    if (plan.splits_size() + count > kMaxSplits) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the job has more than ", FormatCount(kMaxSplits), " splits\n  Raise --split-size."));
    }
    const uint64_t step = count == 1 ? bytes : CeilDivide(bytes, count);
    for (uint64_t part = 0; part < count; ++part) {
      v1::Split& split = *plan.add_splits();
      split.set_table(table);
      split.set_file(index);
      split.set_begin(begin + std::min(bytes, part * step));
      split.set_end(begin + std::min(bytes, (part + 1) * step));
    }
    ++index;
  }
  return absl::OkStatus();
}

v1::TaskSizes ChooseTaskSizes(const v1::Tuning& tuning, bool take_turns) {
  v1::TaskSizes sizes;
  // A task that waits for its turn has to hold its output.
  sizes.set_max_bytes(take_turns ? 4 * kMiB : kMaxTaskBytes);
  sizes.set_min_bytes(tuning.split_bytes() != 0 ? std::min(tuning.split_bytes(), kMiB)
                                                : 256 * kKiB);
  sizes.set_one_partition(tuning.partitions() != 0);
  return sizes;
}

}  // namespace tenon
