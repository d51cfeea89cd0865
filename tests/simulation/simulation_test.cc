#include "tests/simulation/simulation.h"

#include <cstdlib>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon::simulation {
namespace {

using ::testing::HasSubstr;

constexpr uint64_t kSeeds = 1000;
constexpr uint64_t kLongSeeds = 100000;

constexpr absl::string_view kMustHappen[] = {
    // Plans.
    "broadcast", "broadcast abandoned", "partition sliced", "self-join", "gather",
    "sort in several ranges", "files sharing a task", "split inside one row",
    // Faults.
    "message lost", "stream broken", "stream silent", "stream delayed", "result repeated",
    "result from an earlier call", "worker killed", "worker restarted", "worker paused",
    "worker added", "attempt slow", "attempt stuck", "fetch cut off", "unreachable holder",
    "damaged block", "disk failed", "false row", "false error", "journal replayed",
    "journal lost its tail",
    // The scheduler's answers.
    "lease ran out", "holder never came back", "worker drained", "task retried", "split rerun",
    "backup started", "attempt outrun", "ended: exact", "ended: bad row", "ended: cancelled",
    "ended: no worker", "ended: too many attempts", "ended: too many fetches"};

TEST(Simulation, KeepsEveryRuleThroughEveryKindOfFault) {
  const char* const long_tests = std::getenv("TENON_LONG_TESTS");
  const bool is_long = long_tests != nullptr && absl::string_view(long_tests) == "1";
  Tally tally;
  for (uint64_t seed = 0; seed < (is_long ? kLongSeeds : kSeeds); ++seed) {
    const Outcome outcome = Simulate(RandomScenario(seed));
    ASSERT_EQ(outcome.violation, "") << "seed " << seed << ", after " << outcome.duration;
    for (const auto& [what, count] : outcome.tally) tally[what] += count;
  }
  for (const absl::string_view what : kMustHappen) {
    EXPECT_GT(tally[what], 0U) << what;
    RecordProperty(std::string(what), absl::StrCat(tally[what]));
  }
}

TEST(Simulation, ASeedFixesTheRun) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const Outcome first = Simulate(RandomScenario(seed));
    const Outcome second = Simulate(RandomScenario(seed));
    EXPECT_EQ(first.tally, second.tally) << "seed " << seed;
    EXPECT_EQ(first.duration, second.duration) << "seed " << seed;
  }
}

std::string FirstViolationWith(Sabotage sabotage) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Scenario scenario = RandomScenario(seed);
    scenario.sabotage = sabotage;
    const Outcome outcome = Simulate(scenario);
    if (!outcome.violation.empty()) return outcome.violation;
  }
  return "none";
}

TEST(Simulation, ObjectsToAWorkerThatMisbehaves) {
  EXPECT_THAT(FirstViolationWith(Sabotage::kWorkerSwapsRow), HasSubstr("each row exactly once"));
  EXPECT_THAT(FirstViolationWith(Sabotage::kWorkerHidesWrongGuess),
              testing::AnyOf(HasSubstr("a false row"), HasSubstr("without cause")));
  EXPECT_THAT(FirstViolationWith(Sabotage::kWorkerMiscountsLines), HasSubstr("bad row and not"));
}

TEST(Simulation, ObjectsToAShellThatMisbehaves) {
  EXPECT_THAT(FirstViolationWith(Sabotage::kShellReusesAttemptIds), HasSubstr("id was reused"));
  EXPECT_THAT(FirstViolationWith(Sabotage::kShellOverstatesSlots), HasSubstr("than slots"));
  EXPECT_THAT(FirstViolationWith(Sabotage::kShellHidesLostWorker), HasSubstr("were lost with"));
  EXPECT_THAT(FirstViolationWith(Sabotage::kShellNeverTicks), HasSubstr("never ended"));
}

}  // namespace
}  // namespace tenon::simulation
