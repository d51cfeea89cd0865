#ifndef TENON_COORDINATOR_SCHEDULER_SCHEDULER_H_
#define TENON_COORDINATOR_SCHEDULER_SCHEDULER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "coordinator/scheduler/actions.h"
#include "coordinator/scheduler/worker_roster.h"

namespace tenon {

struct SchedulerOptions {
  // A worker not heard from for this long is lost. Too short, and a busy one loses its work.
  absl::Duration lease = absl::Seconds(10);
  // A job fails after this long with no worker.
  absl::Duration worker_wait = absl::Seconds(60);
  // A job fails when one task has failed, or one worker has failed to read from another, this
  // often.
  uint32_t max_attempts = 4;
  // An attempt gets a backup when it has taken three times the average of its stage, and at least
  // `straggler_age`; or `stall_age`, if there is no average yet. Infinite: never.
  absl::Duration straggler_age = absl::Seconds(2);
  absl::Duration stall_age = absl::Seconds(30);
  // Must be above zero, and above every attempt that an earlier coordinator may have started.
  uint64_t first_attempt = 1;
};

struct JobRequest {
  std::string id;
  std::shared_ptr<const v1::Plan> plan;
  std::string staging_folder;
  // What was recorded of it before a restart, in order.
  std::vector<Completion> completions;
};

// Decides which worker runs which task, and what a fault costs. It has no I/O, clock, thread or
// randomness: events and the time go in, and actions come out. An event about something that it
// does not know, such as a repeated or late one, changes nothing. Not thread-safe.
class Scheduler {
 public:
  explicit Scheduler(const SchedulerOptions& options);
  ~Scheduler();

  Actions Submit(JobRequest request, absl::Time now);
  Actions Cancel(const std::string& job_id, absl::Time now);

  Actions WorkerJoined(const WorkerInfo& worker, absl::Time now);
  // Its attempts are void, and its blocks gone. It may join again.
  Actions WorkerLost(const std::string& worker_id, absl::Time now);
  void WorkerHeard(const std::string& worker_id, absl::Time now);
  void WorkerDraining(const std::string& worker_id);

  Actions AttemptEnded(const std::string& worker_id, v1::TaskResult result, absl::Time now);

  // Call several times a second.
  Actions Tick(absl::Time now);

  bool HasJob(const std::string& job_id) const;
  // Sets the stages and the progress, if the job is running.
  void Describe(const std::string& job_id, v1::JobStatus& status) const;
  const WorkerRoster& workers() const { return workers_; }

 private:
  struct Job;
  struct Attempt {
    // Null once its result no longer matters.
    Job* job = nullptr;
    TaskId task;
    std::string worker_id;
    absl::Time start;
  };

  Job* FindJob(const std::string& job_id) const;
  // Ends the jobs that are over, fills free slots, and hands over the actions so far.
  Actions Settle(absl::Time now);
  void End(Job& job);

  bool StartOne(Job& job, absl::Time now);
  const WorkerRoster::Worker* PickWorker(const Job& job, TaskId task) const;
  void Start(Job& job, TaskId task, const WorkerRoster::Worker& worker, absl::Time now);

  // Forgets an attempt, and frees its slot.
  Attempt Remove(uint64_t id);
  void Complete(const Attempt& attempt, v1::TaskResult result, absl::Time now);
  void Retry(const Attempt& attempt, const std::string& cause, bool counts_against_task);
  void HandleFetchFailure(const Attempt& attempt, const v1::TaskResult& result, absl::Time now);
  void Lose(const std::string& worker_id);

  void DropWorkers(absl::Time now);
  void FindStragglers(absl::Time now);

  const SchedulerOptions options_;
  WorkerRoster workers_;
  // Oldest first.
  std::vector<std::unique_ptr<Job>> jobs_;
  std::map<uint64_t, Attempt> attempts_;
  uint64_t next_attempt_;
  Actions actions_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_SCHEDULER_H_
