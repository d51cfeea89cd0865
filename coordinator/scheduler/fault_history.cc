#include "coordinator/scheduler/fault_history.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace tenon {

absl::Status FaultHistory::CountFailure(TaskId task) {
  if (++task_failures_[task] < max_attempts_) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("gave up after ", max_attempts_, " attempts at ", last_fault_));
}

absl::Status FaultHistory::CountFailedFetch(const std::string& reader, const std::string& holder,
                                            absl::Time now) {
  std::map<std::string, uint32_t>& by_holder = failed_fetches_[reader];
  const uint32_t failures = ++by_holder[holder];
  Suspect(holder, Standing::kUnreadable, now);
  // Or else one worker with a bad network would have the blocks of all the others made again.
  if (by_holder.size() > 1) Suspect(reader, Standing::kCannotRead, now);
  if (failures < max_attempts_) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "gave up after ", max_attempts_, " failed fetches, the last in ", last_fault_,
      "\n  Check that each worker can reach the others at their --advertise addresses."));
}

void FaultHistory::NoteBlocksLost(const std::string& holder, uint64_t last_attempt) {
  blocks_lost_after_[holder] = last_attempt;
}

bool FaultHistory::IsOldNews(const std::string& holder, uint64_t reading_attempt) const {
  const auto found = blocks_lost_after_.find(holder);
  return found != blocks_lost_after_.end() && reading_attempt <= found->second;
}

void FaultHistory::Suspect(const std::string& worker_id, Standing standing, absl::Time now) {
  Suspicion& suspicion = suspects_[worker_id];
  suspicion = {std::max(suspicion.standing, standing), now + suspicion_};
}

FaultHistory::Standing FaultHistory::StandingOf(const std::string& worker_id) const {
  const auto found = suspects_.find(worker_id);
  return found == suspects_.end() ? Standing::kGood : found->second.standing;
}

void FaultHistory::Forgive(absl::Time now) {
  std::erase_if(suspects_, [&](const auto& suspect) { return suspect.second.until <= now; });
}

}  // namespace tenon
