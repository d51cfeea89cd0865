#ifndef TENON_WORKER_TABLE_MEMORY_H_
#define TENON_WORKER_TABLE_MEMORY_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "worker/broadcast.h"

namespace tenon {

// Shares out the memory that cannot be spilled, that of hash tables and sorts, among the tasks of
// all jobs. Broadcast tables stay for later tasks until their room is needed. Thread-safe.
class TableMemory {
 public:
  struct Need {
    std::string job_id;
    // For the task alone.
    uint64_t own_bytes = 0;
    // By join.
    std::map<uint32_t, uint64_t> broadcast_bytes;
  };

  class Lease {
   public:
    Lease(TableMemory& memory, uint64_t own_bytes) : memory_(memory), own_bytes_(own_bytes) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Broadcast& broadcast(uint32_t join) const { return *broadcasts_.at(join); }

   private:
    friend class TableMemory;

    TableMemory& memory_;
    const uint64_t own_bytes_;
    std::map<uint32_t, std::shared_ptr<Broadcast>> broadcasts_;
  };

  explicit TableMemory(uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}

  // Waits for room, first come first served. A task gets all that it needs at once, and asks for no
  // more, so tasks cannot deadlock.
  absl::StatusOr<std::unique_ptr<Lease>> Acquire(const Need& need,
                                                 const std::atomic<bool>& cancelled);

  void ReleaseJob(const std::string& job_id);

 private:
  struct Cached {
    // In use while a lease shares it.
    std::shared_ptr<Broadcast> broadcast;
    uint64_t bytes = 0;
    bool job_ended = false;
  };

  bool MakeRoom(const Need& need);
  template <typename Predicate>
  void DropIdle(Predicate should_drop);

  const uint64_t limit_bytes_;

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t used_bytes_ = 0;
  int leases_ = 0;
  std::list<const Need*> waiting_;
  std::map<std::pair<std::string, uint32_t>, Cached> cached_;
};

}  // namespace tenon

#endif  // TENON_WORKER_TABLE_MEMORY_H_
