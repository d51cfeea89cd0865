#include "coordinator/scheduler/scheduler.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "coordinator/scheduler/fault_history.h"
#include "coordinator/scheduler/job_report.h"
#include "coordinator/scheduler/task_builder.h"

namespace tenon {
namespace {

using Standing = FaultHistory::Standing;

constexpr int kStragglerFactor = 3;
// For how many leases a job keeps away from a worker that has failed it.
constexpr int kSuspicionLeases = 3;

}  // namespace

struct Scheduler::Job {
  struct Pace {
    absl::Duration total;
    int64_t attempts = 0;
    // An attempt that started by then is a straggler, as of the last tick.
    absl::Time late_start;
  };

  Job(JobRequest request, const SchedulerOptions& options)
      : id(request.id),
        run(std::move(request.plan)),
        builder(request.id, request.staging_folder, run),
        faults(options.max_attempts, kSuspicionLeases * options.lease),
        paces(run.stages().size()) {}

  void LoseBlocks(const std::string& holder) {
    if (holders.erase(holder) == 0) return;
    faults.NoteBlocksLost(holder, last_attempt);
    run.LoseBlocks(holder);
  }

  const std::string id;
  JobRun run;
  TaskBuilder builder;
  FaultHistory faults;
  // Set when the scheduler, and not the data, ends the job.
  absl::Status failure;

  // The attempts of each running task: one, or two with a backup.
  std::map<TaskId, absl::InlinedVector<uint64_t, 2>> running;
  std::set<TaskId> stragglers;
  std::vector<Pace> paces;

