#include "tests/simulation/model_shell.h"

#include <algorithm>
#include <ctime>

namespace tenon::simulation {
namespace {

// Unlike the wall's clock, it does not count the time that other programs take.
absl::Duration ProcessorTime() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return absl::DurationFromTimespec(time);
}

}  // namespace

ModelShell::ModelShell(World& world, const Scenario& scenario)
    : world_(world), scenario_(scenario), checker_(world, options_), scheduler_(options_) {
  Tick();
}

void ModelShell::Tick() {
  world_.After(scenario_.tick_interval, [this] { Tick(); });
  if (scenario_.sabotage == Sabotage::kShellNeverTicks) return;
  Call([&] { return scheduler_->Tick(world_.now()); });
  checker_.Ticked(scheduler_->workers());
}

void ModelShell::Submit(const ModelJob& job) {
  const JobData& data = data_.try_emplace(job.id, job, world_).first->second;
  const JobRequest request = journal_[job.id] = {job.id, data.plan, "staging"};
  checker_.Submitted(request);
  Call([&] { return scheduler_->Submit(request, world_.now()); });
}

void ModelShell::Cancel(const std::string& job_id) {
  checker_.Cancelled(job_id);
  Call([&] { return scheduler_->Cancel(job_id, world_.now()); });
}

void ModelShell::Restart() {
  for (const auto& [id, session] : std::exchange(sessions_, {})) session->stream->Break();
  if (scenario_.sabotage != Sabotage::kShellReusesAttemptIds) {
    options_.first_attempt += uint64_t{1} << 32;
  }
  scheduler_.emplace(options_);
  checker_.Restarted();
  for (const std::string& job_id : RunningJobs()) {
    JobRequest& request = journal_.at(job_id);
    const size_t written = request.completions.size();
    if (world_.Chance(50)) request.completions.resize(world_.Between(0, written));
    world_.Note("journal replayed", !request.completions.empty());
    world_.Note("journal lost its tail", request.completions.size() < written);
    checker_.Submitted(request);
    Call([&] { return scheduler_->Submit(request, world_.now()); });
  }
}

void ModelShell::Attach(WorkerInfo worker, Session session) {
  if (sessions_.contains(worker.id)) Detach(worker.id);
  Stream* const stream = session.stream.get();
  stream->on_close[Stream::kCoordinator] = [this, stream, id = worker.id] {
    const auto current = sessions_.find(id);
    if (current != sessions_.end() && current->second->stream.get() == stream) Detach(id);
  };
  sessions_[worker.id] = std::make_shared<Session>(std::move(session));
  if (scenario_.sabotage == Sabotage::kShellOverstatesSlots) ++worker.slots;
  Call([&] { return scheduler_->WorkerJoined(worker, world_.now()); });
}

void ModelShell::Detach(const std::string& worker_id) {
  checker_.Lost(worker_id);
  if (scenario_.sabotage == Sabotage::kShellHidesLostWorker) return;
  sessions_.extract(worker_id).mapped()->stream->Break();
  Call([&] { return scheduler_->WorkerLost(worker_id, world_.now()); });
}

void ModelShell::Hear(const std::string& worker_id) {
  Call([&] {
    scheduler_->WorkerHeard(worker_id, world_.now());
    return Actions();
  });
}

void ModelShell::Drain(const std::string& worker_id) { scheduler_->WorkerDraining(worker_id); }

void ModelShell::Receive(const std::string& worker_id, v1::TaskResult result) {
  checker_.Reported(result);
  Call([&] { return scheduler_->AttemptEnded(worker_id, std::move(result), world_.now()); });
}

std::vector<std::string> ModelShell::RunningJobs() const {
  std::vector<std::string> ids;
  ids.reserve(journal_.size());
  for (const auto& [id, request] : journal_) ids.push_back(id);
  return ids;
}

void ModelShell::Call(absl::FunctionRef<Actions()> call) {
  if (scenario_.is_timed) effort_.in_scheduler -= ProcessorTime();
  Actions actions = call();
  if (scenario_.is_timed) effort_.in_scheduler += ProcessorTime();
  for (Action& action : actions) std::visit([this](auto& chosen) { Apply(chosen); }, action);
}

void ModelShell::Send(const std::string& worker_id, std::function<void(const Session&)> message) {
  const auto found = sessions_.find(worker_id);
  if (!world_.Require(found != sessions_.end(), "an order is for a worker that is gone")) return;
  found->second->stream->Send(
      Stream::kWorker,
      [session = found->second, message = std::move(message)] { message(*session); });
}

void ModelShell::Apply(StartAttempt& start) {
  ++effort_.attempts;
  checker_.Started(start, scheduler_->workers());
  Send(start.worker_id, [assignment = std::move(start.assignment)](const Session& session) {
    session.start(assignment);
  });
}

void ModelShell::Apply(const CancelAttempt& cancel) {
  world_.Note("attempt outrun");
  Send(cancel.worker_id, [id = cancel.attempt](const Session& session) { session.cancel(id); });
}

void ModelShell::Apply(RecordCompletion& record) {
  checker_.Accepted(record);
  if (scenario_.keeps_journal) {
    journal_.at(record.job_id).completions.push_back(std::move(record.completion));
  }
}

void ModelShell::Apply(const EndJob& end) {
  checker_.Ended(end, data(end.job_id));
  ++ended_jobs_;
  effort_.tasks += end.last_seen.report().tasks();
  const auto request = journal_.extract(end.job_id);
  if (request && end.status.ok() && scenario_.keeps_journal) CheckReplay(end, request.mapped());
  for (const auto& entry : sessions_) {
    Send(entry.first, [id = end.job_id](const Session& session) { session.release(id); });
  }
}

// A coordinator that dies in the commit must go on to publish the very same parts.
void ModelShell::CheckReplay(const EndJob& end, const JobRequest& request) {
  const Actions actions = Scheduler(options_).Submit(request, world_.now());
  const EndJob* again = actions.size() == 1 ? std::get_if<EndJob>(&actions[0]) : nullptr;
  world_.Require(
      again != nullptr && again->status.ok() &&
          std::ranges::equal(again->parts, end.parts, {}, &StagedPart::path, &StagedPart::path),
      "the journal of a finished job does not give its parts");
}

void ModelShell::Apply(const DropWorker& drop) {
  checker_.Lost(drop.worker_id);
  const auto session = sessions_.extract(drop.worker_id);
  world_.Note(drop.has_drained ? "worker drained"
              : session        ? "lease ran out"
                               : "holder never came back");
  if (session) session.mapped()->stream->Break();
}

}  // namespace tenon::simulation
