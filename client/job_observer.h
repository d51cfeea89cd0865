#ifndef TENON_CLIENT_JOB_OBSERVER_H_
#define TENON_CLIENT_JOB_OBSERVER_H_

#include <functional>

#include "tenon/v1/status.pb.h"

namespace tenon {

// Called a few times a second while a job runs. Gives false to cancel it.
using JobObserver = std::function<bool(const v1::JobStatus&)>;

}  // namespace tenon

#endif  // TENON_CLIENT_JOB_OBSERVER_H_
