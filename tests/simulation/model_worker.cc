#include "tests/simulation/model_worker.h"

#include <algorithm>

#include "tests/simulation/model_task.h"

namespace tenon::simulation {
namespace {

constexpr absl::Duration kHeartbeatInterval = absl::Seconds(1);
constexpr absl::Duration kDrainWait = absl::Seconds(25);
constexpr int kSlowdown = 10;

v1::TaskResult Failed(uint64_t attempt, absl::StatusCode code, const std::string& message) {
  v1::TaskResult result;
  result.set_attempt(attempt);
  result.mutable_failure()->set_code(static_cast<uint32_t>(code));
  result.mutable_failure()->set_message(message);
  return result;
}

}  // namespace

ModelWorker::ModelWorker(Cluster& cluster, WorkerInfo info)
    : cluster_(cluster), world_(cluster.world), shell_(cluster.shell), info_(std::move(info)) {
  Connect();
  After(world_.UpTo(kHeartbeatInterval), [this] { Heartbeat(); });
}

void ModelWorker::Connect() {
  stream_ = std::make_shared<Stream>(world_);
  stream_->on_close[Stream::kWorker] = [this] {
    Do([this] {
      attempts_.clear();
      if (is_draining_) return Kill(/*is_noticed=*/true);
      After(world_.UpTo(absl::Seconds(1)), [this] { Connect(); });
    });
  };
  const ModelShell::Session session = {
      stream_, [this](const Assignment& assignment) { Do([=, this] { Start(assignment); }); },
      [this](uint64_t attempt) { Do([=, this] { Cancel(attempt); }); },
      [this](const std::string& job_id) { Do([=, this] { Release(job_id); }); }};
  Send([this, session] { shell_.Attach(info_, session); });
}

void ModelWorker::Heartbeat() {
  Send([this] { shell_.Hear(info_.id); });
  After(kHeartbeatInterval, [this] { Heartbeat(); });
}

void ModelWorker::Kill(bool is_noticed) {
  is_alive_ = false;
  attempts_.clear();
  is_noticed ? stream_->Break() : stream_->Silence();
}

void ModelWorker::Pause(absl::Duration duration) {
  if (std::exchange(is_paused_, true)) return;
  world_.After(duration, [this] {
    is_paused_ = false;
    for (auto& step : std::exchange(held_steps_, {})) Do(std::move(step));
  });
}

void ModelWorker::Drain() {
  is_draining_ = true;
  Do([this] { Send([this] { shell_.Drain(info_.id); }); });
  After(kDrainWait, [this] { Kill(/*is_noticed=*/true); });
}

bool ModelWorker::is_stuck() const {
  return std::ranges::any_of(attempts_, [](const auto& entry) { return entry.second.is_stuck; });
}

void ModelWorker::Start(const Assignment& assignment) {
  const uint64_t id = assignment.task.attempt();
  const bool is_stuck = std::exchange(cluster_.sticks_next_attempt, false);
  attempts_[id] = {assignment, is_stuck};
  world_.Require(attempts_.size() <= info_.slots, info_.id, " has more attempts than slots");
  world_.Note("attempt stuck", is_stuck);
  if (is_stuck) return;

  const absl::Duration usual = shell_.data(assignment.task.job_id()).job.task_time;
  const bool is_slow = world_.now() < troubles_.slow_until;
  world_.Note("attempt slow", is_slow);
  const absl::Duration time = (usual / 2 + world_.UpTo(usual)) * (is_slow ? kSlowdown : 1);
  // It reads at some moment of its run, and is safe from faults in its inputs after that.
  const absl::Duration until_read = world_.UpTo(time);
  After(until_read, [=, this] { Work(id, time - until_read); });
}

void ModelWorker::Work(uint64_t id, absl::Duration time_left) {
  if (!attempts_.contains(id)) return;
  if (world_.now() < troubles_.disk_fails_until) {
    world_.Note("disk failed");
    return Report(Failed(id, absl::StatusCode::kUnavailable, "scratch disk failed"));
  }
  const Assignment& assignment = attempts_[id].assignment;
  JobData& data = shell_.data(assignment.task.job_id());
  const auto can_reach = [&](const std::string& holder) { return CanReach(holder, data.job.id); };
  v1::TaskResult result =
      RunModelTask(assignment, {world_, data, info_.id, can_reach, cluster_.scenario.sabotage});
  After(time_left, [this, &data, result = std::move(result)]() mutable {
    if (!result.has_failure()) data.DescribeBlocks(result);
    Report(std::move(result));
  });
}

bool ModelWorker::CanReach(const std::string& holder, const std::string& job_id) {
  const auto cut = troubles_.cut_until.find(holder);
  if (cut != troubles_.cut_until.end() && world_.now() < cut->second) {
    world_.Note("fetch cut off");
    shell_.checker().MetCut(job_id);
    return false;
  }
  const ModelWorker& other = *cluster_.workers.at(holder);
  return other.is_alive_ && !other.is_paused_;
}

void ModelWorker::Cancel(uint64_t id) {
  After(world_.UpTo(absl::Milliseconds(200)),
        [=, this] { Report(Failed(id, absl::StatusCode::kCancelled, "cancelled")); });
}

void ModelWorker::Release(const std::string& job_id) {
  for (const auto& [id, attempt] : attempts_) {
    if (attempt.assignment.task.job_id() == job_id) Cancel(id);
  }
}

void ModelWorker::Report(v1::TaskResult result) {
  if (attempts_.erase(result.attempt()) == 0) return;
  const bool is_repeated = world_.Chance(cluster_.scenario.repeated_result_percent);
  auto arrive = [this, result = std::move(result)]() mutable {
    shell_.Receive(info_.id, std::move(result));
  };
  if (is_repeated) {
    // By then the worker may be on another call, and to another coordinator.
    After(world_.UpTo(absl::Seconds(3)), [this, arrive, first = stream_] {
      world_.Note(stream_ == first ? "result repeated" : "result from an earlier call");
      Send(arrive);
    });
  }
  Send(std::move(arrive));
}

void ModelWorker::Do(std::function<void()> step) {
  if (!is_alive_) return;
  is_paused_ ? held_steps_.push_back(std::move(step)) : step();
}

void ModelWorker::After(absl::Duration delay, std::function<void()> step) {
  world_.After(delay, [this, step = std::move(step)]() mutable { Do(std::move(step)); });
}

void ModelWorker::Send(std::function<void()> message) {
  stream_->Send(Stream::kCoordinator, std::move(message));
}

}  // namespace tenon::simulation
