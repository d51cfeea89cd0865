#include "tests/simulation/scenario.h"

#include "absl/strings/str_cat.h"
#include "tests/simulation/world.h"

namespace tenon::simulation {
namespace {

constexpr absl::Duration kBusyTime = absl::Seconds(12);

ModelJob RandomJob(Dice& dice) {
  constexpr std::array kKinds = {v1::Join::KIND_FULL, v1::Join::KIND_LEFT, v1::Join::KIND_RIGHT};
  ModelJob job;
  job.submitted_after = dice.UpTo(kBusyTime / 2);
  job.kind = kKinds[dice.Below(kKinds.size())];
  job.tables.resize(dice.Chance(25) ? 1 : 2);
  // Large enough that small files share a task.
  job.row_bytes = 20000;
  job.split_bytes = dice.Chance(5) ? job.row_bytes * 2 / 3 : job.row_bytes * dice.Between(3, 9);
  for (std::vector<uint32_t>& files : job.tables) {
    files.resize(dice.Between(1, 3));
    for (uint32_t& rows : files) rows = dice.Between(1, dice.Chance(40) ? 2 : 24);
  }
  if (dice.Chance(50)) job.broadcast_side = dice.Below(2);
  if (dice.Chance(30)) job.max_broadcast_bytes = 4 * job.row_bytes;
  job.scans_once = dice.Chance(50);
  job.sorts = dice.Chance(25);
  job.gathers = dice.Chance(25);
  job.partitions = dice.Between(1, 8);
  job.planned_slots = dice.Between(1, 8);
  job.task_time = absl::Milliseconds(dice.Between(50, 1500));
  job.hot_percent = dice.Chance(40) ? 80 : 0;
  job.misleading_percent = dice.Chance(50) ? 30 : 0;
  if (dice.Chance(10)) {
    Row& row = job.bad_row.emplace();
    row.table = dice.Below(job.tables.size());
    row.file = dice.Below(job.tables[row.table].size());
    row.number = dice.Below(job.tables[row.table][row.file]);
  }
  return job;
}

}  // namespace

Scenario RandomScenario(uint64_t seed) {
  Dice dice(~seed);
  Scenario scenario = {.seed = seed};
  scenario.workers.resize(dice.Between(1, 5));
  for (uint32_t& slots : scenario.workers) slots = dice.Between(1, 6);
  for (uint64_t count = dice.Between(1, 4); count > 0; --count) {
    scenario.jobs.push_back(RandomJob(dice));
    scenario.jobs.back().id = absl::StrCat("job-", scenario.jobs.size());
  }
  scenario.repeated_result_percent = dice.Chance(50) ? 20 : 0;

  // A few kinds a run, so that some runs meet one kind again and again.
  std::vector<Fault> kinds(dice.Between(1, 6));
  for (Fault& kind : kinds)
    kind = static_cast<Fault>(dice.Below(static_cast<uint64_t>(Fault::kCount)));
  for (uint64_t count = dice.Below(dice.Chance(50) ? 4 : 16); count > 0; --count) {
    scenario.faults.push_back({dice.UpTo(kBusyTime), kinds[dice.Below(kinds.size())]});
  }
  return scenario;
}

}  // namespace tenon::simulation
