#include "worker/task_runner.h"

#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/base/waiting.h"
#include "core/plan/failure.h"
#include "core/plan/footprint.h"
#include "core/storage/paths.h"
#include "worker/part_file.h"
#include "worker/sources.h"

namespace tenon {
namespace {

// The staging folder is the job's own, so a worker that sees it has the right mount.
absl::Status CheckStaging(Storage& storage, const v1::Task& task) {
  absl::Status seen = storage.Stat(ParentOf(task.part_path())).status();
  if (seen.ok()) return seen;
  return absl::UnavailableError(absl::StrCat(
      "the worker does not see the job's staging folder: ", seen.message(),
      "\n  Every worker needs the shared storage at the same path, inside its --root."));
}

}  // namespace

TaskRunner::TaskRunner(Options options)
    : options_(std::move(options)),
      pool_(options_.budget.pool_bytes),
      store_(pool_, options_.scratch_folder),
      tables_(options_.budget.tables_bytes) {}

v1::TaskResult TaskRunner::Run(const Assignment& assignment, JobBlocks& blocks,
                               const std::atomic<bool>& cancelled) {
  v1::TaskResult result;
  result.set_attempt(assignment.task.attempt());
  if (const absl::Status status = Run(assignment, blocks, cancelled, result); !status.ok()) {
    *result.mutable_failure() = ToFailure(status);
    return result;
  }
  result.mutable_counts()->set_spill_bytes(blocks.TakeSpilledBytes());
  Failpoint(result.counts().output().rows() != 0 ? "task.wrote" : "task.done", &cancelled);
  return result;
}

absl::Status TaskRunner::Run(const Assignment& assignment, JobBlocks& blocks,
                             const std::atomic<bool>& cancelled, v1::TaskResult& result) {
  const v1::Task& task = assignment.task;
  TaskContext context = {pool_, options_.budget, cancelled};

  std::optional<SharedOutput::Turn> turn;
  std::optional<PartFile> part;
  WritableFile* output = nullptr;
  if (FootprintOf(task.dataflow(), task.stage()).writes_output) {
    const v1::TextOutput& format = task.dataflow().output();
    if (format.target() == v1::TextOutput::TARGET_SHARED) {
      output = &turn.emplace(context, *options_.shared_output, task.turn());
    } else {
      TENON_RETURN_IF_ERROR(CheckStaging(*options_.storage, task));
      output = &part.emplace(*options_.storage, task.part_path(), format);
    }
  }

  bool has_large_rows = false;
  context.admit_large_rows = [&] {
    if (has_large_rows) return absl::OkStatus();
    // Or else the task whose turn it is could wait for this one, while this one waits for its turn.
    if (turn.has_value()) TENON_RETURN_IF_ERROR(turn->Wait());
    std::unique_lock lock(large_rows_mutex_);
    TENON_RETURN_IF_ERROR(WaitUnlessCancelled(large_rows_freed_, lock, cancelled,
                                              [&] { return !large_rows_taken_; }));
    large_rows_taken_ = has_large_rows = true;
    return absl::OkStatus();
  };
  const absl::Cleanup release_large_rows = [&] {
    const std::lock_guard lock(large_rows_mutex_);
    if (has_large_rows) large_rows_taken_ = false;
    large_rows_freed_.notify_all();
  };

  const TableMemory::Need need = NeedOf(task);
  if (turn.has_value() && need.own_bytes != 0 && !need.broadcast_bytes.empty()) {
    // Such tasks may not all fit at once, so the same rule holds for their tables.
    TENON_RETURN_IF_ERROR(turn->Wait());
  }
  TENON_ASSIGN_OR_RETURN(const auto lease, tables_.Acquire(need, cancelled));
  Attempt attempt = {.context = context,
                     .assignment = assignment,
                     .storage = *options_.storage,
                     .blocks = blocks,
                     .places = {options_.worker_id, blocks, options_.fetcher},
                     .tables = *lease,
                     .output = output,
                     .turn = turn.has_value() ? &*turn : nullptr,
                     .result = result};
  TENON_RETURN_IF_ERROR(RunStage(attempt));
  attempt.counts().mutable_join_sides()->insert(attempt.side_counts.begin(),
                                                attempt.side_counts.end());
  return output != nullptr ? output->Close() : absl::OkStatus();
}

void TaskRunner::ReleaseJob(const std::string& job_id) {
  tables_.ReleaseJob(job_id);
  store_.Release(job_id);
}

TableMemory::Need TaskRunner::NeedOf(const v1::Task& task) const {
  TableMemory::Need need = {.job_id = task.job_id()};
  const v1::Stage& stage = task.dataflow().stages(task.stage());
  if (stage.has_reduce() || stage.read().mode() == v1::ShuffleRead::MODE_SORT) {
    need.own_bytes = options_.budget.task_bytes;
  }
  for (const auto& [join, range] : task.broadcasts()) {
    for (const v1::Size& size : range.sizes()) {
      need.broadcast_bytes[join] += HashTable::BytesFor({size.rows(), size.bytes()});
    }
  }
  return need;
}

}  // namespace tenon
