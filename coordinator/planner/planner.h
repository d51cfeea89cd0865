#ifndef TENON_COORDINATOR_PLANNER_PLANNER_H_
#define TENON_COORDINATOR_PLANNER_PLANNER_H_

#include <string>

#include "absl/status/statusor.h"
#include "core/storage/staged_output.h"
#include "core/storage/storage.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

enum class Placement : uint8_t {
  // All tasks run in this process, and can share one output file.
  kEmbedded,
  kCluster,
};

struct PlannedJob {
  v1::Plan plan;
  OutputTarget target;
};

// Lists the inputs, reads their headers, binds the names and freezes the plan. Writes nothing.
absl::StatusOr<PlannedJob> PlanJob(Storage& storage, const v1::JobSpec& spec,
                                   const v1::Capacity& capacity, Placement placement);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_PLANNER_H_
