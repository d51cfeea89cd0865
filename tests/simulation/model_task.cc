#include "tests/simulation/model_task.h"

#include <algorithm>

#include "absl/status/status.h"
#include "core/join/sides.h"
#include "core/plan/footprint.h"

namespace tenon::simulation {
namespace {

using Rows = std::vector<Row>;

class ModelTask : private TaskPlace {
 public:
  ModelTask(const Assignment& assignment, const TaskPlace& place)
      : TaskPlace(place),
        assignment_(assignment),
        task_(assignment.task),
        join_(task_.dataflow().joins(0)),
        job_(data.job) {}

  v1::TaskResult Run() && {
    result_.set_attempt(task_.attempt());
    const v1::Stage& stage = task_.dataflow().stages(task_.stage());
    if (stage.has_reduce()) Reduce();
    if (stage.has_remainder()) Remainder();
    Rows rows;
    for (const v1::FileRange& range : task_.ranges()) Scan(range, rows);
    if (stage.has_read()) rows = Read(task_.inputs(0));
    if (stage.read().mode() == v1::ShuffleRead::MODE_SORT) std::ranges::sort(rows, {}, SortKey);
    for (const v1::Pipeline& pipeline : stage.pipelines()) Push(pipeline, rows);
    return std::move(result_);
  }

 private:
  void Scan(const v1::FileRange& range, Rows& rows) {
    if (result_.has_failure()) return;
    const v1::Split& split = data.plan->splits(range.split());
    const auto row_from = [&](uint64_t offset) -> uint32_t {
      return (offset - kHeaderBytes + job_.row_bytes - 1) / job_.row_bytes;
    };
    const uint32_t first = row_from(range.begin());
    const uint32_t end = std::max(first, row_from(range.end()));
    const uint64_t start = kHeaderBytes + first * job_.row_bytes;
    world.Require(!range.proven() || range.begin() == start, "a proven start is inside a row");
    world.Note("files sharing a task", task_.ranges_size() > 1);
    world.Note("split inside one row", first == end);

    // A wrong guess stays wrong to its end, so it agrees with a wrong guess in the next split.
    const uint64_t luck = Row{split.table(), split.file(), range.split()}.Hash();
    const bool is_wrong = !range.proven() && luck % 100 < job_.misleading_percent;
    const uint64_t error = is_wrong && sabotage != Sabotage::kWorkerHidesWrongGuess ? 1 : 0;
    result_.set_first_row_offset(start + error);
    result_.set_end_offset(kHeaderBytes + end * job_.row_bytes + error);
    const uint64_t lines = LinesBefore(end) - LinesBefore(first);
    result_.set_lines(is_wrong || sabotage == Sabotage::kWorkerMiscountsLines ? lines + 1 : lines);

    for (uint32_t number = first; number < end; ++number) {
      const Row row = {split.table(), split.file(), number, 0, is_wrong};
      if (row == job_.bad_row || (is_wrong && luck / 100 % 2 == 0)) {
        world.Note("false error", is_wrong);
        v1::Failure& failure = Fail(absl::StatusCode::kInvalidArgument, "bad row");
        failure.set_split(range.split());
        failure.set_line(LinesBefore(number) - LinesBefore(first));
        return;
      }
      world.Note("false row", is_wrong);
      rows.push_back(row);
    }
    (*result_.mutable_counts()->mutable_tables())[split.table()].set_rows(rows.size());
  }

  Rows Read(const v1::ShuffleRange& range) {
    const auto manifest = assignment_.manifests.find(range.shuffle());
    if (!world.Require(manifest != assignment_.manifests.end(), "an input has no manifest")) {
      return {};
    }
    const JobData::Contents& contents = data.Open(manifest->second);
    for (const std::string& holder : contents.holders) {
      if (!can_reach(holder)) return Blame(holder, "unreachable holder");
    }
    Rows rows;
    for (int position = 0; position < range.sizes_size(); ++position) {
      const auto entries = contents.by_partition.find(range.first_partition() + position);
      const bool is_empty = entries == contents.by_partition.end();
      world.Require(range.sizes(position).rows() == (is_empty ? 0 : entries->second.size()),
                    "a partition differs from the size given for it");
      if (is_empty) continue;
      for (const JobData::Contents::Entry& entry : entries->second) {
        const bool is_in_slice = entry.writer - range.writers().first() < range.writers().count();
        if (range.has_writers() && !is_in_slice) continue;
        if (entry.blocks->is_damaged) return Blame(entry.blocks->holder, "damaged block");
        rows.push_back(entry.row);
      }
    }
    if (range.has_writers()) result_.set_sliced_rows(rows.size());
    return rows;
  }

