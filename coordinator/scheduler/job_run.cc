#include "coordinator/scheduler/job_run.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "coordinator/scheduler/counts.h"
#include "core/base/text.h"

namespace tenon {
namespace {

bool ContinuesFile(const v1::Plan& plan, uint32_t split) {
  if (split == 0) return false;
  const v1::Split& previous = plan.splits(split - 1);
  return previous.table() == plan.splits(split).table() &&
         previous.file() == plan.splits(split).file();
}

}  // namespace

JobRun::JobRun(std::shared_ptr<const v1::Plan> plan)
    : plan_(std::move(plan)),
      graph_(*plan_),
      stages_(graph_.stages()),
      ledgers_(graph_.dataflow().shuffles_size()),
      manifest_versions_(ledgers_.size()) {
  Advance();
}

std::optional<TaskId> JobRun::NextTask() const {
  for (uint32_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    if (!stage.pending.empty() && HasInputs(index)) return TaskId{index, *stage.pending.begin()};
  }
  return std::nullopt;
}

bool JobRun::HasInputs(uint32_t stage) const {
  return graph_.AllFeeders(stage, [&](uint32_t feeder) { return stages_[feeder].unfinished == 0; });
}

bool JobRun::is_done() const {
  return failure_.ok() && std::ranges::all_of(stages_, [](const Stage& stage) {
           return stage.is_cut && stage.uncounted == 0;
         });
}

void JobRun::Start(TaskId id) {
  stages_[id.stage].pending.erase(id.index);
  TaskAt(id).phase = Task::Phase::kRunning;
}

void JobRun::Requeue(TaskId id) {
  stages_[id.stage].pending.insert(id.index);
  TaskAt(id).phase = Task::Phase::kPending;
}

std::vector<Completion> JobRun::Complete(Completion completion) {
  if (!IsWellFormed(completion)) {
    failure_ = absl::InternalError("a worker sent a result that does not fit the plan");
    return {};
  }
  TaskId id = completion.task;
  Stage& stage = stages_[id.stage];
  const bool is_scan = graph_.dataflow().stages(id.stage).has_scan();
  TaskAt(id).phase = Task::Phase::kUnproven;
  stage.unproven.emplace(id.index, std::move(completion));

  std::vector<Completion> accepted;
  for (; stage.unproven.contains(id.index) && failure_.ok(); ++id.index) {
    const Task& task = TaskAt(id);
    const v1::TaskResult& waiting = stage.unproven[id.index].result;
    const bool is_guess =
        is_scan && waiting.has_first_row_offset() && ContinuesFile(*plan_, task.cut.first);
    if (is_guess && !task.start_offset.has_value()) break;
    Completion next = std::move(stage.unproven.extract(id.index).mapped());
    if (is_guess && next.result.first_row_offset() != *task.start_offset) {
      ++split_reruns_;
      Requeue(id);
      break;
    }
    if (next.result.has_failure()) {
      failure_ = Locate(next.result.failure());
    } else {
      Accept(next);
      accepted.push_back(std::move(next));
    }
  }
  Advance();
  return accepted;
}

absl::Status JobRun::Restore(const Completion& completion) {
  const TaskId id = completion.task;
  if (id.stage >= stages_.size() || id.index >= stages_[id.stage].tasks.size() ||
      !IsWellFormed(completion)) {
    return absl::DataLossError("the journal has a result that does not fit its job's plan");
  }
  if (TaskAt(id).phase == Task::Phase::kDone) ++stages_[id.stage].unfinished;
  Start(id);
  Accept(completion);
  Advance();
  return absl::OkStatus();
}

void JobRun::LoseBlocks(const std::string& worker_id) {
  for (Stage& stage : stages_) {
    lost_reruns_ += std::erase_if(stage.unproven, [&](const auto& entry) {
      const Completion& waiting = entry.second;
      const bool is_lost =
          waiting.result.shuffles_size() != 0 && waiting.worker->worker_id() == worker_id;
      if (is_lost) Requeue(waiting.task);
      return is_lost;
    });
    for (uint32_t number = 0; number < stage.tasks.size(); ++number) {
      Task& task = stage.tasks[number];
      if (task.phase != Task::Phase::kDone || task.shuffles.empty()) continue;
      if (task.worker->worker_id() != worker_id) continue;
      task.phase = Task::Phase::kLost;
      stage.lost.push_back(number);
    }
  }
  ReviewLostTasks();
}

bool JobRun::IsWellFormed(const Completion& completion) const {
  const std::vector<uint32_t>& writes = graph_.footprint(completion.task.stage).writes;
  const auto fits = [&](const v1::ShuffleOutput& output) {
    return std::ranges::find(writes, output.shuffle()) != writes.end() &&
           output.rows_size() == output.bytes_size() &&
           std::cmp_equal(output.rows_size(),
                          graph_.dataflow().shuffles(output.shuffle()).partitions());
  };
  return std::ranges::all_of(completion.result.shuffles(), fits) &&
         (!completion.result.failure().has_split() ||
          std::cmp_less(completion.result.failure().split(), plan_->splits_size()));
}

void JobRun::Accept(const Completion& completion) {
  const v1::TaskResult& result = completion.result;
  Task& task = TaskAt(completion.task);
  task.phase = Task::Phase::kDone;
  task.attempt = result.attempt();
  task.worker = completion.worker;
  task.output = {result.counts().output().rows(), result.counts().output().bytes()};
  task.reduced_bytes = result.counts().reduced_bytes();
  task.shuffles.clear();
  for (const v1::ShuffleOutput& output : result.shuffles()) {
    task.shuffles.push_back(WriterSummary::Of(output));
    ++manifest_versions_[output.shuffle()];
  }
  --stages_[completion.task.stage].unfinished;
  if (!std::exchange(task.is_counted, true)) Count(completion);
}

void JobRun::Count(const Completion& completion) {
  const v1::TaskResult& result = completion.result;
  const TaskId id = completion.task;
  Stage& stage = stages_[id.stage];
  for (const v1::ShuffleOutput& output : result.shuffles()) ledgers_[output.shuffle()].Add(output);
  AddCounts(result.counts(), counts_);

  if (graph_.dataflow().stages(id.stage).has_scan() && id.index + 1 < stage.tasks.size()) {
    Task& next = stage.tasks[id.index + 1];
    if (ContinuesFile(*plan_, next.cut.first)) {
      next.start_offset = result.end_offset();
      next.lines_before = TaskAt(id).lines_before + result.lines();
    }
  }
  stage.unread_rows -= static_cast<int64_t>(result.sliced_rows());
  if (--stage.uncounted == 0 && stage.unread_rows != 0) {
    failure_ = absl::DataLossError("the rows that were shuffled and those that were read differ");
  }
}

absl::Status JobRun::Locate(const v1::Failure& failure) const {
  const auto code = failure.code() == 0 ? absl::StatusCode::kUnknown
                                        : static_cast<absl::StatusCode>(failure.code());
  if (!failure.has_split()) return {code, failure.message()};
  const v1::Split& split = plan_->splits(failure.split());
  const v1::InputFile& file = plan_->tables(split.table()).files(split.file());
  // A self-join may scan a split twice, and only the scan that has come this far knows its lines.
  uint64_t lines_before = 0;
  for (uint32_t index = 0; index < stages_.size(); ++index) {
    if (!graph_.dataflow().stages(index).has_scan()) continue;
    for (const Task& task : stages_[index].tasks) {
      if (task.cut.first == failure.split())
        lines_before = std::max(lines_before, task.lines_before);
    }
  }
  const uint64_t line = file.lines_before_data() + lines_before + failure.line() + 1;
  return {code, absl::StrCat(Printable(file.name()), ":", line, ": ", failure.message())};
}

void JobRun::Advance() {
  const auto is_measured = [&](uint32_t index) {
    return stages_[index].is_cut && stages_[index].uncounted == 0;
  };
  for (bool has_cut = true; has_cut && failure_.ok();) {
    has_cut = false;
    for (uint32_t index = 0; index < stages_.size() && !has_cut; ++index) {
      if (stages_[index].is_cut) continue;
      graph_.DecideBroadcasts(ledgers_, is_measured);
      has_cut = graph_.AllFeeders(index, is_measured);
      if (has_cut) Cut(index);
    }
  }
  ReviewLostTasks();
}

void JobRun::Cut(uint32_t index) {
  const v1::Dataflow& dataflow = graph_.dataflow();
  const v1::Stage& source = dataflow.stages(index);
  const auto writers_of = [&](uint32_t shuffle) {
    std::vector<const WriterSummary*> writers;
    for (const uint32_t writer : graph_.writers_of(shuffle)) {
      for (const Task& task : stages_[writer].tasks) {
        const auto* found = std::ranges::find(task.shuffles, shuffle, &WriterSummary::shuffle);
        writers.push_back(found == task.shuffles.end() ? nullptr : found);
      }
    }
    return writers;
  };
  const auto reduce_tasks_of = [&](uint32_t join) {
    std::vector<TaskCut> cuts;
    for (const uint32_t writer : graph_.writers_of(dataflow.joins(join).marks())) {
      for (const Task& task : stages_[writer].tasks) cuts.push_back(task.cut);
    }
    return cuts;
  };

  Stage& stage = stages_[index];
  for (const TaskCut& cut :
       CutStage(*plan_, dataflow, index, {ledgers_, writers_of, reduce_tasks_of})) {
    if (cut.writers != 0 && (stage.tasks.empty() || stage.tasks.back().cut.first != cut.first)) {
      const uint32_t shuffle =
          source.has_read() ? source.read().shuffle()
                            : dataflow.joins(source.reduce()).sides(*cut.streamed_side).shuffle();
      stage.unread_rows += static_cast<int64_t>(ledgers_[shuffle].partition(cut.first).rows);
    }
    stage.pending.insert(stage.pending.end(), stage.tasks.size());
    stage.tasks.push_back({.cut = cut});
  }
  stage.is_cut = true;
  stage.unfinished = stage.uncounted = stage.tasks.size();
  if (graph_.footprint(index).writes_output) {
    stage.first_turn = std::exchange(next_turn_, next_turn_ + stage.tasks.size());
  }
  for (const uint32_t shuffle : graph_.footprint(index).writes) {
    if (dataflow.shuffles(shuffle).partitioning() != v1::Shuffle::PARTITIONING_RANGE) continue;
    const ShuffleLedger& sampled = ledgers_[source.read().shuffle()];
    stage.splitters = sampled.Splitters(CountSortRanges(*plan_, sampled.total()));
    graph_.SetPartitions(shuffle, stage.splitters.size() + 1);
  }
}

void JobRun::ReviewLostTasks() {
  // From the last stage back, since a recalled task needs its own inputs again.
  std::vector<bool> is_needed(stages_.size(), false);
  for (uint32_t index = stages_.size(); index-- > 0;) {
    Stage& stage = stages_[index];
    if (is_needed[index]) {
      for (const uint32_t number : stage.lost) Requeue({index, number});
      stage.unfinished += stage.lost.size();
      lost_reruns_ += stage.lost.size();
      stage.lost.clear();
    } else if (stage.uncounted == 0) {
      for (const uint32_t number : stage.pending) {
        stage.tasks[number].phase = Task::Phase::kLost;
        stage.lost.push_back(number);
      }
      stage.unfinished -= stage.pending.size();
      lost_reruns_ -= stage.pending.size();
      stage.pending.clear();
    }
    if (stage.is_cut && stage.unfinished == 0) continue;
    for (const uint32_t shuffle : graph_.footprint(index).reads) {
      for (const uint32_t writer : graph_.writers_of(shuffle)) is_needed[writer] = true;
    }
  }
}

}  // namespace tenon
