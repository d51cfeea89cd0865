#include "coordinator/job_manager.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "coordinator/job_output.h"
#include "coordinator/planner/explain.h"
#include "coordinator/planner/planner.h"
#include "core/base/failpoint.h"
#include "core/base/log.h"
#include "core/base/random_id.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace tenon {
namespace {

constexpr int kCommitThreads = 4;
constexpr size_t kMaxRequestIdBytes = 200;

double SecondsSinceSubmission(const v1::JobStatus& status) {
  return absl::ToDoubleSeconds(absl::Now() - absl::FromUnixMillis(status.submitted_unix_ms()));
}

std::string TitleOf(const v1::Plan& plan, const OutputTarget& target) {
  std::string title;
  for (const v1::Table& table : plan.tables()) {
    absl::StrAppend(&title, title.empty() ? "" : " + ", Excerpt(table.name()));
  }
  return absl::StrCat(title, " -> ", Excerpt(target.name));
}

StagedOutput::Options ResumableOptions(const std::string& job_id, const v1::OutputSpec& spec,
                                       const v1::Plan& plan) {
  StagedOutput::Options options = StagingOptions(job_id, spec, plan);
  options.is_resumable = true;
  return options;
}

void SetEnding(const absl::Status& outcome, v1::JobStatus& status) {
  status.set_seconds(SecondsSinceSubmission(status));
  if (outcome.ok()) {
    status.set_state(v1::JobStatus::STATE_SUCCEEDED);
    status.set_progress(1);
    return;
  }
  status.set_state(absl::IsCancelled(outcome) ? v1::JobStatus::STATE_CANCELLED
                                              : v1::JobStatus::STATE_FAILED);
  status.set_error_code(static_cast<uint32_t>(outcome.code()));
  status.set_error(std::string(outcome.message()));
  status.clear_report();
}

}  // namespace

bool HasEnded(const v1::JobStatus& status) {
  return status.state() != v1::JobStatus::STATE_RUNNING &&
         status.state() != v1::JobStatus::STATE_COMMITTING;
}

absl::StatusOr<std::unique_ptr<JobManager>> JobManager::Start(Storage& storage, Journal& journal,
                                                              Options options) {
  // The time keeps attempts apart even from those of a coordinator with another journal.
  TENON_ASSIGN_OR_RETURN(const uint64_t epoch, journal.NextEpoch(absl::ToUnixSeconds(absl::Now())));
  options.scheduling.first_attempt = epoch << 32;
  TENON_ASSIGN_OR_RETURN(std::vector<Journal::Job> jobs, journal.Load());
  std::unique_ptr<JobManager> manager(new JobManager(storage, journal, options));
  for (Journal::Job& job : jobs) manager->Resume(std::move(job));
  return manager;
}

JobManager::JobManager(Storage& storage, Journal& journal, const Options& options)
    : storage_(storage),
      journal_(journal),
      kept_jobs_(options.kept_jobs),
      commits_(std::make_unique<WorkQueue>(kCommitThreads)),
      journal_writes_(std::make_unique<WorkQueue>(1)),
      // An ending queues behind the job's completions, which are its plan for publishing.
      dispatcher_(options.scheduling, {[this](const RecordCompletion& record) {
                                         journal_writes_->Add([this, record] { Record(record); });
                                       },
                                       [this](const EndJob& end) {
                                         journal_writes_->Add([this, end] {
                                           commits_->Add([this, end] { Finish(end); });
                                         });
                                       }}) {}

JobManager::~JobManager() {
  dispatcher_.Freeze();
  journal_writes_.reset();
  commits_.reset();
  for (auto& [id, job] : jobs_) {
    if (job.output != nullptr) job.output->Leave();
  }
}

absl::StatusOr<v1::JobStatus> JobManager::Submit(const std::string& request_id,
                                                 const v1::JobSpec& spec) {
  if (request_id.size() > kMaxRequestIdBytes)
    return absl::InvalidArgumentError("the request id is too long");
  const std::string request = request_id.empty() ? RandomHex(16) : request_id;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !requests_being_planned_.contains(request); });
  if (const auto known = job_of_request_.find(request); known != job_of_request_.end()) {
    const v1::JobStatus status = jobs_.at(known->second).status;
    lock.unlock();
    return WithProgress(status);
  }
  requests_being_planned_.insert(request);
  lock.unlock();
  const absl::Cleanup done = [&] {
    const std::lock_guard relock(mutex_);
    requests_being_planned_.erase(request);
    changed_.notify_all();
  };
  TENON_ASSIGN_OR_RETURN(const std::string id, Admit(request, spec));
  return Get(id, absl::ZeroDuration());
}

