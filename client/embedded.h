#ifndef TENON_CLIENT_EMBEDDED_H_
#define TENON_CLIENT_EMBEDDED_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/job_observer.h"
#include "coordinator/planner/planner.h"
#include "core/memory/budget.h"
#include "core/storage/storage.h"
#include "tenon/v1/job.pb.h"

namespace tenon {

// The planner, the scheduler and the tasks of a cluster, called directly in this process, with no
// socket, journal or token.

struct EmbeddedJob {
  v1::OutputSpec output;
  PlannedJob planned;
  Budget budget;
};

// `memory_bytes` is for the whole process, the plan included.
absl::StatusOr<EmbeddedJob> PlanEmbedded(Storage& storage, const v1::JobSpec& spec,
                                         uint64_t memory_bytes, uint32_t threads);

v1::Capacity CapacityOf(const Budget& budget);

// `storage` must be the one that the job was planned on, since it holds any streams open. Gives
// Cancelled if the observer asks, or if the reader of the output goes away.
absl::StatusOr<v1::Report> RunEmbedded(Storage& storage, EmbeddedJob job,
                                       const std::string& scratch_folder,
                                       const JobObserver& observer);

}  // namespace tenon

#endif  // TENON_CLIENT_EMBEDDED_H_
