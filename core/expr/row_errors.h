#ifndef TENON_CORE_EXPR_ROW_ERRORS_H_
#define TENON_CORE_EXPR_ROW_ERRORS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "core/expr/program.h"

namespace tenon {

// Puts into words the error `state` that `row` has after `program` ran on `batch`.
absl::Status DescribeRowError(const Program& program, const Batch& batch, uint32_t row,
                              uint32_t state);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_ROW_ERRORS_H_
