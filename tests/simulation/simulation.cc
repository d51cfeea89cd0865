#include "tests/simulation/simulation.h"

#include <algorithm>

#include "tests/simulation/model_worker.h"

namespace tenon::simulation {
namespace {

// No fault lasts longer. It is more than a job waits for a worker.
constexpr absl::Duration kLongestFault = absl::Seconds(75);
// Every job must end within this of the last fault's end.
constexpr absl::Duration kTimeToFinish = absl::Minutes(5);

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario)
      : scenario_(scenario),
        world_(scenario.seed),
        shell_(world_, scenario),
        cluster_{world_, scenario, shell_} {}

  Outcome Run() {
    for (const uint32_t slots : scenario_.workers) AddWorker(slots, kBroadcastBytes);
    for (const ModelJob& job : scenario_.jobs) {
      world_.After(job.submitted_after, [&] { shell_.Submit(job); });
    }
    absl::Duration calm;
    for (const Scenario::TimedFault& timed : scenario_.faults) {
      world_.After(timed.after, [&] { Inject(timed.fault); });
      calm = std::max(calm, timed.after + kLongestFault);
    }
    if (!scenario_.faults.empty()) world_.After(calm, [&] { Replenish(); });
    world_.After(calm + kTimeToFinish, [&] { world_.Require(false, "a job never ended"); });

    while (shell_.ended_jobs() < scenario_.jobs.size() && world_.violation().empty()) world_.Step();
    return {world_.violation(), world_.tally(), shell_.effort(), world_.now() - absl::UnixEpoch()};
  }

 private:
  void AddWorker(uint32_t slots, uint64_t broadcast_bytes) {
    const std::string id = absl::StrCat("worker-", cluster_.workers.size());
    cluster_.workers[id] =
        std::make_unique<ModelWorker>(cluster_, WorkerInfo{id, id + ":1", slots, broadcast_bytes});
  }

  std::vector<ModelWorker*> LiveWorkers() const {
    std::vector<ModelWorker*> live;
    for (const auto& [id, worker] : cluster_.workers) {
      if (worker->is_alive()) live.push_back(worker.get());
    }
    return live;
  }

  // A stuck attempt needs another slot for its backup, so progress is owed only to two workers.
  void Replenish() {
    auto able = std::ranges::count_if(LiveWorkers(), [](const ModelWorker* worker) {
      return !worker->is_draining() && worker->info().broadcast_bytes != 0;
    });
    for (; able < 2; ++able) AddWorker(1, kBroadcastBytes);
  }

  // Mostly about a lease, and at times longer than the scheduler's patience.
  absl::Duration AWhile() {
    return world_.UpTo(world_.Chance(70) ? kLongestFault / 4 : kLongestFault);
  }

  void Inject(Fault fault) {
    const std::vector<ModelWorker*> live = LiveWorkers();
    const std::vector<std::string> jobs = shell_.RunningJobs();
    switch (fault) {
      case Fault::kKillAll:
        for (ModelWorker* worker : live) Inject(Fault::kKill, *worker);
        world_.After(AWhile(), [this] { Inject(Fault::kAdd); });
        break;
      case Fault::kAdd:
        world_.Note("worker added");
        AddWorker(world_.Between(1, 4), world_.Chance(25) ? 0 : kBroadcastBytes);
        break;
      case Fault::kStickAttempt:
        // One at a time: a task whose backup is stuck too is beyond help.
        cluster_.sticks_next_attempt = std::ranges::none_of(live, &ModelWorker::is_stuck);
        break;
      case Fault::kDamageBlock:
        if (!jobs.empty()) Damage(shell_.data(jobs[world_.Below(jobs.size())]));
        break;
      case Fault::kCancel:
        if (!jobs.empty()) shell_.Cancel(jobs[world_.Below(jobs.size())]);
        break;
      case Fault::kRestartCoordinator:
        shell_.Restart();
        break;
      default:
        if (!live.empty()) Inject(fault, *live[world_.Below(live.size())]);
    }
  }

  void Inject(Fault fault, ModelWorker& victim) {
    switch (fault) {
      case Fault::kKillAndRestart:
        world_.Note("worker restarted");
        world_.After(world_.UpTo(absl::Seconds(3)),
                     [&] { AddWorker(victim.info().slots, victim.info().broadcast_bytes); });
        [[fallthrough]];
      case Fault::kKill:
        world_.Note("worker killed");
        shell_.checker().BlocksHarmed();
        return victim.Kill(/*is_noticed=*/world_.Chance(70));
      case Fault::kPause:
        world_.Note("worker paused");
        shell_.checker().BlocksHarmed();
        return victim.Pause(AWhile());
      case Fault::kDrain:
        return victim.Drain();
      case Fault::kSlowDown:
        victim.troubles().slow_until = world_.now() + AWhile();
        return;
      case Fault::kFailDisk:
        victim.troubles().disk_fails_until = world_.now() + AWhile();
        return;
      case Fault::kCutPair:
        return Cut(victim, *LiveWorkers()[world_.Below(LiveWorkers().size())]);
      case Fault::kBreakStream:
        world_.Note("stream broken");
        return victim.stream().Break();
      case Fault::kSilenceStream:
        world_.Note("stream silent");
        // In the end the worker's keepalive notices, before or after its lease runs out.
        return victim.stream().Close(Stream::kWorker, AWhile());
      default:
        world_.Note("stream delayed");
        return victim.stream().Delay(world_.Chance(50) ? Stream::kWorker : Stream::kCoordinator,
                                     AWhile());
    }
  }

  void Cut(ModelWorker& one, ModelWorker& other) {
    if (&one == &other) return;
    const absl::Time until = world_.now() + AWhile();
    one.troubles().cut_until[other.info().id] = until;
    if (world_.Chance(70)) other.troubles().cut_until[one.info().id] = until;
  }

  void Damage(JobData& data) {
    if (data.blocks.empty()) return;
    std::next(data.blocks.begin(), world_.Below(data.blocks.size()))->second.is_damaged = true;
    shell_.checker().BlocksHarmed();
  }

  const Scenario& scenario_;
  World world_;
  ModelShell shell_;
  Cluster cluster_;
};

}  // namespace

Outcome Simulate(const Scenario& scenario) { return Simulation(scenario).Run(); }

}  // namespace tenon::simulation
