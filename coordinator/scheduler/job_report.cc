#include "coordinator/scheduler/job_report.h"

#include <algorithm>
#include <map>

#include "coordinator/planner/explain.h"
#include "core/base/text.h"
#include "core/join/sides.h"

namespace tenon {
namespace {

// A key is hot if it has one in kHotShare of a side's rows, and enough of them to matter.
constexpr uint64_t kHotShare = 10;
constexpr uint64_t kMinHotRows = 10000;
constexpr int kMaxHotKeys = 3;

template <typename Map>
auto ValueOrEmpty(const Map& map, uint32_t key) {
  return map.contains(key) ? map.at(key) : typename Map::mapped_type();
}

void AddHotKeys(const v1::Counts::JoinSide& counts, v1::Report::Side& side) {
  std::vector<std::pair<uint64_t, std::string>> keys;
  for (const auto& [key, rows] : counts.frequent_keys()) {
    if (rows >= kMinHotRows && rows * kHotShare >= side.rows()) keys.emplace_back(rows, key);
  }
  std::ranges::sort(keys, std::greater());
  for (const auto& [rows, key] : keys) {
    if (side.hot_keys_size() == kMaxHotKeys) break;
    v1::Report::FrequentKey& hot = *side.add_hot_keys();
    hot.set_key(key);
    hot.set_rows(rows);
  }
}

v1::Report::Side SideOf(const JobRun& run, int index) {
  const uint32_t table_index = run.plan().dataflow().joins(0).sides(index).table();
  const v1::Table& table = run.plan().tables(table_index);
  v1::Report::Side side;
  side.set_name(Printable(table.name()));
  side.set_dialect(DescribeDialect(table));
  *side.mutable_notes() = table.notes();

  // A self-join may scan its table once for each side.
  const uint64_t scans =
      std::ranges::count_if(run.plan().dataflow().stages(), [&](const v1::Stage& stage) {
        return stage.has_scan() && stage.scan().table() == table_index;
      });
  const v1::Counts::Table read = ValueOrEmpty(run.counts().tables(), table_index);
  side.set_rows(read.rows() / scans);
  side.set_bad_rows(read.bad_rows() / scans);
  side.set_blank_rows(read.blank_rows() / scans);

  const v1::Counts::JoinSide joined = ValueOrEmpty(run.counts().join_sides(), CountsKey(0, index));
  side.set_filtered(joined.filtered());
  side.set_null_keys(joined.null_keys());
  side.set_matched(joined.matched());
  side.set_unmatched(side.rows() - side.matched() - side.filtered());
  AddHotKeys(joined, side);
  return side;
}

void AddTasks(const JobRun& run, v1::Report& report) {
  std::map<std::string, v1::Report::Worker> workers;
  for (uint32_t index = 0; index < run.stages().size(); ++index) {
    const std::vector<JobRun::Task>& tasks = run.stages()[index].tasks;
    report.set_tasks(report.tasks() + tasks.size());
    const v1::Stage& stage = run.graph().dataflow().stages(index);
    if (stage.has_remainder() && !BroadcastSide(run.graph().dataflow().joins(stage.remainder()))) {
      report.set_sliced_partitions(report.sliced_partitions() + tasks.size());
    }
    for (const JobRun::Task& task : tasks) {
      v1::Report::Worker& worker = workers[task.worker->address()];
      worker.set_tasks(worker.tasks() + 1);
      worker.set_reduced_bytes(worker.reduced_bytes() + task.reduced_bytes);
    }
  }
  for (auto& [address, worker] : workers) {
    // The one worker of an embedded job has no address.
    if (address.empty()) continue;
    worker.set_address(address);
    *report.add_workers() = std::move(worker);
  }
}

// A guess at the stage's share of the work, in bytes of input.
double WeightOf(const JobRun& run, const v1::Stage& stage) {
  double total = 1;
  for (const v1::Split& split : run.plan().splits()) {
    if (split.end() == UINT64_MAX || (stage.has_scan() && split.table() != stage.scan().table()))
      continue;
    total += static_cast<double>(split.end() - split.begin());
  }
  const bool is_idle =
      stage.has_remainder() ||
      (stage.has_reduce() && BroadcastSide(run.graph().dataflow().joins(stage.reduce())));
  return is_idle ? 0 : total;
}

}  // namespace

v1::Report ReportOf(const JobRun& run) {
  const v1::HashJoin& join = run.graph().dataflow().joins(0);
  const bool is_broadcast = BroadcastSide(join).has_value();
  v1::Report report;
  report.set_strategy(is_broadcast ? "broadcast" : "shuffle");
  report.set_broadcast_abandoned(!is_broadcast && BroadcastSide(run.plan().dataflow().joins(0)));
  *report.mutable_left() = SideOf(run, kLeft);
  *report.mutable_right() = SideOf(run, kRight);

  const uint64_t bytes = run.ledger(join.sides(kLeft).shuffle()).total().bytes +
                         run.ledger(join.sides(kRight).shuffle()).total().bytes;
  is_broadcast ? report.set_broadcast_bytes(bytes) : report.set_shuffle_bytes(bytes);

  const v1::Counts& counts = run.counts();
  report.set_output_rows(counts.output().rows());
  report.set_output_bytes(counts.output().bytes());
  report.set_spill_bytes(counts.spill_bytes());
  report.set_resplits(counts.resplits());
  report.set_piecewise_joins(counts.piecewise_joins());
  report.set_sort_runs(counts.sort_runs());
  report.set_task_retries(run.lost_reruns());
  report.set_split_reruns(run.split_reruns());
  AddTasks(run, report);
  return report;
}

void DescribeProgress(const JobRun& run, v1::JobStatus& status) {
  status.clear_stages();
  double all_work = 0;
  double work_done = 0;
  for (uint32_t index = 0; index < run.stages().size(); ++index) {
    const JobRun::Stage& stage = run.stages()[index];
    const v1::Stage& source = run.graph().dataflow().stages(index);
    const size_t done = stage.tasks.size() - (run.is_done() ? 0 : stage.unfinished);
    const double weight = WeightOf(run, source);
    all_work += weight;
    if (stage.is_cut)
      work_done += stage.tasks.empty() ? weight : weight * done / stage.tasks.size();
    if (stage.tasks.empty() && (stage.is_cut || weight == 0)) continue;

    v1::JobStatus::Stage& shown = *status.add_stages();
    shown.set_name(source.name());
    shown.set_tasks(stage.tasks.size());
    shown.set_done(done);
    shown.set_running(stage.unfinished - stage.pending.size() - stage.unproven.size());
  }
  status.set_progress(work_done / all_work);
}

}  // namespace tenon
