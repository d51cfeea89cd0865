#ifndef TENON_COORDINATOR_PLANNER_RESULT_LAYOUT_H_
#define TENON_COORDINATOR_PLANNER_RESULT_LAYOUT_H_

#include <array>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "coordinator/planner/scope.h"
#include "coordinator/planner/side_layout.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// What is wanted of a join's rows, bound by a Scope.
struct ResultRequest {
  std::optional<v1::Expr> condition;
  std::vector<OutputColumn> columns;
  bool sort = false;
  // By side: whether its rows will be kept as records, rather than streamed.
  std::array<bool, 2> is_stored = {};
};

// Makes the pipeline from joined rows to output, and asks `sides` for what it needs. Its sink is a
// Write. With `sort`, it has one more slot than that says, the first, by which to order the rows.
absl::StatusOr<v1::Pipeline> LayOutResult(const Scope& scope, const ResultRequest& request,
                                          std::array<SideLayout, 2>& sides);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_RESULT_LAYOUT_H_
