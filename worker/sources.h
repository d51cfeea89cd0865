#ifndef TENON_WORKER_SOURCES_H_
#define TENON_WORKER_SOURCES_H_

#include "absl/status/status.h"
#include "worker/attempt.h"

namespace tenon {

// Runs the attempt's stage: reads its source, and pushes the rows through its pipelines.
absl::Status RunStage(Attempt& attempt);

}  // namespace tenon

#endif  // TENON_WORKER_SOURCES_H_