  // Workers that may hold its blocks.
  std::set<std::string> holders;
  absl::Time last_had_workers;
  uint64_t last_attempt = 0;
  uint64_t retries = 0;
  uint64_t backups = 0;
};

Scheduler::Scheduler(const SchedulerOptions& options)
    : options_(options), next_attempt_(options.first_attempt) {}

Scheduler::~Scheduler() = default;

Actions Scheduler::Submit(JobRequest request, absl::Time now) {
  if (HasJob(request.id)) return {};
  const std::vector<Completion> completions = std::move(request.completions);
  Job& job = *jobs_.emplace_back(std::make_unique<Job>(std::move(request), options_));
  job.last_had_workers = now;
  for (const Completion& completion : completions) {
    job.failure.Update(job.run.Restore(completion));
    // It has one lease in which to come back, before its blocks are taken for lost.
    const v1::Manifest::Holder& holder = *completion.worker;
    if (workers_.Find(holder.worker_id()) == nullptr) {
      workers_.Join({.id = holder.worker_id(), .address = holder.address()}, now);
    }
    job.holders.insert(holder.worker_id());
  }
  return Settle(now);
}

Actions Scheduler::Cancel(const std::string& job_id, absl::Time now) {
  if (Job* job = FindJob(job_id)) job->failure = absl::CancelledError("the job was cancelled");
  return Settle(now);
}

Actions Scheduler::WorkerJoined(const WorkerInfo& worker, absl::Time now) {
  workers_.Join(worker, now);
  return Settle(now);
}

Actions Scheduler::WorkerLost(const std::string& worker_id, absl::Time now) {
  Lose(worker_id);
  return Settle(now);
}

void Scheduler::WorkerHeard(const std::string& worker_id, absl::Time now) {
  workers_.Update(worker_id, [&](WorkerRoster::Worker& worker) { worker.last_heard = now; });
}

void Scheduler::WorkerDraining(const std::string& worker_id) {
  workers_.Update(worker_id, [](WorkerRoster::Worker& worker) { worker.is_draining = true; });
}

Actions Scheduler::AttemptEnded(const std::string& worker_id, v1::TaskResult result,
                                absl::Time now) {
  const auto found = attempts_.find(result.attempt());
  if (found == attempts_.end() || found->second.worker_id != worker_id) return {};
  const Attempt attempt = Remove(result.attempt());
  if (attempt.job == nullptr) return Settle(now);

  const auto code = static_cast<absl::StatusCode>(result.failure().code());
  if (code != absl::StatusCode::kUnavailable || options_.max_attempts == 1) {
    Complete(attempt, std::move(result), now);
  } else if (!result.failure().holder_id().empty()) {
    HandleFetchFailure(attempt, result, now);
  } else {
    attempt.job->faults.Suspect(worker_id, Standing::kFailing, now);
    // A backup that fails takes nothing from the attempt that it was meant to help.
    const auto others = attempt.job->running.find(attempt.task);
    const bool was_backup =
        others != attempt.job->running.end() && others->second[0] < result.attempt();
    Retry(attempt, result.failure().message(), /*counts_against_task=*/!was_backup);
  }
  return Settle(now);
}

Actions Scheduler::Tick(absl::Time now) {
  DropWorkers(now);
  FindStragglers(now);
  for (const auto& job : jobs_) {
    job->faults.Forgive(now);
    if (workers_.active() != 0 || !job->running.empty()) job->last_had_workers = now;
    if (now - job->last_had_workers < options_.worker_wait) continue;
    const std::string& last_fault = job->faults.last_fault();
    job->failure = absl::UnavailableError(
        absl::StrCat("there has been no worker for ", absl::FormatDuration(options_.worker_wait),
                     last_fault.empty() ? "" : "\n  The last fault was in ", last_fault,
                     "\n  Start one with tenon worker, and submit the job again."));
  }
  return Settle(now);
}

bool Scheduler::HasJob(const std::string& job_id) const { return FindJob(job_id) != nullptr; }

void Scheduler::Describe(const std::string& job_id, v1::JobStatus& status) const {
  if (const Job* job = FindJob(job_id)) DescribeProgress(job->run, status);
}

Scheduler::Job* Scheduler::FindJob(const std::string& job_id) const {
  const auto found = std::ranges::find(jobs_, job_id, &Job::id);
  return found == jobs_.end() ? nullptr : found->get();
}

Actions Scheduler::Settle(absl::Time now) {
  std::erase_if(jobs_, [&](const std::unique_ptr<Job>& job) {
    job->failure.Update(job->run.failure());
    const bool is_over = !job->failure.ok() || job->run.is_done();
    if (is_over) End(*job);
    return is_over;
  });

  // Each free slot goes to the job with the fewest, so a small job never waits for a large one.
  std::vector<Job*> hungry;
  hungry.reserve(jobs_.size());
  for (const auto& job : jobs_) hungry.push_back(job.get());
  while (!hungry.empty() && workers_.has_free_slot()) {
    const auto job = std::ranges::min_element(hungry, {}, [](const Job* job) {
      return std::pair(job->running.size(), job->last_attempt);
    });
    if (!StartOne(**job, now)) hungry.erase(job);
  }
  return std::exchange(actions_, {});
}

void Scheduler::End(Job& job) {
  for (const auto& [task, attempts] : job.running) {
    for (const uint64_t id : attempts) attempts_.at(id).job = nullptr;
  }
  EndJob end = {.job_id = job.id, .status = job.failure};
  DescribeProgress(job.run, end.last_seen);
  for (v1::JobStatus::Stage& stage : *end.last_seen.mutable_stages()) stage.clear_running();
  if (job.failure.ok()) {
    end.parts = job.builder.Parts();
    v1::Report& report = *end.last_seen.mutable_report() = ReportOf(job.run);
    report.set_task_retries(report.task_retries() + job.retries);
    report.set_backup_attempts(job.backups);
  }
  actions_.emplace_back(std::move(end));
}

bool Scheduler::StartOne(Job& job, absl::Time now) {
  for (const TaskId task : job.stragglers) {
    if (!job.run.HasInputs(task.stage)) continue;
    const WorkerRoster::Worker* worker = PickWorker(job, task);
    if (worker == nullptr) continue;
    job.stragglers.erase(task);
    ++job.backups;
    Start(job, task, *worker, now);
    return true;
  }
  const std::optional<TaskId> task = job.run.NextTask();
  const WorkerRoster::Worker* worker = task.has_value() ? PickWorker(job, *task) : nullptr;
  if (worker == nullptr) return false;
  job.run.Start(*task);
  Start(job, *task, *worker, now);
  return true;
}

const WorkerRoster::Worker* Scheduler::PickWorker(const Job& job, TaskId task) const {
  const auto running = job.running.find(task);
  const bool is_backup = running != job.running.end();
  const uint64_t table_bytes = job.run.graph().BytesHeldBy(task.stage);
  // Whether it is too small, how it has served this job, and whether it runs this task already.
  using Drawbacks = std::tuple<bool, Standing, bool>;
  const auto drawbacks_of = [&](const WorkerRoster::Worker& worker) {
    return Drawbacks(worker.info.broadcast_bytes < table_bytes,
                     job.faults.StandingOf(worker.info.id),
                     is_backup && worker.attempts.contains(running->second[0]));
  };
  // A task waits for one of the best workers that there are, however poor those may be.
  Drawbacks least = {true, Standing::kFailing, true};
  for (const auto& [id, worker] : workers_.all()) {
    if (worker.takes_tasks()) least = std::min(least, drawbacks_of(worker));
    if (least == Drawbacks()) break;
  }
  if (is_backup && std::get<Standing>(least) != Standing::kGood) return nullptr;
  return workers_.Pick(
      [&](const WorkerRoster::Worker& worker) { return drawbacks_of(worker) == least; });
}

void Scheduler::Start(Job& job, TaskId task, const WorkerRoster::Worker& worker, absl::Time now) {
  const uint64_t id = job.last_attempt = next_attempt_++;
  attempts_[id] = {&job, task, worker.info.id, now};
  job.running[task].push_back(id);
  actions_.emplace_back(StartAttempt{worker.info.id, job.builder.Build(task, id), task});
  workers_.Update(worker.info.id, [&](WorkerRoster::Worker& chosen) {
    chosen.attempts.insert(id);
    chosen.last_attempt = id;
  });
}

Scheduler::Attempt Scheduler::Remove(uint64_t id) {
  Attempt attempt = std::move(attempts_.extract(id).mapped());
  workers_.Update(attempt.worker_id,
                  [&](WorkerRoster::Worker& worker) { worker.attempts.erase(id); });
  if (attempt.job == nullptr) return attempt;
  attempt.job->stragglers.erase(attempt.task);
  auto& siblings = attempt.job->running.at(attempt.task);
  siblings.erase(std::ranges::find(siblings, id));
  if (siblings.empty()) attempt.job->running.erase(attempt.task);
  return attempt;
}

void Scheduler::Complete(const Attempt& attempt, v1::TaskResult result, absl::Time now) {
  Job& job = *attempt.job;
  if (const auto losers = job.running.extract(attempt.task)) {
    for (const uint64_t id : losers.mapped()) {
      attempts_.at(id).job = nullptr;
      actions_.emplace_back(CancelAttempt{attempts_.at(id).worker_id, id});
    }
  }
  job.paces[attempt.task.stage].total += now - attempt.start;
  ++job.paces[attempt.task.stage].attempts;
  if (result.shuffles_size() != 0) job.holders.insert(attempt.worker_id);
  for (Completion& accepted :
       job.run.Complete({attempt.task, workers_.Find(attempt.worker_id)->ref, std::move(result)})) {
    actions_.emplace_back(RecordCompletion{job.id, std::move(accepted)});
  }
}

void Scheduler::Retry(const Attempt& attempt, const std::string& cause, bool counts_against_task) {
  Job& job = *attempt.job;
  job.faults.set_last_fault(absl::StrCat(job.builder.Describe(attempt.task), ", on ",
                                         workers_.Find(attempt.worker_id)->info.address, ": ",
                                         cause));
  if (counts_against_task) job.failure.Update(job.faults.CountFailure(attempt.task));
  if (job.running.contains(attempt.task)) return;
  ++job.retries;
  job.run.Requeue(attempt.task);
}

void Scheduler::HandleFetchFailure(const Attempt& attempt, const v1::TaskResult& result,
                                   absl::Time now) {
  Job& job = *attempt.job;
  const std::string& holder = result.failure().holder_id();
  Retry(attempt, result.failure().message(), /*counts_against_task=*/false);
  if (job.faults.IsOldNews(holder, result.attempt())) return;
  job.LoseBlocks(holder);
  job.failure.Update(job.faults.CountFailedFetch(attempt.worker_id, holder, now));
}

void Scheduler::Lose(const std::string& worker_id) {
  const WorkerRoster::Worker* worker = workers_.Find(worker_id);
  if (worker == nullptr) return;
  // A task and its backup may both be here, and one loss counts once.
  std::set<std::pair<const Job*, TaskId>> counted;
  while (!worker->attempts.empty()) {
    const Attempt attempt = Remove(*worker->attempts.begin());
    if (attempt.job == nullptr) continue;
    Retry(attempt, "the worker was lost", counted.emplace(attempt.job, attempt.task).second);
  }
  for (const auto& job : jobs_) job->LoseBlocks(worker_id);
  workers_.Remove(worker_id);
}

void Scheduler::DropWorkers(absl::Time now) {
  std::vector<DropWorker> dropped;
  for (const auto& entry : workers_.all()) {
    const WorkerRoster::Worker& worker = entry.second;
    const bool has_drained = worker.is_draining && worker.attempts.empty() &&
                             std::ranges::none_of(jobs_, [&](const std::unique_ptr<Job>& job) {
                               return job->holders.contains(entry.first);
                             });
    if (has_drained || now - worker.last_heard >= options_.lease) {
      dropped.push_back({entry.first, has_drained});
    }
  }
  for (DropWorker& drop : dropped) {
    Lose(drop.worker_id);
    actions_.emplace_back(std::move(drop));
  }
}

void Scheduler::FindStragglers(absl::Time now) {
  // A second attempt on the same worker helps only if the first is stuck.
  const absl::Duration least = workers_.active() > 1 ? options_.straggler_age : options_.stall_age;
  const absl::Time latest_start = now - std::min(least, options_.stall_age);
  for (const auto& job : jobs_) {
    for (Job::Pace& pace : job->paces) {
      pace.late_start =
          now - (pace.attempts == 0
                     ? options_.stall_age
                     : std::max(least, kStragglerFactor * pace.total / pace.attempts));
    }
  }
  // Oldest first.
  for (const auto& [id, attempt] : attempts_) {
    if (attempt.start > latest_start) break;
    Job* const job = attempt.job;
    if (job != nullptr && attempt.start <= job->paces[attempt.task.stage].late_start &&
        job->running.at(attempt.task).size() == 1) {
      job->stragglers.insert(attempt.task);
    }
  }
}

}  // namespace tenon
