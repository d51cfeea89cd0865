#ifndef TENON_TESTS_SIMULATION_SIMULATION_H_
#define TENON_TESTS_SIMULATION_SIMULATION_H_

#include <string>

#include "tests/simulation/model_shell.h"
#include "tests/simulation/scenario.h"
#include "tests/simulation/world.h"

namespace tenon::simulation {

struct Outcome {
  // The first rule that was broken. Empty if none was.
  std::string violation;
  Tally tally;
  Effort effort;
  // On the simulated clock.
  absl::Duration duration;
};

// Drives the real scheduler through the scenario, until every job has ended or a rule is broken.
Outcome Simulate(const Scenario& scenario);

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_SIMULATION_H_