  void Reduce() {
    for (const int side : {kLeft, kRight}) {
      const Rows rows = Read(task_.inputs(side));
      const bool is_repeated =
          task_.has_streamed_side() && std::cmp_not_equal(task_.streamed_side(), side);
      is_repeated ? Mark(rows) : Settle(side, rows, rows);
    }
  }

  void Remainder() {
    const int side = OtherSide(task_.streamed_side());
    const Rows marks = Read(task_.inputs(1));
    const std::set<Row> marked(marks.begin(), marks.end());
    const bool emits = join_.sides(side).alone() != v1::HashJoin::ALONE_NONE;
    Settle(side, emits ? Read(task_.inputs(0)) : Rows(), {marked.begin(), marked.end()});
  }

  // For rows that other tasks see too, and that the remainder stage settles.
  void Mark(Rows rows) {
    std::erase_if(rows, [](const Row& row) { return !row.has_match(); });
    Write(join_.marks(), rows);
  }

  void Settle(int side, const Rows& rows, const Rows& maybe_matched) {
    auto& counts = (*result_.mutable_counts()->mutable_join_sides())[CountsKey(0, side)];
    counts.set_matched(std::ranges::count_if(maybe_matched, &Row::has_match));
    if (join_.sides(side).alone() != v1::HashJoin::ALONE_NONE) Push(join_.then(), rows);
  }

  void Push(const v1::Pipeline& pipeline, Rows rows) {
    if (pipeline.has_shuffle()) return Write(pipeline.shuffle(), rows);
    if (pipeline.has_write()) return Output(rows);
    const int side = pipeline.join().side();
    for (Row& row : rows) row.side = side;
    if (!IsStreamed(task_.dataflow(), pipeline.join())) {
      return Write(join_.sides(side).shuffle(), rows);
    }
    Mark(Read(task_.broadcasts().at(0)));
    Settle(side, rows, rows);
  }

  void Write(uint32_t shuffle, const Rows& rows) {
    if (rows.empty() || result_.has_failure()) return;
    const v1::Shuffle& plan = task_.dataflow().shuffles(shuffle);
    JobData::Blocks& blocks = data.blocks[{task_.attempt(), shuffle}];
    blocks.holder = worker_id;
    blocks.partitions = plan.partitions();
    for (const Row& row : rows) {
      const bool is_hot = row.side == kLeft && row.Hash() / 3 % 100 < job_.hot_percent;
      // Dealt in turn, because so few rows would hash less evenly than the many they stand for.
      uint32_t partition =
          is_hot ? 0 : (row.file * kUsualFileRows + row.number) % plan.partitions();
      if (plan.partitioning() == v1::Shuffle::PARTITIONING_RANGE) {
        const auto& splitters = task_.splitters();
        partition = std::ranges::upper_bound(splitters, SortKey(row)) - splitters.begin();
        world.Note("sort in several ranges", partition != 0);
      }
      blocks.rows.emplace_back(partition, row);
    }
  }

  void Output(const Rows& rows) {
    if (rows.empty()) return;
    auto& [attempt, part] = data.parts[task_.part_path()];
    world.Require(attempt == 0 || attempt == task_.attempt(), "two attempts share a part");
    attempt = task_.attempt();
    part.insert(part.end(), rows.begin(), rows.end());
    if (sabotage == Sabotage::kWorkerSwapsRow) part.back() = part.front();
    result_.mutable_counts()->mutable_output()->set_rows(part.size());
    result_.mutable_counts()->mutable_output()->set_bytes(part.size() * job_.row_bytes);
  }

  v1::Failure& Fail(absl::StatusCode code, absl::string_view message) {
    v1::Failure& failure = *result_.mutable_failure() = {};
    failure.set_code(static_cast<uint32_t>(code));
    failure.set_message(std::string(message));
    return failure;
  }

  Rows Blame(const std::string& holder, absl::string_view cause) {
    world.Note(cause);
    if (!result_.has_failure()) Fail(absl::StatusCode::kUnavailable, cause).set_holder_id(holder);
    return {};
  }

  const Assignment& assignment_;
  const v1::Task& task_;
  const v1::HashJoin& join_;
  const ModelJob& job_;
  v1::TaskResult result_;
};

}  // namespace

v1::TaskResult RunModelTask(const Assignment& assignment, const TaskPlace& place) {
  return ModelTask(assignment, place).Run();
}

}  // namespace tenon::simulation
