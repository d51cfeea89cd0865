#include "core/sort/partition_sort.h"

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "core/base/status.h"
#include "core/row/record.h"
#include "core/shuffle/pieces.h"
#include "core/shuffle/segment_writer.h"
#include "core/sort/record_sort.h"

namespace tenon {
namespace {

struct Run {
  Segments segments;
  // At least the size of its largest block.
  uint64_t block_bytes = 0;
};

class RunWriter final : public Operator {
 public:
  RunWriter(const TaskContext& context, const SpillTarget& spill, std::deque<Run>& runs)
      : writer_(context, spill, 1), runs_(runs) {}

  absl::Status Push(const Batch& batch) override {
    return writer_.Add(batch, kOnePartition.data());
  }

  absl::Status Finish() override {
    Run& run = runs_.emplace_back();
    TENON_ASSIGN_OR_RETURN(run.segments, writer_.Finish());
    for (const auto& segment : run.segments) {
      run.block_bytes = std::max<uint64_t>(run.block_bytes, segment->bytes());
    }
    return absl::OkStatus();
  }

 private:
  static constexpr std::array<uint32_t, kMaxBatchRows> kOnePartition = {};

  SegmentWriter writer_;
  std::deque<Run>& runs_;
};

struct Cursor {
  Segments segments;
  size_t next_segment = 0;
  Buffer buffer;
  // Its records shrink from the front.
  Block block;

  absl::string_view key() const { return KeyOf(&block.records.front()).view(); }

  // Gives false at the end of the run.
  absl::StatusOr<bool> LoadNext(const TaskContext& context) {
    block = Block();
    if (next_segment == segments.size()) return false;
    TENON_ASSIGN_OR_RETURN(block, segments[next_segment]->Read(context, 0, buffer));
    segments[next_segment++].reset();
    return true;
  }
};

absl::Status Merge(const TaskContext& context, std::vector<Cursor> cursors, uint32_t width,
                   Operator& next) {
  const auto later = [](const Cursor* a, const Cursor* b) { return a->key() > b->key(); };
  std::vector<Cursor*> heap;
  for (Cursor& cursor : cursors) {
    TENON_ASSIGN_OR_RETURN(const bool has_rows, cursor.LoadNext(context));
    if (has_rows) heap.push_back(&cursor);
  }
  std::ranges::make_heap(heap, later);

  BatchBuilder builder;
  std::array<const char*, kMaxBatchRows> records;
  const uint32_t max_rows = BatchRowsFor(width);
  for (uint32_t count = 0; !heap.empty();) {
    std::ranges::pop_heap(heap, later);
    absl::string_view& rest = heap.back()->block.records;
    const char* at = records[count++] = rest.data();
    SkipRecord(at, width);
    rest.remove_prefix(at - rest.data());
    // The batch points into the blocks, so it must go before one is replaced.
    if (count == max_rows || rest.empty()) {
      builder.Reset(width, std::exchange(count, 0));
      DecodeInto(records.data(), width, 0, builder);
      TENON_RETURN_IF_ERROR(next.Push(builder.batch()));
    }
    if (rest.empty()) TENON_RETURN_IF_ERROR(heap.back()->LoadNext(context).status());
    if (rest.empty()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, later);
    }
  }
  return absl::OkStatus();
}

// As many of the first runs as can each have a block in memory, but at least two.
std::vector<Cursor> TakeRuns(std::deque<Run>& runs, uint64_t memory_bytes) {
  std::vector<Cursor> cursors;
  for (uint64_t bytes = 0; !runs.empty(); runs.pop_front()) {
    bytes += runs.front().block_bytes;
    if (bytes > memory_bytes && cursors.size() >= 2) break;
    cursors.emplace_back().segments = std::move(runs.front().segments);
  }
  return cursors;
}

}  // namespace

absl::StatusOr<uint64_t> SortPartition(const TaskContext& context, const SpillTarget& spill,
                                       const Partition& partition, uint32_t width, Operator& next) {
  const bool is_whole = Fits(partition.volume, kSortBytesPerRow, context.budget.task_bytes);
  const SpillTarget run_spill = spill.ForTemporaryData();
  std::deque<Run> runs;
  TENON_RETURN_IF_ERROR(ForEachPiece(context, partition, kSortBytesPerRow, [&](const Piece& piece) {
    if (is_whole) return PushInOrder(context, piece.block, width, next);
    RunWriter writer(context, run_spill, runs);
    TENON_RETURN_IF_ERROR(PushInOrder(context, piece.block, width, writer));
    return writer.Finish();
  }));

  const uint64_t run_count = runs.size();
  while (!runs.empty()) {
    std::vector<Cursor> cursors = TakeRuns(runs, context.budget.task_bytes);
    if (runs.empty()) {
      TENON_RETURN_IF_ERROR(Merge(context, std::move(cursors), width, next));
    } else {
      RunWriter writer(context, run_spill, runs);
      TENON_RETURN_IF_ERROR(Merge(context, std::move(cursors), width, writer));
      TENON_RETURN_IF_ERROR(writer.Finish());
    }
  }
  return run_count;
}

}  // namespace tenon
