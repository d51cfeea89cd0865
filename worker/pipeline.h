#ifndef TENON_WORKER_PIPELINE_H_
#define TENON_WORKER_PIPELINE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/row/operator.h"
#include "worker/attempt.h"

namespace tenon {

// Makes the operators of `pipeline`. One that feeds the streamed side of a broadcast join goes on
// through that join and its own pipeline, and this waits for the table.
absl::StatusOr<std::unique_ptr<Operator>> BuildPipeline(Attempt& attempt,
                                                        const v1::Pipeline& pipeline);

}  // namespace tenon

#endif  // TENON_WORKER_PIPELINE_H_
