#ifndef TENON_CORE_STEPS_EXPRESSION_STEPS_H_
#define TENON_CORE_STEPS_EXPRESSION_STEPS_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "core/memory/memory_pool.h"
#include "core/row/operator.h"
#include "tenon/v1/expr.pb.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

// Passes on the rows for which `condition` is true. With `ahead_of_join`, it counts the others
// there, and passes on those for which the condition fails.
absl::StatusOr<std::unique_ptr<Operator>> NewFilter(MemoryPool& pool, const v1::Expr& condition,
                                                    v1::Counts::JoinSide* ahead_of_join,
                                                    std::unique_ptr<Operator> next);

// Adds a slot for each of `exprs`, in order.
absl::StatusOr<std::unique_ptr<Operator>> NewCompute(MemoryPool& pool,
                                                     const std::vector<const v1::Expr*>& exprs,
                                                     std::unique_ptr<Operator> next);

}  // namespace tenon

#endif  // TENON_CORE_STEPS_EXPRESSION_STEPS_H_
