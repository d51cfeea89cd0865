#ifndef TENON_COORDINATOR_SCHEDULER_TASK_CUTTER_H_
#define TENON_COORDINATOR_SCHEDULER_TASK_CUTTER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "coordinator/scheduler/shuffle_ledger.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// The piece of its stage that a task does.
struct TaskCut {
  // Splits for a scan, and partitions otherwise.
  uint32_t first = 0;
  uint32_t count = 0;
  // If not zero, it reads only these writers: of its one input, or of a reduce's streamed side.
  uint32_t first_writer = 0;
  uint32_t writers = 0;
  // As in Task.
  std::optional<uint8_t> streamed_side;
};

// What the finished stages have shown.
struct Measurements {
  // By shuffle.
  absl::Span<const ShuffleLedger> ledgers;
  // For a shuffle: one for each entry of its manifest, null where that has no rows.
  std::function<std::vector<const WriterSummary*>(uint32_t)> writers_of;
  // For a join: the tasks of its reduce stage.
  std::function<std::vector<TaskCut>(uint32_t)> reduce_tasks_of;
};

// Cuts a stage whose inputs are complete. `dataflow` is the plan's, as the scheduler has revised
// it. The same arguments always give the same tasks.
std::vector<TaskCut> CutStage(const v1::Plan& plan, const v1::Dataflow& dataflow, uint32_t stage,
                              const Measurements& measured);

// How many ranges to sort these records in.
uint32_t CountSortRanges(const v1::Plan& plan, Volume volume);

// Whether all workers should hold these records of `join`, beside `other_bytes` of other tables.
bool ShouldBroadcast(const v1::Plan& plan, const v1::HashJoin& join, Volume volume,
                     uint64_t other_bytes);

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_TASK_CUTTER_H_
