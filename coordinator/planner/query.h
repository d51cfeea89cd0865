#ifndef TENON_COORDINATOR_PLANNER_QUERY_H_
#define TENON_COORDINATOR_PLANNER_QUERY_H_

#include <array>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/expr/parser.h"
#include "tenon/v1/job.pb.h"

namespace tenon {

// A job's tree, checked and parsed but not yet bound. It points into the tree.
struct Query {
  const v1::Join* join = nullptr;
  // By side.
  std::array<const v1::Read*, 2> reads = {};
  std::optional<v1::Expr> condition;
  std::optional<std::vector<SelectItem>> select;
};

// Touches no input. All its errors are InvalidArgument.
absl::StatusOr<Query> ParseQuery(const v1::Relation& tree);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_QUERY_H_
