// Runs the simulation on a large cluster, and prints how fast and how large the scheduler is.

#include <sys/resource.h>

#include <cstdio>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "tests/simulation/simulation.h"

namespace tenon::simulation {
namespace {

constexpr uint32_t kWorkers = 1000;
constexpr uint32_t kSlots = 4;
constexpr uint32_t kDefaultPartitions = 8192;
constexpr uint32_t kLostWorkers = 10;
constexpr uint64_t kSplitBytes = uint64_t{256} << 20;
constexpr uint32_t kSplitsPerFile = 8;
// A model row stands for many real ones. Every result still has a size for every partition.
constexpr uint32_t kRowsPerSplit = kUsualFileRows / kSplitsPerFile;
// As in the dispatcher.
constexpr absl::Duration kTickInterval = absl::Milliseconds(50);
constexpr absl::Duration kTaskTime = absl::Seconds(4);

Scenario ShuffleJoin(uint32_t scan_tasks, uint32_t partitions) {
  const uint32_t files = scan_tasks / kSplitsPerFile;
  const auto table = [](uint32_t count) { return std::vector<uint32_t>(count, kUsualFileRows); };
  Scenario scenario = {.workers = std::vector<uint32_t>(kWorkers, kSlots),
                       .tick_interval = kTickInterval,
                       .keeps_journal = false,
                       .is_timed = true};
  scenario.jobs.push_back({.submitted_after = absl::Seconds(1),
                           .tables = {table(files - files / 5), table(files / 5)},
                           .row_bytes = kSplitBytes / kRowsPerSplit,
                           .split_bytes = kSplitBytes,
                           .partitions = partitions,
                           .planned_slots = kWorkers * kSlots,
                           .task_time = kTaskTime,
                           .misleading_percent = 1});
  // Spread over the scans and on into the reduce.
  const absl::Duration span = kTaskTime * scan_tasks / (kWorkers * kSlots) + 2 * kTaskTime;
  for (uint32_t loss = 1; loss <= kLostWorkers; ++loss) {
    scenario.faults.push_back({span * loss / kLostWorkers, Fault::kKillAndRestart});
  }
  return scenario;
}

int Main(uint32_t partitions) {
  absl::PrintF("%d workers of %d slots, %d partitions\n", kWorkers, kSlots, partitions);
  absl::PrintF("%8s %9s %12s %12s %12s %9s\n", "tasks", "attempts", "workers lost", "scheduler s",
               "decisions/s", "peak MiB");
  // From small to large, since a process has only one peak.
  for (const uint32_t scan_tasks : {25000, 50000, 100000}) {
    Outcome outcome = Simulate(ShuffleJoin(scan_tasks, partitions));
    if (!outcome.violation.empty() || outcome.tally["ended: exact"] != 1) {
      absl::FPrintF(stderr, "the job did not end exact. %s\n", outcome.violation);
      return 1;
    }
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    const double seconds = absl::ToDoubleSeconds(outcome.effort.in_scheduler);
    absl::PrintF("%8d %9d %12d %12.2f %12.0f %9d\n", outcome.effort.tasks, outcome.effort.attempts,
                 outcome.tally["worker killed"], seconds, outcome.effort.attempts / seconds,
                 usage.ru_maxrss / 1024);
  }
  return 0;
}

}  // namespace
}  // namespace tenon::simulation

int main(int argc, char** argv) {
  uint32_t partitions = tenon::simulation::kDefaultPartitions;
  if (argc > 2 || (argc == 2 && !absl::SimpleAtoi(argv[1], &partitions)) || partitions == 0 ||
      partitions > 65536) {
    std::fputs("Usage: scheduler-scale [PARTITIONS, from 1 to 65536]\n", stderr);
    return 2;
  }
  return tenon::simulation::Main(partitions);
}
