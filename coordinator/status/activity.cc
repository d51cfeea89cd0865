#include "coordinator/status/activity.h"

#include "absl/strings/str_cat.h"
#include "core/base/log.h"
#include "core/base/text.h"

namespace tenon {
namespace {

using Attempt = v1::JobDetail::Attempt;

constexpr size_t kMaxAttemptsPerJob = 2000;
constexpr size_t kMaxEndedJobs = 20;
constexpr size_t kMaxErrorBytes = 400;

}  // namespace

Activity::TaskMarks& Activity::Job::MarksOf(TaskId task) {
  std::vector<TaskMarks>& stage = tasks[task.stage];
  if (stage.size() <= task.index) stage.resize(task.index + 1);
  return stage[task.index];
}

void Activity::Started(const StartAttempt& start, const std::string& worker_address) {
  const v1::Task& task = start.assignment.task;
  Job& job = jobs_[task.job_id()];
  for (const v1::HashJoin::Side& side : task.dataflow().joins(0).sides())
    job.join_shuffles.insert(side.shuffle());
  if (job.attempts.size() == kMaxAttemptsPerJob) job.attempts.erase(job.attempts.begin());

  Attempt& attempt = job.attempts[task.attempt()];
  attempt.set_stage(task.dataflow().stages(task.stage()).name());
  attempt.set_task(start.task.index + 1);
  attempt.set_worker(worker_address);
  attempt.set_start_seconds(job.seconds());
  TaskMarks& marks = job.MarksOf(start.task);
  if (std::exchange(marks.has_started, true)) {
    attempt.set_reason(marks.running != 0 ? Attempt::REASON_BACKUP : Attempt::REASON_RETRY);
  }
  ++marks.running;
  running_[task.attempt()] = {
      task.job_id(), start.worker_id, start.task,
      absl::StrCat("job ", task.job_id(), " task ", Quoted(attempt.stage()), " ", attempt.task(),
                   " attempt ", task.attempt(), " on ", worker_address)};
}

void Activity::Reported(const v1::TaskResult& result) {
  End(result.attempt(), result.has_failure() ? Attempt::OUTCOME_FAILED : Attempt::OUTCOME_DONE,
      result.failure().message());
}

void Activity::Cancelled(uint64_t attempt) { End(attempt, Attempt::OUTCOME_CANCELLED, ""); }

void Activity::WorkerLost(const std::string& worker_id) {
  EndAll(&Running::worker_id, worker_id, Attempt::OUTCOME_LOST, "its worker is gone");
}

void Activity::Accepted(const RecordCompletion& record) {
  Job& job = jobs_[record.job_id];
  if (std::exchange(job.MarksOf(record.completion.task).is_summed, true)) return;
  const v1::TaskResult& result = record.completion.result;
  totals_.output_rows += result.counts().output().rows();
  totals_.spill_bytes += result.counts().spill_bytes();
  for (const v1::ShuffleOutput& output : result.shuffles()) {
    if (!job.join_shuffles.contains(output.shuffle())) continue;
    job.partition_bytes.resize(output.bytes_size());
    for (int partition = 0; partition < output.bytes_size(); ++partition) {
      job.partition_bytes[partition] += output.bytes(partition);
      totals_.shuffle_bytes += output.bytes(partition);
    }
  }
}

void Activity::JobEnded(const std::string& job_id) {
  EndAll(&Running::job_id, job_id, Attempt::OUTCOME_CANCELLED, "");
  jobs_[job_id].tasks.clear();
  ended_jobs_.push_back(job_id);
  if (ended_jobs_.size() <= kMaxEndedJobs) return;
  jobs_.erase(ended_jobs_.front());
  ended_jobs_.pop_front();
}

void Activity::Describe(const std::string& job_id, v1::JobDetail& detail) const {
  const auto found = jobs_.find(job_id);
  if (found == jobs_.end()) return;
  const Job& job = found->second;
  for (const auto& [id, attempt] : job.attempts) {
    Attempt& shown = *detail.add_attempts() = attempt;
    if (shown.outcome() == Attempt::OUTCOME_RUNNING) shown.set_end_seconds(job.seconds());
  }
  detail.mutable_partition_bytes()->Assign(job.partition_bytes.begin(), job.partition_bytes.end());
}

void Activity::End(uint64_t attempt, Outcome outcome, const std::string& error) {
  const auto running = running_.extract(attempt);
  if (running.empty()) return;
  ++totals_.attempts[outcome];
  if (!error.empty()) LogWarning(running.mapped().name, ": ", error);
  Job& job = jobs_.at(running.mapped().job_id);
  --job.MarksOf(running.mapped().task).running;
  const auto kept = job.attempts.find(attempt);
  if (kept == job.attempts.end()) return;
  kept->second.set_end_seconds(job.seconds());
  kept->second.set_outcome(outcome);
  kept->second.set_error(Excerpt(error.substr(0, error.find('\n')), kMaxErrorBytes));
}

void Activity::EndAll(std::string Running::* member, const std::string& value, Outcome outcome,
                      const std::string& error) {
  for (auto next = running_.begin(); next != running_.end();) {
    const auto& [attempt, running] = *next++;
    if (running.*member == value) End(attempt, outcome, error);
  }
}

}  // namespace tenon
