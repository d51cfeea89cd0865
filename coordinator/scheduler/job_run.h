#ifndef TENON_COORDINATOR_SCHEDULER_JOB_RUN_H_
#define TENON_COORDINATOR_SCHEDULER_JOB_RUN_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/status/status.h"
#include "coordinator/scheduler/stage_graph.h"
#include "coordinator/scheduler/task_cutter.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

struct TaskId {
  uint32_t stage = 0;
  uint32_t index = 0;

  auto operator<=>(const TaskId&) const = default;
};

using WorkerRef = std::shared_ptr<const v1::Manifest::Holder>;

// An attempt that ran to its end, or to a fault in the data.
struct Completion {
  TaskId task;
  WorkerRef worker;
  v1::TaskResult result;
};

// Which tasks of one job exist, which may run, and whose results count. It knows nothing of time,
// or of what workers are doing.
//
// A split's result, or its error, counts only once the split before it has been accepted and is
// seen to end where this one started. Otherwise the split runs again from there.
class JobRun {
 public:
  struct Task {
    enum class Phase : uint8_t { kPending, kRunning, kUnproven, kDone, kLost };

    TaskCut cut;
    Phase phase = Phase::kPending;
    // Whether its result is in the sums. A rerun gives the same one.
    bool is_counted = false;
    // For a scan: where its first row starts, and the file's lines before that.
    std::optional<uint64_t> start_offset;
    uint64_t lines_before = 0;
    // Of the accepted attempt.
    uint64_t attempt = 0;
    WorkerRef worker;
    absl::InlinedVector<WriterSummary, 1> shuffles;
    Volume output;
    uint64_t reduced_bytes = 0;
  };

  struct Stage {
    bool is_cut = false;
    std::vector<Task> tasks;
    absl::btree_set<uint32_t> pending;
    std::map<uint32_t, Completion> unproven;
    // Done, but their blocks are gone. They run again only if those are still needed.
    std::vector<uint32_t> lost;
    size_t unfinished = 0;
    size_t uncounted = 0;
    uint64_t first_turn = 0;
    std::vector<std::string> splitters;
    // Rows of sliced partitions that no task has yet reported reading.
    int64_t unread_rows = 0;
  };

  explicit JobRun(std::shared_ptr<const v1::Plan> plan);

  // The earliest pending task whose inputs are all there.
  std::optional<TaskId> NextTask() const;
  bool HasInputs(uint32_t stage) const;

  void Start(TaskId id);
  // For a running task that no longer has an attempt.
  void Requeue(TaskId id);

  // For a running task. Returns the completions that this lets it accept, in order.
  std::vector<Completion> Complete(Completion completion);

  // Takes a completion that an earlier run of this job accepted, in the order that it did.
  absl::Status Restore(const Completion& completion);

  void LoseBlocks(const std::string& worker_id);

  // Not OK once the job has failed.
  const absl::Status& failure() const { return failure_; }
  // Once every task has been accepted, even if some are running again for blocks that were lost.
  bool is_done() const;

  const v1::Plan& plan() const { return *plan_; }
  const StageGraph& graph() const { return graph_; }
  const std::vector<Stage>& stages() const { return stages_; }
  const Task& task(TaskId id) const { return stages_[id.stage].tasks[id.index]; }
  const ShuffleLedger& ledger(uint32_t shuffle) const { return ledgers_[shuffle]; }
  const v1::Counts& counts() const { return counts_; }
  // Changes whenever the shuffle's manifest does.
  uint64_t manifest_version(uint32_t shuffle) const { return manifest_versions_[shuffle]; }
  uint64_t lost_reruns() const { return lost_reruns_; }
  uint64_t split_reruns() const { return split_reruns_; }

 private:
  Task& TaskAt(TaskId id) { return stages_[id.stage].tasks[id.index]; }
  bool IsWellFormed(const Completion& completion) const;
  void Accept(const Completion& completion);
  void Count(const Completion& completion);
  absl::Status Locate(const v1::Failure& failure) const;

  // Cuts the stages that can now be cut, and reviews the lost tasks.
  void Advance();
  void Cut(uint32_t index);
  // Queues the lost tasks whose blocks are needed, and unqueues those whose blocks no longer are.
  void ReviewLostTasks();

  const std::shared_ptr<const v1::Plan> plan_;
  StageGraph graph_;
  std::vector<Stage> stages_;
  std::vector<ShuffleLedger> ledgers_;
  std::vector<uint64_t> manifest_versions_;
  v1::Counts counts_;
  uint64_t next_turn_ = 0;
  uint64_t lost_reruns_ = 0;
  uint64_t split_reruns_ = 0;
  absl::Status failure_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_JOB_RUN_H_
