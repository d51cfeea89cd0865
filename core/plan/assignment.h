#ifndef TENON_CORE_PLAN_ASSIGNMENT_H_
#define TENON_CORE_PLAN_ASSIGNMENT_H_

#include <cstdint>
#include <map>
#include <memory>

#include "tenon/v1/task.pb.h"

namespace tenon {

// All that a worker needs to run an attempt.
struct Assignment {
  v1::Task task;
  // By shuffle, for each that the task's stage reads. Many assignments share one.
  std::map<uint32_t, std::shared_ptr<const v1::Manifest>> manifests;
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_ASSIGNMENT_H_
