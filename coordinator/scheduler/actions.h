#ifndef TENON_COORDINATOR_SCHEDULER_ACTIONS_H_
#define TENON_COORDINATOR_SCHEDULER_ACTIONS_H_

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "coordinator/scheduler/job_run.h"
#include "core/plan/assignment.h"
#include "core/storage/staged_output.h"
#include "tenon/v1/status.pb.h"

namespace tenon {

// What the scheduler asks of the shell around it.

struct StartAttempt {
  std::string worker_id;
  Assignment assignment;
  TaskId task;
};

// The worker still reports on the attempt, and its slot is taken until then.
struct CancelAttempt {
  std::string worker_id;
  uint64_t attempt = 0;
};

// Worth keeping for a restart.
struct RecordCompletion {
  std::string job_id;
  Completion completion;
};

// The scheduler has forgotten the job. The shell has the workers release it, which also cancels its
// attempts, and then commits or discards the output.
struct EndJob {
  std::string job_id;
  absl::Status status;
  std::vector<StagedPart> parts;
  // With its stages, and its report if `status` is OK.
  v1::JobStatus last_seen;
};

// The scheduler has forgotten the worker: its lease ran out, or it has drained.
struct DropWorker {
  std::string worker_id;
  bool has_drained = false;
};

using Action = std::variant<StartAttempt, CancelAttempt, RecordCompletion, EndJob, DropWorker>;
using Actions = std::vector<Action>;

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_ACTIONS_H_
