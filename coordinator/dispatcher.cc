#include "coordinator/dispatcher.h"

#include <algorithm>

#include "core/base/log.h"
#include "core/memory/budget.h"

namespace tenon {
namespace {

constexpr std::chrono::milliseconds kTickInterval(50);

v1::CoordinatorMessage ReleaseMessage(const std::string& job_id) {
  v1::CoordinatorMessage message;
  message.set_release_job(job_id);
  return message;
}

}  // namespace

Dispatcher::Dispatcher(const SchedulerOptions& options, Listener listener)
    : options_(options),
      listener_(std::move(listener)),
      scheduler_(options),
      timekeeper_([this] { KeepTime(); }) {}

Dispatcher::~Dispatcher() {
  Freeze();
  timekeeper_.join();
}

void Dispatcher::Freeze() {
  const std::lock_guard lock(mutex_);
  is_frozen_ = true;
  frozen_changed_.notify_all();
}

void Dispatcher::KeepTime() {
  std::unique_lock lock(mutex_);
  while (!frozen_changed_.wait_for(lock, kTickInterval, [&] { return is_frozen_; })) {
    now_ += absl::FromChrono(kTickInterval);
    Apply(scheduler_.Tick(now_));
  }
}

void Dispatcher::Submit(JobRequest request) {
  const std::lock_guard lock(mutex_);
  Apply(scheduler_.Submit(std::move(request), now_));
}

void Dispatcher::Cancel(const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  Apply(scheduler_.Cancel(job_id, now_));
}

void Dispatcher::Describe(const std::string& job_id, v1::JobStatus& status) const {
  const std::lock_guard lock(mutex_);
  scheduler_.Describe(job_id, status);
}

void Dispatcher::Attach(const v1::WorkerMessage::Hello& hello, const std::string& address,
                        WorkerConnection& connection) {
  const std::lock_guard lock(mutex_);
  const std::string& id = hello.worker_id();
  if (const auto earlier = sessions_.extract(id)) {
    earlier.mapped().connection->Break();
    Lose(id);
  }
  LogInfo("worker ", id, " joined from ", address);
  Session& session = sessions_[id] = {&connection, hello.memory_limit_bytes()};
  v1::CoordinatorMessage welcome;
  welcome.mutable_welcome()->set_lease_ms(absl::ToInt64Milliseconds(options_.lease));
  connection.Send(std::move(welcome));
  for (const std::string& job_id : hello.job_ids()) {
    if (scheduler_.HasJob(job_id)) {
      session.jobs.try_emplace(job_id);
    } else {
      connection.Send(ReleaseMessage(job_id));
    }
  }
  Apply(scheduler_.WorkerJoined(
      {id, address, hello.threads(), hello.broadcast_bytes(), hello.task_bytes()}, now_));
}

void Dispatcher::Receive(const std::string& worker_id, WorkerConnection& connection,
                         v1::WorkerMessage message) {
  const std::lock_guard lock(mutex_);
  if (!IsCurrent(worker_id, connection)) return;
  scheduler_.WorkerHeard(worker_id, now_);
  if (message.has_drain()) scheduler_.WorkerDraining(worker_id);
  if (message.has_heartbeat()) sessions_[worker_id].load = message.heartbeat().load();
  if (message.has_result()) {
    activity_.Reported(message.result());
    Apply(scheduler_.AttemptEnded(worker_id, std::move(*message.mutable_result()), now_));
  }
}

void Dispatcher::Detach(const std::string& worker_id, WorkerConnection& connection) {
  const std::lock_guard lock(mutex_);
  if (!IsCurrent(worker_id, connection)) return;
  sessions_.erase(worker_id);
  if (is_frozen_) return;
  LogWarning("worker ", worker_id, " is lost: its connection broke");
  Lose(worker_id);
}

void Dispatcher::Lose(const std::string& worker_id) {
  activity_.WorkerLost(worker_id);
  Apply(scheduler_.WorkerLost(worker_id, now_));
}

v1::Capacity Dispatcher::capacity() const {
  v1::Capacity capacity;
  const auto add = [&](uint32_t slots, uint64_t broadcast_bytes, uint64_t task_bytes) {
    const bool is_first = capacity.workers() == 0;
    capacity.set_workers(capacity.workers() + 1);
    capacity.set_slots(capacity.slots() + slots);
    if (is_first || broadcast_bytes < capacity.broadcast_bytes())
      capacity.set_broadcast_bytes(broadcast_bytes);
    if (is_first || task_bytes < capacity.task_bytes()) capacity.set_task_bytes(task_bytes);
  };
  const std::lock_guard lock(mutex_);
  for (const auto& [id, worker] : scheduler_.workers().all()) {
    if (worker.takes_tasks())
      add(worker.info.slots, worker.info.broadcast_bytes, worker.info.task_bytes);
  }
  if (capacity.workers() == 0) add(4, kMinMemoryBytes / 4, kMinMemoryBytes / 8);
  return capacity;
}

std::vector<v1::Overview::Worker> Dispatcher::Workers() const {
  std::vector<v1::Overview::Worker> workers;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, session] : sessions_) {
    const WorkerRoster::Worker& worker = *scheduler_.workers().Find(id);
    *workers.emplace_back().mutable_load() = session.load;
    v1::WorkerStatus& status = *workers.back().mutable_status();
    status.set_id(id);
    status.set_address(worker.info.address);
    status.set_threads(worker.info.slots);
    status.set_running_tasks(worker.attempts.size());
    status.set_memory_limit_bytes(session.memory_limit_bytes);
    status.set_draining(worker.is_draining);
  }
  return workers;
}

