#ifndef TENON_TESTS_SIMULATION_MODEL_SHELL_H_
#define TENON_TESTS_SIMULATION_MODEL_SHELL_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/scheduler/scheduler.h"
#include "tests/simulation/checker.h"
#include "tests/simulation/job_data.h"
#include "tests/simulation/scenario.h"
#include "tests/simulation/stream.h"

namespace tenon::simulation {

// What the scheduler's work came to.
struct Effort {
  uint64_t attempts = 0;
  uint64_t tasks = 0;
  // Processor time, and so the one thing that a seed does not fix.
  absl::Duration in_scheduler;
};

// Stands for the dispatcher, the job manager and the journal, around the real scheduler.
class ModelShell {
 public:
  // What the coordinator's messages do at a worker.
  struct Session {
    std::shared_ptr<Stream> stream;
    std::function<void(const Assignment&)> start;
    std::function<void(uint64_t attempt)> cancel;
    std::function<void(const std::string& job_id)> release;
  };

  ModelShell(World& world, const Scenario& scenario);

  void Submit(const ModelJob& job);
  void Cancel(const std::string& job_id);
  // Loses the streams, and any tail of each job's journal.
  void Restart();

  // The arrivals of a worker's messages.
  void Attach(WorkerInfo worker, Session session);
  void Hear(const std::string& worker_id);
  void Drain(const std::string& worker_id);
  void Receive(const std::string& worker_id, v1::TaskResult result);

  // The jobs that have been submitted and have not ended.
  std::vector<std::string> RunningJobs() const;
  size_t ended_jobs() const { return ended_jobs_; }
  JobData& data(const std::string& job_id) { return data_.at(job_id); }
  Checker& checker() { return checker_; }
  const Effort& effort() const { return effort_; }

 private:
  void Tick();
  void Detach(const std::string& worker_id);
  void Send(const std::string& worker_id, std::function<void(const Session&)> message);

  // Times a call to the scheduler, and carries out its actions.
  void Call(absl::FunctionRef<Actions()> call);
  void Apply(StartAttempt& start);
  void Apply(const CancelAttempt& cancel);
  void Apply(RecordCompletion& record);
  void Apply(const EndJob& end);
  void Apply(const DropWorker& drop);
  void CheckReplay(const EndJob& end, const JobRequest& request);

  World& world_;
  const Scenario& scenario_;
  SchedulerOptions options_;
  Checker checker_;
  std::optional<Scheduler> scheduler_;
  std::map<std::string, std::shared_ptr<const Session>> sessions_;
  std::map<std::string, JobRequest> journal_;
  std::map<std::string, JobData> data_;
  size_t ended_jobs_ = 0;
  Effort effort_;
};

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_MODEL_SHELL_H_
