#ifndef TENON_COORDINATOR_PLANNER_DATAFLOW_BUILDER_H_
#define TENON_COORDINATOR_PLANNER_DATAFLOW_BUILDER_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tenon/v1/job.pb.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// Adds the stages and shuffles that belong together to a dataflow. A reference that it returns is
// valid as long as the dataflow.

struct JoinInputShape {
  uint32_t table = 0;
  uint32_t width = 1;
  bool broadcast = false;
};

// Adds a join with its shuffles, and returns its index. The caller sets its `then`.
uint32_t AddJoin(v1::Join::Kind kind, const std::array<JoinInputShape, 2>& inputs,
                 uint32_t partitions, v1::Dataflow& dataflow);

// Adds a join's reduce and remainder stages. Call it after adding the stages that feed the join.
void AddJoinStages(uint32_t join, v1::Dataflow& dataflow);

v1::Stage& AddScanStage(const std::string& name, const v1::Scan& scan, v1::Dataflow& dataflow);

// Each of these takes a pipeline that is in the dataflow, and sends its rows through a shuffle to
// new stages. It returns the last new pipeline, which has the sink that `from` had.

// Brings the rows to one task, in order.
v1::Pipeline& AddGather(v1::Pipeline& from, v1::Dataflow& dataflow);

// Orders the rows by their first slot, across all tasks, and drops that slot.
v1::Pipeline& AddSort(v1::Pipeline& from, v1::Dataflow& dataflow);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_DATAFLOW_BUILDER_H_
