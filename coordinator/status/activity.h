#ifndef TENON_COORDINATOR_STATUS_ACTIVITY_H_
#define TENON_COORDINATOR_STATUS_ACTIVITY_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "coordinator/scheduler/actions.h"
#include "tenon/v1/monitor.pb.h"

namespace tenon {

// A record, for people, of what the scheduler has had done: the latest attempts of the latest jobs,
// and totals since the process started. It also logs the attempts that go wrong. Not thread-safe.
class Activity {
 public:
  using Outcome = v1::JobDetail::Attempt::Outcome;

  struct Totals {
    std::array<uint64_t, v1::JobDetail::Attempt::Outcome_ARRAYSIZE> attempts = {};
    uint64_t output_rows = 0;
    uint64_t shuffle_bytes = 0;
    uint64_t spill_bytes = 0;
  };

  void Started(const StartAttempt& start, const std::string& worker_address);
  void Reported(const v1::TaskResult& result);
  void Cancelled(uint64_t attempt);
  void WorkerLost(const std::string& worker_id);
  void Accepted(const RecordCompletion& record);
  void JobEnded(const std::string& job_id);

  // Sets the attempts and the partitions.
  void Describe(const std::string& job_id, v1::JobDetail& detail) const;
  const Totals& totals() const { return totals_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct TaskMarks {
    uint8_t running = 0;
    bool has_started = false;
    bool is_summed = false;
  };
  struct Job {
    Clock::time_point start = Clock::now();
    std::map<uint64_t, v1::JobDetail::Attempt> attempts;
    std::set<uint32_t> join_shuffles;
    std::vector<uint64_t> partition_bytes;
    // By stage and index, while the job runs.
    std::map<uint32_t, std::vector<TaskMarks>> tasks;

    double seconds() const { return std::chrono::duration<double>(Clock::now() - start).count(); }
    TaskMarks& MarksOf(TaskId task);
  };
  struct Running {
    std::string job_id;
    std::string worker_id;
    TaskId task;
    // For the log.
    std::string name;
  };

  void End(uint64_t attempt, Outcome outcome, const std::string& error);
  void EndAll(std::string Running::* member, const std::string& value, Outcome outcome,
              const std::string& error);

  std::map<std::string, Job> jobs_;
  std::deque<std::string> ended_jobs_;
  std::map<uint64_t, Running> running_;
  Totals totals_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_STATUS_ACTIVITY_H_
