#ifndef TENON_TESTS_COORDINATOR_SCHEDULER_SCHEDULER_RIG_H_
#define TENON_TESTS_COORDINATOR_SCHEDULER_SCHEDULER_RIG_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/scheduler/scheduler.h"
#include "gtest/gtest.h"
#include "tests/simulation/job_data.h"

namespace tenon {

// Plays the workers by hand. A task is named by its job, stage and split or partition: "a scan 2".
class SchedulerRig : public testing::Test {
 protected:
  // A self-join, so that there is one scan stage. It has two reduce tasks.
  static simulation::ModelJob Job(const std::string& id, uint32_t splits);

  void Submit(const simulation::ModelJob& job);
  void Join(const std::string& worker, uint32_t slots);
  void Lose(const std::string& worker);
  // Every worker sends its heartbeats meanwhile.
  void Wait(absl::Duration duration);
  // Forgets the workers, and resumes the jobs from their completions.
  void Restart();

  // Each ends the attempt that `Running` shows under that name.
  void Finish(const std::string& name);
  void Fail(const std::string& name, const std::string& unreadable_holder = "");

  // As in "a scan 2 on w1", oldest first.
  std::vector<std::string> Running() const;

  std::optional<Scheduler> scheduler_{SchedulerOptions()};
  std::map<std::string, EndJob> ended_;
  std::vector<DropWorker> dropped_;
  std::map<std::string, JobRequest> journal_;

 private:
  void Apply(Actions actions);
  StartAttempt Take(const std::string& name);

  absl::Time now_;
  simulation::World world_{0};
  std::map<std::string, simulation::ModelJob> jobs_;
  std::map<std::string, simulation::JobData> data_;
  std::map<uint64_t, StartAttempt> running_;
};

}  // namespace tenon

#endif  // TENON_TESTS_COORDINATOR_SCHEDULER_SCHEDULER_RIG_H_
