#ifndef TENON_COORDINATOR_PLANNER_OUTPUT_FORMAT_H_
#define TENON_COORDINATOR_PLANNER_OUTPUT_FORMAT_H_

#include <array>
#include <vector>

#include "absl/status/statusor.h"
#include "coordinator/planner/scope.h"
#include "core/storage/staged_output.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// Settles the delimiter, the null text and the header. Leaves the target alone.
absl::StatusOr<v1::TextOutput> ChooseOutputFormat(const v1::OutputSpec& spec,
                                                  const OutputTarget& target,
                                                  const std::array<const v1::Table*, 2>& tables,
                                                  const std::vector<OutputColumn>& columns);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_OUTPUT_FORMAT_H_
