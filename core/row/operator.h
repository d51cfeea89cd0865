#ifndef TENON_CORE_ROW_OPERATOR_H_
#define TENON_CORE_ROW_OPERATOR_H_

#include "absl/status/status.h"
#include "core/row/batch.h"

namespace tenon {

// One step of a pipeline. It owns the steps that follow it, and pushes its rows to them.
class Operator {
 public:
  virtual ~Operator() = default;

  // `batch` has at least one row.
  virtual absl::Status Push(const Batch& batch) = 0;

  // Called once, after the last batch, unless the task has failed.
  virtual absl::Status Finish() = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_ROW_OPERATOR_H_
