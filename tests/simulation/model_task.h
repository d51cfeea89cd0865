#ifndef TENON_TESTS_SIMULATION_MODEL_TASK_H_
#define TENON_TESTS_SIMULATION_MODEL_TASK_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "core/plan/assignment.h"
#include "tests/simulation/job_data.h"
#include "tests/simulation/scenario.h"
#include "tests/simulation/world.h"

namespace tenon::simulation {

struct TaskPlace {
  World& world;
  JobData& data;
  const std::string& worker_id;
  absl::FunctionRef<bool(const std::string& holder)> can_reach;
  Sabotage sabotage = Sabotage::kNone;
};

// Does what a worker would, knowing only the assignment and the files. The result lacks its
// shuffles, which are bulky: JobData::DescribeBlocks adds them when it is sent.
v1::TaskResult RunModelTask(const Assignment& assignment, const TaskPlace& place);

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_MODEL_TASK_H_
