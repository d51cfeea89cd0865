#ifndef TENON_COORDINATOR_SCHEDULER_FAULT_HISTORY_H_
#define TENON_COORDINATOR_SCHEDULER_FAULT_HISTORY_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "coordinator/scheduler/job_run.h"

namespace tenon {

// What has gone wrong in one job: which workers it should keep away from, and when it gives up.
class FaultHistory {
 public:
  // From best to worst.
  enum class Standing : uint8_t { kGood, kUnreadable, kCannotRead, kFailing };

  // A worker is suspected for `suspicion` after its last fault.
  FaultHistory(uint32_t max_attempts, absl::Duration suspicion)
      : max_attempts_(max_attempts), suspicion_(suspicion) {}

  // Where the latest fault was and what it was, for the errors below. Empty if there was none.
  const std::string& last_fault() const { return last_fault_; }
  void set_last_fault(std::string description) { last_fault_ = std::move(description); }

  // Each returns the job's error if this was one failure too many.
  absl::Status CountFailure(TaskId task);
  absl::Status CountFailedFetch(const std::string& reader, const std::string& holder,
                                absl::Time now);

  // Many readers trip over one fault. Those that started before the holder's blocks were given up
  // say nothing about the blocks that it has made since.
  void NoteBlocksLost(const std::string& holder, uint64_t last_attempt);
  bool IsOldNews(const std::string& holder, uint64_t reading_attempt) const;

  void Suspect(const std::string& worker_id, Standing standing, absl::Time now);
  Standing StandingOf(const std::string& worker_id) const;
  // Ends the suspicions that have run their time.
  void Forgive(absl::Time now);

 private:
  struct Suspicion {
    Standing standing = Standing::kGood;
    absl::Time until;
  };

  const uint32_t max_attempts_;
  const absl::Duration suspicion_;
  std::string last_fault_;
  std::map<TaskId, uint32_t> task_failures_;
  // By reader, then by holder.
  std::map<std::string, std::map<std::string, uint32_t>> failed_fetches_;
  std::map<std::string, uint64_t> blocks_lost_after_;
  std::map<std::string, Suspicion> suspects_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_FAULT_HISTORY_H_
