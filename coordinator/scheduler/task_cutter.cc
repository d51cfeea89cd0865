#include "coordinator/scheduler/task_cutter.h"

#include <algorithm>

#include "absl/functional/function_ref.h"
#include "core/join/hash_table.h"
#include "core/join/sides.h"
#include "core/plan/footprint.h"
#include "core/shuffle/pieces.h"
#include "core/sort/record_sort.h"

namespace tenon {
namespace {

constexpr uint64_t kTasksPerSlot = 8;
// Opening a file costs about as much as reading this many bytes.
constexpr uint64_t kFileCostBytes = uint64_t{16} << 10;
constexpr uint32_t kMaxFilesPerTask = 1000;
// Each slice holds all of the other side, so that must fit in this many pieces.
constexpr uint64_t kMaxRepeatedPieces = 4;
constexpr uint64_t kCachedSortBytes = uint64_t{4} << 20;
constexpr uint64_t kMaxCachedSortRanges = 256;
constexpr uint64_t kMaxSortRanges = 4096;

uint64_t TargetBytes(const v1::Plan& plan, uint64_t total_bytes) {
  const v1::TaskSizes& sizes = plan.task_sizes();
  const uint64_t even_share = total_bytes / (plan.capacity().slots() * kTasksPerSlot);
  return std::max<uint64_t>({1, sizes.min_bytes(), std::min(even_share, sizes.max_bytes())});
}

// Groups adjacent items up to `target` each. Items that weigh nothing start no group.
std::vector<TaskCut> Group(uint32_t first, uint32_t end, uint64_t target,
                           absl::FunctionRef<uint64_t(uint32_t)> weight_of) {
  std::vector<TaskCut> groups;
  uint64_t weight = 0;
  for (uint32_t item = first; item < end; ++item) {
    const uint64_t added = weight_of(item);
    if (added == 0) continue;
    if (groups.empty() || weight + added > target) {
      groups.push_back({.first = item});
      weight = 0;
    }
    groups.back().count = item + 1 - groups.back().first;
    weight += added;
  }
  return groups;
}

// Tasks that each read one partition from some of its writers.
std::vector<TaskCut> Slice(uint32_t partition, uint32_t partitions,
                           const std::vector<const WriterSummary*>& writers, uint64_t target) {
  std::vector<TaskCut> slices = Group(0, writers.size(), target, [&](uint32_t writer) {
    // Never nothing, since an estimate must not leave a writer out.
    return writers[writer] == nullptr ? 0
                                      : writers[writer]->EstimateBytes(partition, partitions) + 1;
  });
  for (TaskCut& slice : slices) slice = {partition, 1, slice.first, slice.count};
  return slices;
}

std::vector<TaskCut> CutScan(const v1::Plan& plan, const v1::Scan& scan) {
  const auto splits = std::ranges::equal_range(plan.splits(), scan.table(), {}, &v1::Split::table);
  const uint32_t first = splits.begin() - plan.splits().begin();
  const uint64_t target = std::max<uint64_t>(scan.task_bytes(), 1);
  return Group(first, first + splits.size(), target, [&](uint32_t index) {
    const v1::Split& split = plan.splits(index);
    const v1::InputFile& file = plan.tables(split.table()).files(split.file());
    const bool is_whole =
        split.begin() == file.data_offset() && split.end() == file.version().bytes();
    if (!is_whole || file.is_stream()) return target;
    return split.end() - split.begin() + std::max(kFileCostBytes, target / kMaxFilesPerTask);
  });
}

std::vector<TaskCut> CutRead(const v1::Plan& plan, const v1::Dataflow& dataflow,
                             const v1::ShuffleRead& read, const Measurements& measured) {
  const ShuffleLedger& ledger = measured.ledgers[read.shuffle()];
  const uint64_t target = read.mode() == v1::ShuffleRead::MODE_GATHER
                              ? UINT64_MAX
                              : TargetBytes(plan, ledger.total().bytes);
  if (read.mode() == v1::ShuffleRead::MODE_SPREAD) {
    return Slice(0, 1, measured.writers_of(read.shuffle()), target);
  }
  return Group(0, dataflow.shuffles(read.shuffle()).partitions(), target,
               [&](uint32_t partition) { return ledger.partition(partition).bytes; });
}

std::vector<TaskCut> CutReduce(const v1::Plan& plan, const v1::Dataflow& dataflow,
                               const v1::HashJoin& join, const Measurements& measured) {
  if (BroadcastSide(join).has_value()) return {};
  const uint32_t partitions = dataflow.shuffles(join.marks()).partitions();
  const auto ledger = [&](int side) -> const ShuffleLedger& {
    return measured.ledgers[join.sides(side).shuffle()];
  };
  const auto bytes_of = [&](uint32_t partition) {
    return ledger(kLeft).partition(partition).bytes + ledger(kRight).partition(partition).bytes;
  };
  const uint64_t total = ledger(kLeft).total().bytes + ledger(kRight).total().bytes;
  const uint64_t target = TargetBytes(plan, total);
  const uint64_t oversized = std::min(2 * std::max(target, total / partitions),
                                      std::max(2 * target, total / plan.capacity().slots()));

  // Slices go first: they are the ones that could make a long tail.
  std::vector<TaskCut> tasks;
  std::vector<TaskCut> whole;
  uint32_t ungrouped = 0;
  const auto group_up_to = [&](uint32_t end) {
    std::ranges::copy(
        Group(ungrouped, end, plan.task_sizes().one_partition() ? 0 : target, bytes_of),
        std::back_inserter(whole));
    ungrouped = end + 1;
  };
  for (uint32_t partition = 0; partition < partitions; ++partition) {
    const int side =
        2 * ledger(kLeft).partition(partition).bytes >= bytes_of(partition) ? kLeft : kRight;
    const uint64_t bytes = ledger(side).partition(partition).bytes;
    const Volume repeated = ledger(OtherSide(side)).partition(partition);
    if (bytes <= oversized ||
        HashTable::BytesFor(repeated) > kMaxRepeatedPieces * plan.capacity().task_bytes()) {
      continue;
    }
    // Slices smaller than what each repeats are worth it only to keep every slot busy.
    const uint64_t slice_bytes =
        std::max(target, std::min(repeated.bytes, bytes / plan.capacity().slots()));
    std::vector<TaskCut> slices =
        Slice(partition, partitions, measured.writers_of(join.sides(side).shuffle()), slice_bytes);
    if (slices.size() < 2) continue;
    for (TaskCut& slice : slices) slice.streamed_side = side;
    tasks.insert(tasks.end(), slices.begin(), slices.end());
    group_up_to(partition);
  }
  group_up_to(partitions);
  tasks.insert(tasks.end(), whole.begin(), whole.end());
  return tasks;
}

std::vector<TaskCut> CutRemainder(const v1::Plan& plan, const v1::Dataflow& dataflow,
                                  uint32_t index, const Measurements& measured) {
  const v1::HashJoin& join = dataflow.joins(index);
  std::vector<TaskCut> tasks;
  const std::optional<int> side = BroadcastSide(join);
  if (!side.has_value()) {
    for (const TaskCut& reduce : measured.reduce_tasks_of(index)) {
      if (reduce.streamed_side.has_value() &&
          (tasks.empty() || tasks.back().first != reduce.first)) {
        tasks.push_back({.first = reduce.first, .count = 1, .streamed_side = reduce.streamed_side});
      }
    }
    return tasks;
  }
  // Where no row comes out, there are only marks to count.
  const bool emits = join.sides(*side).alone() != v1::HashJoin::ALONE_NONE;
  const ShuffleLedger& ledger =
      measured.ledgers[emits ? join.sides(*side).shuffle() : join.marks()];
  tasks = Group(0, dataflow.shuffles(join.marks()).partitions(),
                TargetBytes(plan, ledger.total().bytes),
                [&](uint32_t partition) { return ledger.partition(partition).bytes; });
  for (TaskCut& task : tasks) task.streamed_side = OtherSide(*side);
  return tasks;
}

}  // namespace

std::vector<TaskCut> CutStage(const v1::Plan& plan, const v1::Dataflow& dataflow, uint32_t stage,
                              const Measurements& measured) {
  const v1::Stage& source = dataflow.stages(stage);
  if (source.has_scan()) return CutScan(plan, source.scan());
  if (source.has_read()) return CutRead(plan, dataflow, source.read(), measured);
  if (source.has_reduce())
    return CutReduce(plan, dataflow, dataflow.joins(source.reduce()), measured);
  return CutRemainder(plan, dataflow, source.remainder(), measured);
}

uint32_t CountSortRanges(const v1::Plan& plan, Volume volume) {
  const uint64_t bytes = volume.bytes + volume.rows * kSortBytesPerRow;
  const uint64_t for_speed = std::max(std::min(bytes / kCachedSortBytes, kMaxCachedSortRanges),
                                      volume.bytes / TargetBytes(plan, volume.bytes));
  // Sampling is not exact, so a range should be well within a task's memory.
  const uint64_t for_memory = 2 * bytes / plan.capacity().task_bytes();
  const uint64_t most = std::clamp<uint64_t>(plan.capacity().task_bytes() >> 14, 8, kMaxSortRanges);
  return std::min(std::max(for_speed, for_memory) + 1, most);
}

bool ShouldBroadcast(const v1::Plan& plan, const v1::HashJoin& join, Volume volume,
                     uint64_t other_bytes) {
  const uint64_t limit = plan.capacity().broadcast_bytes();
  return volume.bytes <= join.max_broadcast_bytes() &&
         Fits(volume, HashTable::kBytesPerRow, limit - std::min(other_bytes, limit));
}

}  // namespace tenon
