#ifndef TENON_COORDINATOR_SCHEDULER_COUNTS_H_
#define TENON_COORDINATOR_SCHEDULER_COUNTS_H_

#include "tenon/v1/task.pb.h"

namespace tenon {

void AddCounts(const v1::Counts& more, v1::Counts& total);

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_COUNTS_H_
