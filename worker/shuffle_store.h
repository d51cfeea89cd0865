#ifndef TENON_WORKER_SHUFFLE_STORE_H_
#define TENON_WORKER_SHUFFLE_STORE_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/shuffle/segment.h"
#include "core/shuffle/spiller.h"

namespace tenon {

// The blocks that this worker's tasks have made for one job. Thread-safe.
class JobBlocks {
 public:
  JobBlocks(Spiller& spiller, const std::string& scratch_folder)
      : spill_{&spiller, std::make_shared<SpillArea>(scratch_folder, spilled_bytes_)} {}

  const SpillTarget& spill() const { return spill_; }

  // The bytes spilled since the last call. Any task may spill any other's blocks, so each reports
  // whatever has come to the job's account when it ends.
  uint64_t TakeSpilledBytes() { return spilled_bytes_->exchange(0); }

  void Publish(uint64_t attempt, uint32_t shuffle, Segments segments);

  // Unavailable means that the blocks are lost and their task must rerun; it never means "no rows".
  absl::StatusOr<std::shared_ptr<const Segments>> Find(uint64_t attempt, uint32_t shuffle) const;

 private:
  const std::shared_ptr<std::atomic<uint64_t>> spilled_bytes_ =
      std::make_shared<std::atomic<uint64_t>>();
  const SpillTarget spill_;

  mutable std::mutex mutex_;
  std::map<std::pair<uint64_t, uint32_t>, std::shared_ptr<const Segments>> published_;
};

// Keeps each job's blocks until the job ends: in memory while the pool has room, and otherwise on
// the scratch disk. Thread-safe.
class ShuffleStore {
 public:
  ShuffleStore(MemoryPool& pool, std::string scratch_folder);

  std::shared_ptr<JobBlocks> FindOrAdd(const std::string& job_id);

  // Unavailable if there is no such job.
  absl::StatusOr<std::shared_ptr<JobBlocks>> Find(const std::string& job_id) const;

  // The blocks go when their last reader does.
  void Release(const std::string& job_id);

  std::vector<std::string> JobIds() const;

 private:
  const std::string scratch_folder_;
  Spiller spiller_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<JobBlocks>> jobs_;
};

}  // namespace tenon

#endif  // TENON_WORKER_SHUFFLE_STORE_H_