absl::StatusOr<std::string> JobManager::Admit(const std::string& request_id,
                                              const v1::JobSpec& spec) {
  Journal::Job job = {.request_id = request_id};
  job.status.set_id(NewJobId());
  job.status.set_submitted_unix_ms(absl::ToUnixMillis(absl::Now()));
  TENON_ASSIGN_OR_RETURN(PlannedJob planned,
                         PlanJob(storage_, spec, dispatcher_.capacity(), Placement::kCluster));
  job.status.set_title(TitleOf(planned.plan, planned.target));
  TENON_ASSIGN_OR_RETURN(
      std::unique_ptr<StagedOutput> output,
      StagedOutput::Begin(planned.target,
                          ResumableOptions(job.status.id(), spec.output(), planned.plan)));

  v1::JobRecord& record = job.record.emplace();
  *record.mutable_spec() = spec;
  *record.mutable_plan() = std::move(planned.plan);
  record.set_target_path(planned.target.path);
  record.set_target_is_folder(planned.target.kind == OutputTarget::Kind::kFolder);
  record.set_staging_folder(output->staging_folder());
  Failpoint("submit.planned");
  TENON_RETURN_IF_ERROR(journal_.AddJob(request_id, job.status, record));
  Failpoint("submit.journalled");

  std::string id = job.status.id();
  LogInfo("job ", id, " submitted: ", job.status.title());
  Run(std::move(job), std::move(output));
  return id;
}

void JobManager::Resume(Journal::Job saved) {
  const std::string id = saved.status.id();
  absl::StatusOr<std::unique_ptr<StagedOutput>> output =
      absl::DataLossError("the journal lacks the job's plan");
  if (saved.record.has_value()) {
    const v1::JobRecord& record = *saved.record;
    const OutputTarget target = {
        record.target_is_folder() ? OutputTarget::Kind::kFolder : OutputTarget::Kind::kFile,
        record.target_path(), record.spec().output().path()};
    output =
        StagedOutput::Resume(target, ResumableOptions(id, record.spec().output(), record.plan()),
                             record.staging_folder());
  }
  if (!HasEnded(saved.status) && output.ok()) {
    LogInfo("job ", id, " resumed, with ", FormatCount(saved.completions.size(), "task"), " done");
    Run(std::move(saved), *std::move(output));
    return;
  }

  if (!HasEnded(saved.status)) {
    SetEnding(output.status(), saved.status);
    LogWarning("job ", id, " cannot be resumed: ", output.status().message());
    journal_.SetStatus(saved.status).IgnoreError();
  }
  if (output.ok()) output->reset();
  if (saved.record.has_value()) journal_.DropDetails(id).IgnoreError();
  const std::lock_guard lock(mutex_);
  job_of_request_[saved.request_id] = id;
  jobs_[id] = {saved.request_id, std::move(saved.status)};
}

void JobManager::Run(Journal::Job saved, std::unique_ptr<StagedOutput> output) {
  JobRequest request = {saved.status.id(),
                        std::make_shared<v1::Plan>(std::move(*saved.record->mutable_plan())),
                        output->staging_folder()};
  for (v1::CompletionRecord& done : saved.completions) {
    request.completions.push_back({{done.stage(), done.index()},
                                   std::make_shared<v1::Manifest::Holder>(done.worker()),
                                   std::move(*done.mutable_result())});
  }
  {
    const std::lock_guard lock(mutex_);
    job_of_request_[saved.request_id] = request.id;
    jobs_[request.id] = {saved.request_id, std::move(saved.status),
                         request.plan->dataflow().output(), std::move(output)};
  }
  dispatcher_.Submit(std::move(request));
}

absl::StatusOr<std::string> JobManager::Explain(const v1::JobSpec& spec) {
  TENON_ASSIGN_OR_RETURN(const PlannedJob planned,
                         PlanJob(storage_, spec, dispatcher_.capacity(), Placement::kCluster));
  return tenon::Explain(planned.plan);
}

