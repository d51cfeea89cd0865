#ifndef TENON_COORDINATOR_SCHEDULER_WORKER_ROSTER_H_
#define TENON_COORDINATOR_SCHEDULER_WORKER_ROSTER_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "coordinator/scheduler/job_run.h"

namespace tenon {

struct WorkerInfo {
  std::string id;
  std::string address;
  // Zero for one that is known from the journal and has yet to reconnect.
  uint32_t slots = 0;
  // As in Capacity.
  uint64_t broadcast_bytes = 0;
  uint64_t task_bytes = 0;
};

// The live workers, and which have room for a task.
class WorkerRoster {
 public:
  struct Worker {
    WorkerInfo info;
    WorkerRef ref;
    absl::Time last_heard;
    std::set<uint64_t> attempts;
    uint64_t last_attempt = 0;
    bool is_draining = false;

    bool takes_tasks() const { return info.slots != 0 && !is_draining; }
  };

  // Adds a worker, or completes what is known of it.
  void Join(const WorkerInfo& info, absl::Time now);
  void Remove(const std::string& id);

  // Null if there is no such worker.
  const Worker* Find(const std::string& id) const;
  // Changes a worker, if there is one with this id.
  void Update(const std::string& id, absl::FunctionRef<void(Worker&)> change);

  // The worker with the most free slots of those that `is_wanted`, and of those the one that has
  // waited longest. Null if there is none.
  const Worker* Pick(absl::FunctionRef<bool(const Worker&)> is_wanted) const;
  bool has_free_slot() const { return !free_.empty(); }

  const std::map<std::string, Worker>& all() const { return workers_; }
  // Those that take tasks.
  size_t active() const { return active_; }

 private:
  using FreeKey = std::tuple<int64_t, uint64_t, absl::string_view>;

  static FreeKey KeyOf(const Worker& worker);
  void Unlist(const Worker& worker);

  std::map<std::string, Worker> workers_;
  std::map<FreeKey, const Worker*> free_;
  size_t active_ = 0;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_WORKER_ROSTER_H_
