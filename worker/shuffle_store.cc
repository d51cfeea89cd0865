#include "worker/shuffle_store.h"

namespace tenon {
namespace {

absl::Status LostError() { return absl::UnavailableError("the worker no longer has these blocks"); }

}  // namespace

void JobBlocks::Publish(uint64_t attempt, uint32_t shuffle, Segments segments) {
  auto shared = std::make_shared<const Segments>(std::move(segments));
  const std::lock_guard lock(mutex_);
  published_[{attempt, shuffle}] = std::move(shared);
}

absl::StatusOr<std::shared_ptr<const Segments>> JobBlocks::Find(uint64_t attempt,
                                                                uint32_t shuffle) const {
  const std::lock_guard lock(mutex_);
  const auto found = published_.find({attempt, shuffle});
  if (found == published_.end()) return LostError();
  return found->second;
}

ShuffleStore::ShuffleStore(MemoryPool& pool, std::string scratch_folder)
    : scratch_folder_(std::move(scratch_folder)) {
  pool.SetReclaimer([this] { return spiller_.SpillOne(); });
}

std::shared_ptr<JobBlocks> ShuffleStore::FindOrAdd(const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<JobBlocks>& job = jobs_[job_id];
  if (job == nullptr) job = std::make_shared<JobBlocks>(spiller_, scratch_folder_);
  return job;
}

absl::StatusOr<std::shared_ptr<JobBlocks>> ShuffleStore::Find(const std::string& job_id) const {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find(job_id);
  if (found == jobs_.end()) return LostError();
  return found->second;
}

void ShuffleStore::Release(const std::string& job_id) {
  // Declared first, so that large files are closed after the lock is dropped.
  decltype(jobs_)::node_type released;
  const std::lock_guard lock(mutex_);
  released = jobs_.extract(job_id);
}

std::vector<std::string> ShuffleStore::JobIds() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> ids;
  ids.reserve(jobs_.size());
  for (const auto& [id, job] : jobs_) ids.push_back(id);
  return ids;
}

}  // namespace tenon
