#ifndef TENON_TESTS_SIMULATION_MODEL_WORKER_H_
#define TENON_TESTS_SIMULATION_MODEL_WORKER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tests/simulation/model_shell.h"

namespace tenon::simulation {

class ModelWorker;

// What the workers share.
struct Cluster {
  World& world;
  const Scenario& scenario;
  ModelShell& shell;
  // The dead ones too, so that no event outlives its worker.
  std::map<std::string, std::unique_ptr<ModelWorker>> workers;
  // Whether the next attempt to start will run until it is cancelled.
  bool sticks_next_attempt = false;
};

// One worker process. It starts by calling the coordinator, and calls again when a call ends.
class ModelWorker {
 public:
  // Faults, each in force until its time.
  struct Troubles {
    absl::Time slow_until;
    absl::Time disk_fails_until;
    // By the worker that it cannot reach.
    std::map<std::string, absl::Time> cut_until;
  };

  ModelWorker(Cluster& cluster, WorkerInfo info);

  // A process that dies is noticed at once, and a machine only by its silence.
  void Kill(bool is_noticed);
  void Pause(absl::Duration duration);
  void Drain();

  const WorkerInfo& info() const { return info_; }
  bool is_alive() const { return is_alive_; }
  bool is_draining() const { return is_draining_; }
  bool is_stuck() const;
  Stream& stream() { return *stream_; }
  Troubles& troubles() { return troubles_; }

 private:
  struct Attempt {
    Assignment assignment;
    bool is_stuck = false;
  };

  void Connect();
  void Heartbeat();
  void Start(const Assignment& assignment);
  void Work(uint64_t id, absl::Duration time_left);
  void Cancel(uint64_t id);
  void Release(const std::string& job_id);
  void Report(v1::TaskResult result);
  bool CanReach(const std::string& holder, const std::string& job_id);

  // Does `step` if the process lives, and as soon as it is not paused.
  void Do(std::function<void()> step);
  void After(absl::Duration delay, std::function<void()> step);
  void Send(std::function<void()> message);

  Cluster& cluster_;
  World& world_;
  ModelShell& shell_;
  const WorkerInfo info_;
  std::shared_ptr<Stream> stream_;
  std::map<uint64_t, Attempt> attempts_;
  Troubles troubles_;
  bool is_alive_ = true;
  bool is_draining_ = false;
  bool is_paused_ = false;
  std::vector<std::function<void()>> held_steps_;
};

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_MODEL_WORKER_H_
