#ifndef TENON_TESTS_SIMULATION_SCENARIO_H_
#define TENON_TESTS_SIMULATION_SCENARIO_H_

#include <cstdint>
#include <vector>

#include "absl/time/time.h"
#include "tests/simulation/model_job.h"

namespace tenon::simulation {

enum class Fault : uint8_t {
  kKill,
  kKillAndRestart,
  kKillAll,
  kPause,
  kAdd,
  kDrain,
  kSlowDown,
  kStickAttempt,
  kBreakStream,
  kSilenceStream,
  kDelayStream,
  kCutPair,
  kDamageBlock,
  kFailDisk,
  kCancel,
  kRestartCoordinator,
  kCount,
};

// What no scheduler can survive. It shows that the checks have teeth.
enum class Sabotage : uint8_t {
  kNone,
  kWorkerSwapsRow,
  kWorkerHidesWrongGuess,
  kWorkerMiscountsLines,
  kShellReusesAttemptIds,
  kShellOverstatesSlots,
  kShellHidesLostWorker,
  kShellNeverTicks,
};

struct Scenario {
  struct TimedFault {
    absl::Duration after;
    Fault fault = Fault::kKill;
  };

  // For the luck of the run: victims, delays and the lengths of tasks.
  uint64_t seed = 0;
  // The slots of each worker at the start.
  std::vector<uint32_t> workers;
  std::vector<ModelJob> jobs;
  std::vector<TimedFault> faults;
  absl::Duration tick_interval = absl::Milliseconds(250);
  uint32_t repeated_result_percent = 0;
  // A run without one cannot restart its coordinator.
  bool keeps_journal = true;
  // Reading the clock would cost a small run more than its scheduling does.
  bool is_timed = false;
  Sabotage sabotage = Sabotage::kNone;
};

Scenario RandomScenario(uint64_t seed);

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_SCENARIO_H_
