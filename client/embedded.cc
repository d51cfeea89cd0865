#include "client/embedded.h"

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "absl/time/clock.h"
#include "coordinator/job_output.h"
#include "coordinator/scheduler/scheduler.h"
#include "core/base/random_id.h"
#include "core/base/status.h"
#include "core/format/text_writer.h"
#include "core/storage/paths.h"
#include "worker/executor.h"

namespace tenon {
namespace {

// The program and its libraries, with room for a plan of ordinary size.
constexpr uint64_t kOverheadBytes = uint64_t{28} << 20;
constexpr uint64_t kOrdinaryPlanBytes = uint64_t{1} << 20;
// Planning and scheduling take a few times the plan's own size.
constexpr uint64_t kPlanGrowth = 3;
constexpr std::chrono::milliseconds kObserveInterval(100);
constexpr char kWorkerId[] = "this process";

// No attempt is repeated, since none can do better in the same process, and no time passes.
constexpr SchedulerOptions kScheduling = {.max_attempts = 1};
constexpr absl::Time kNow = absl::UnixEpoch();

// Runs the tasks of one job. Each thread reports its own results to the scheduler.
class TaskLoop {
 public:
  explicit TaskLoop(TaskRunner& runner)
      : scheduler_(kScheduling), executor_(runner, [this](v1::TaskResult result) {
          const std::lock_guard lock(mutex_);
          Apply(scheduler_.AttemptEnded(kWorkerId, std::move(result), kNow));
        }) {
    const Budget& budget = runner.budget();
    scheduler_.WorkerJoined(
        {kWorkerId, "", budget.threads, budget.broadcast_bytes, budget.task_bytes}, kNow);
  }

  EndJob Run(JobRequest request, const JobObserver& observer) {
    const absl::Time start = absl::Now();
    v1::JobStatus status;
    status.set_id(request.id);
    std::unique_lock lock(mutex_);
    Apply(scheduler_.Submit(std::move(request), kNow));
    while (!ended_.wait_for(lock, kObserveInterval, [&] { return end_.has_value(); })) {
      scheduler_.Describe(status.id(), status);
      status.set_seconds(absl::ToDoubleSeconds(absl::Now() - start));
      lock.unlock();
      const bool go_on = observer(status);
      lock.lock();
      if (!go_on) Apply(scheduler_.Cancel(status.id(), kNow));
    }
    return *end_;
  }

 private:
  void Apply(Actions actions) {
    for (Action& action : actions) {
      if (auto* start = std::get_if<StartAttempt>(&action))
        executor_.Start(std::move(start->assignment));
      if (auto* end = std::get_if<EndJob>(&action)) {
        end_ = std::move(*end);
        ended_.notify_one();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable ended_;
  std::optional<EndJob> end_;
  Scheduler scheduler_;
  // Last, so that its threads end while the rest still stands.
  Executor executor_;
};

}  // namespace

v1::Capacity CapacityOf(const Budget& budget) {
  v1::Capacity capacity;
  capacity.set_workers(1);
  capacity.set_slots(budget.threads);
  capacity.set_broadcast_bytes(budget.broadcast_bytes);
  capacity.set_task_bytes(budget.task_bytes);
  return capacity;
}

absl::StatusOr<EmbeddedJob> PlanEmbedded(Storage& storage, const v1::JobSpec& spec,
                                         uint64_t memory_bytes, uint32_t threads) {
  EmbeddedJob job = {.output = spec.output()};
  TENON_ASSIGN_OR_RETURN(job.budget, DivideMemory(memory_bytes, threads, kOverheadBytes));
  TENON_ASSIGN_OR_RETURN(job.planned,
                         PlanJob(storage, spec, CapacityOf(job.budget), Placement::kEmbedded));
  if (const uint64_t plan_bytes = job.planned.plan.SpaceUsedLong();
      plan_bytes > kOrdinaryPlanBytes) {
    TENON_ASSIGN_OR_RETURN(
        job.budget, DivideMemory(memory_bytes, threads, kOverheadBytes + kPlanGrowth * plan_bytes));
    *job.planned.plan.mutable_capacity() = CapacityOf(job.budget);
  }
  return job;
}

absl::StatusOr<v1::Report> RunEmbedded(Storage& storage, EmbeddedJob job,
                                       const std::string& scratch_folder,
                                       const JobObserver& observer) {
  const OutputTarget& target = job.planned.target;
  const auto plan = std::make_shared<const v1::Plan>(std::move(job.planned.plan));
  const v1::TextOutput& format = plan->dataflow().output();
  JobRequest request = {NewJobId(), plan};

  std::unique_ptr<StagedOutput> staged;
  if (target.kind != OutputTarget::Kind::kStream) {
    TENON_ASSIGN_OR_RETURN(
        staged, StagedOutput::Begin(target, StagingOptions(request.id, job.output, *plan)));
    request.staging_folder = staged->staging_folder();
  }
  const std::string shared_path = JoinPath(request.staging_folder, "shared");
  std::optional<SharedOutput> shared;
  if (format.target() == v1::TextOutput::TARGET_SHARED) {
    TENON_ASSIGN_OR_RETURN(std::unique_ptr<WritableFile> file,
                           staged == nullptr ? OpenOutputStream(target)
                                             : storage.Create(shared_path, DurabilityOf(format)));
    shared.emplace(std::move(file), format.header());
  }

  TaskRunner runner({.worker_id = kWorkerId,
                     .budget = job.budget,
                     .scratch_folder = scratch_folder,
                     .storage = &storage,
                     .shared_output = shared.has_value() ? &*shared : nullptr});
  EndJob end = TaskLoop(runner).Run(std::move(request), observer);
  TENON_RETURN_IF_ERROR(end.status);
  v1::Report& report = *end.last_seen.mutable_report();
  if (shared.has_value()) {
    TENON_RETURN_IF_ERROR(shared->Close());
    report.set_output_bytes(format.header().size() + report.output_bytes());
    end.parts = {{shared_path, report.output_rows(), report.output_bytes()}};
  }
  if (staged != nullptr) {
    TENON_RETURN_IF_ERROR(CommitParts(storage, format, std::move(end.parts), *staged, report));
  }
  return report;
}

}  // namespace tenon
