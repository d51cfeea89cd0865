#ifndef TENON_CORE_STEPS_KEY_WATCHER_H_
#define TENON_CORE_STEPS_KEY_WATCHER_H_

#include <memory>

#include "core/row/operator.h"
#include "tenon/v1/plan.pb.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

// Counts null keys, drops them if the step says so, and samples the others for frequent ones.
std::unique_ptr<Operator> NewKeyWatcher(const v1::Step::WatchKeys& step,
                                        v1::Counts::JoinSide& counts,
                                        std::unique_ptr<Operator> next);

}  // namespace tenon

#endif  // TENON_CORE_STEPS_KEY_WATCHER_H_