v1::JobDetail Dispatcher::DetailOf(const std::string& job_id) const {
  v1::JobDetail detail;
  const std::lock_guard lock(mutex_);
  activity_.Describe(job_id, detail);
  return detail;
}

Activity::Totals Dispatcher::totals() const {
  const std::lock_guard lock(mutex_);
  return activity_.totals();
}

bool Dispatcher::IsCurrent(const std::string& worker_id, const WorkerConnection& connection) const {
  const auto session = sessions_.find(worker_id);
  return session != sessions_.end() && session->second.connection == &connection;
}

void Dispatcher::Apply(Actions actions) {
  for (Action& action : actions) {
    // A dropped worker must leave `sessions_` even so, as the scheduler no longer knows it.
    if (is_frozen_ && !std::holds_alternative<DropWorker>(action)) continue;
    std::visit([this](auto& chosen) { Apply(std::move(chosen)); }, action);
  }
}

void Dispatcher::Apply(StartAttempt start) {
  activity_.Started(start, scheduler_.workers().Find(start.worker_id)->info.address);
  Session& session = sessions_.at(start.worker_id);
  auto& sent = session.jobs[start.assignment.task.job_id()];
  for (const auto& [shuffle, manifest] : start.assignment.manifests) {
    if (std::exchange(sent[shuffle], manifest) == manifest) continue;
    v1::CoordinatorMessage message;
    *message.mutable_manifest() = *manifest;
    session.connection->Send(std::move(message));
  }
  v1::CoordinatorMessage message;
  *message.mutable_task() = std::move(start.assignment.task);
  session.connection->Send(std::move(message));
}

void Dispatcher::Apply(const CancelAttempt& cancel) {
  activity_.Cancelled(cancel.attempt);
  v1::CoordinatorMessage message;
  message.set_cancel_attempt(cancel.attempt);
  sessions_.at(cancel.worker_id).connection->Send(std::move(message));
}

void Dispatcher::Apply(RecordCompletion record) {
  activity_.Accepted(record);
  listener_.on_completion(std::move(record));
}

void Dispatcher::Apply(EndJob end) {
  activity_.JobEnded(end.job_id);
  for (auto& [id, session] : sessions_) {
    if (session.jobs.erase(end.job_id) != 0) session.connection->Send(ReleaseMessage(end.job_id));
  }
  listener_.on_end(std::move(end));
}

void Dispatcher::Apply(const DropWorker& drop) {
  if (drop.has_drained) {
    LogInfo("worker ", drop.worker_id, " has drained");
  } else {
    LogWarning("worker ", drop.worker_id, " is lost: its lease ran out");
  }
  activity_.WorkerLost(drop.worker_id);
  // Ending its call is the fence: whatever it says from now on goes unheard.
  if (const auto session = sessions_.extract(drop.worker_id)) session.mapped().connection->Break();
}

}  // namespace tenon