absl::StatusOr<v1::JobStatus> JobManager::Get(const std::string& job_id, absl::Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, absl::ToChronoMilliseconds(patience),
                    [&] { return !jobs_.contains(job_id) || HasEnded(jobs_[job_id].status); });
  if (!jobs_.contains(job_id)) {
    return absl::NotFoundError(
        absl::StrCat("there is no job ", Quoted(job_id), "\n  tenon jobs lists them."));
  }
  v1::JobStatus status = jobs_[job_id].status;
  lock.unlock();
  return WithProgress(std::move(status));
}

std::vector<v1::JobStatus> JobManager::List() {
  std::vector<v1::JobStatus> statuses;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, job] : jobs_) statuses.emplace_back(job.status).clear_report();
  }
  for (v1::JobStatus& status : statuses) status = WithProgress(std::move(status));
  std::ranges::stable_sort(statuses, {}, &v1::JobStatus::submitted_unix_ms);
  return statuses;
}

v1::JobStatus JobManager::WithProgress(v1::JobStatus status) const {
  if (HasEnded(status)) return status;
  status.set_seconds(SecondsSinceSubmission(status));
  dispatcher_.Describe(status.id(), status);
  return status;
}

void JobManager::Record(const RecordCompletion& record) {
  v1::CompletionRecord saved;
  saved.set_stage(record.completion.task.stage);
  saved.set_index(record.completion.task.index);
  *saved.mutable_worker() = *record.completion.worker;
  *saved.mutable_result() = record.completion.result;
  std::unique_lock lock(mutex_);
  Job& job = jobs_.at(record.job_id);
  // A replay must not meet a gap.
  if (!job.journal_fault.ok()) return;
  lock.unlock();
  const absl::Status status = journal_.AddCompletion(record.job_id, saved);
  Failpoint("task.journalled");
  if (status.ok()) return;
  lock.lock();
  job.journal_fault = status;
  lock.unlock();
  dispatcher_.Cancel(record.job_id);
}

void JobManager::Finish(EndJob end) {
  std::unique_lock lock(mutex_);
  Job& job = jobs_.at(end.job_id);
  absl::Status outcome = job.journal_fault.ok() ? end.status : job.journal_fault;
  *job.status.mutable_stages() = end.last_seen.stages();
  job.status.set_progress(end.last_seen.progress());
  if (outcome.ok()) job.status.set_state(v1::JobStatus::STATE_COMMITTING);
  v1::JobStatus status = job.status;
  std::unique_ptr<StagedOutput> output = std::move(job.output);
  const v1::TextOutput format = std::move(job.format);
  lock.unlock();

  if (outcome.ok()) outcome = journal_.SetStatus(status);
  if (outcome.ok()) {
    Failpoint("commit.journalled");
    *status.mutable_report() = end.last_seen.report();
    outcome =
        CommitParts(storage_, format, std::move(end.parts), *output, *status.mutable_report());
  }
  SetEnding(outcome, status);
  const absl::Status saved = journal_.SetStatus(status);
  Failpoint("job.ended");
  if (!saved.ok()) LogWarning("job ", end.job_id, ": ", saved.message());
  // The next coordinator will take the job for unfinished, and only these show it the commit.
  const bool keep_details = outcome.ok() && !saved.ok();
  if (keep_details) output->Leave();
  output.reset();
  if (!keep_details) journal_.DropDetails(end.job_id).IgnoreError();
  if (outcome.ok()) {
    LogInfo("job ", end.job_id, " succeeded, with ",
            FormatCount(status.report().output_rows(), "row"));
  } else {
    LogWarning("job ", end.job_id, " ended: ", outcome.message());
  }

  lock.lock();
  job.status = std::move(status);
  changed_.notify_all();
  lock.unlock();
  Prune();
}

void JobManager::Prune() {
  std::vector<std::string> pruned;
  {
    const std::lock_guard lock(mutex_);
    std::vector<std::pair<double, std::string>> ended;
    for (const auto& [id, job] : jobs_) {
      if (HasEnded(job.status))
        ended.emplace_back(job.status.submitted_unix_ms() / 1e3 + job.status.seconds(), id);
    }
    std::ranges::sort(ended);
    for (size_t index = 0; index + kept_jobs_ < ended.size(); ++index) {
      pruned.push_back(ended[index].second);
      job_of_request_.erase(jobs_.extract(pruned.back()).mapped().request_id);
    }
  }
  for (const std::string& id : pruned) journal_.DropJob(id).IgnoreError();
}

}  // namespace tenon
