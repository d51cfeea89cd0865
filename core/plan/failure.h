#ifndef TENON_CORE_PLAN_FAILURE_H_
#define TENON_CORE_PLAN_FAILURE_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

// Marks an error as a failure to read the blocks that a worker holds, so that they are made again.
absl::Status BlameHolder(absl::Status error, absl::string_view worker_id);

// An error with its Origin and its blame, as a task reports it.
v1::Failure ToFailure(const absl::Status& error);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_FAILURE_H_
