#include "tests/coordinator/scheduler/scheduler_rig.h"

#include "tests/simulation/model_task.h"

namespace tenon {
namespace {

std::string NameOf(const StartAttempt& start) {
  const v1::Task& task = start.assignment.task;
  return absl::StrCat(
      task.job_id(), " ", task.dataflow().stages(task.stage()).name(), " ",
      task.ranges().empty() ? task.inputs(0).first_partition() : task.ranges(0).split(), " on ",
      start.worker_id);
}

}  // namespace

simulation::ModelJob SchedulerRig::Job(const std::string& id, uint32_t splits) {
  return {.id = id, .tables = {{10 * splits}}, .split_bytes = 1000, .partitions = 2};
}

void SchedulerRig::Submit(const simulation::ModelJob& job) {
  const auto& data = data_.try_emplace(job.id, jobs_[job.id] = job, world_).first->second;
  Apply(scheduler_->Submit(journal_[job.id] = {job.id, data.plan, "staging"}, now_));
}

void SchedulerRig::Join(const std::string& worker, uint32_t slots) {
  Apply(scheduler_->WorkerJoined({worker, worker + ":1", slots}, now_));
}

void SchedulerRig::Lose(const std::string& worker) {
  std::erase_if(running_, [&](const auto& entry) { return entry.second.worker_id == worker; });
  Apply(scheduler_->WorkerLost(worker, now_));
}

void SchedulerRig::Wait(absl::Duration duration) {
  now_ += duration;
  for (const auto& [id, worker] : scheduler_->workers().all()) {
    if (worker.info.slots != 0) scheduler_->WorkerHeard(id, now_);
  }
  Apply(scheduler_->Tick(now_));
}

void SchedulerRig::Restart() {
  running_.clear();
  scheduler_.emplace(SchedulerOptions{.first_attempt = 1000});
  for (const auto& [id, request] : journal_) Apply(scheduler_->Submit(request, now_));
}

void SchedulerRig::Finish(const std::string& name) {
  const StartAttempt start = Take(name);
  if (start.worker_id.empty()) return;
  simulation::JobData& data = data_.at(start.assignment.task.job_id());
  const auto can_reach = [](const std::string&) { return true; };
  v1::TaskResult result =
      simulation::RunModelTask(start.assignment, {world_, data, start.worker_id, can_reach});
  EXPECT_EQ(world_.violation(), "");
  data.DescribeBlocks(result);
  Apply(scheduler_->AttemptEnded(start.worker_id, std::move(result), now_));
}

void SchedulerRig::Fail(const std::string& name, const std::string& unreadable_holder) {
  const StartAttempt start = Take(name);
  v1::TaskResult result;
  result.set_attempt(start.assignment.task.attempt());
  result.mutable_failure()->set_code(static_cast<uint32_t>(absl::StatusCode::kUnavailable));
  result.mutable_failure()->set_message("it broke");
  result.mutable_failure()->set_holder_id(unreadable_holder);
  Apply(scheduler_->AttemptEnded(start.worker_id, std::move(result), now_));
}

std::vector<std::string> SchedulerRig::Running() const {
  std::vector<std::string> names;
  names.reserve(running_.size());
  for (const auto& [id, start] : running_) names.push_back(NameOf(start));
  return names;
}

StartAttempt SchedulerRig::Take(const std::string& name) {
  for (const auto& [id, start] : running_) {
    if (NameOf(start) == name) return std::move(running_.extract(id).mapped());
  }
  ADD_FAILURE() << name << " is not among " << testing::PrintToString(Running());
  return {};
}

void SchedulerRig::Apply(Actions actions) {
  for (Action& action : actions) {
    if (const auto* start = std::get_if<StartAttempt>(&action)) {
      running_[start->assignment.task.attempt()] = *start;
    } else if (const auto* cancel = std::get_if<CancelAttempt>(&action)) {
      Fail(NameOf(running_.at(cancel->attempt)));
    } else if (const auto* record = std::get_if<RecordCompletion>(&action)) {
      journal_.at(record->job_id).completions.push_back(record->completion);
    } else if (const auto* end = std::get_if<EndJob>(&action)) {
      ended_[end->job_id] = *end;
    } else {
      dropped_.push_back(std::get<DropWorker>(action));
    }
  }
}

}  // namespace tenon
