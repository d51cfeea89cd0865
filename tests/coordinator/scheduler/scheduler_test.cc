#include "gmock/gmock.h"
#include "tests/coordinator/scheduler/scheduler_rig.h"
#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class SchedulerTest : public SchedulerRig {
 protected:
  // Leaves one split's blocks on each of w1, w2..., and the two reduce tasks running.
  void ScanOnEachOf(uint32_t workers, const simulation::ModelJob& job) {
    for (uint32_t index = 1; index <= workers; ++index) Join(absl::StrCat("w", index), 1);
    Submit(job);
    for (uint32_t index = 1; index <= workers; ++index) {
      Finish(absl::StrCat("a scan ", index - 1, " on w", index));
    }
    ASSERT_THAT(Running(), ElementsAre("a reduce 0 on w1", "a reduce 1 on w2"));
  }

  v1::Report FinishAll() {
    while (!ended_.contains("a") && !Running().empty()) Finish(Running()[0]);
    EXPECT_TRUE(ended_.contains("a"));
    EXPECT_OK(ended_["a"].status);
    return ended_["a"].last_seen.report();
  }
};

TEST_F(SchedulerTest, ASplitCountsOnlyAfterTheOneBeforeIt) {
  Join("w1", 2);
  Submit(Job("a", 2));
  Finish("a scan 1 on w1");
  EXPECT_THAT(journal_["a"].completions, IsEmpty());
  Finish("a scan 0 on w1");
  EXPECT_EQ(journal_["a"].completions.size(), 2U);
}

TEST_F(SchedulerTest, AWrongGuessRunsAgainAndOnlyATrueErrorIsReported) {
  simulation::ModelJob job = Job("a", 2);
  job.misleading_percent = 100;
  job.bad_row = {.number = 15};
  Join("w1", 2);
  Submit(job);
  Finish("a scan 1 on w1");
  Finish("a scan 0 on w1");
  ASSERT_THAT(ended_, IsEmpty());
  Finish("a scan 1 on w1");
  // Two lines of header, and 15 rows of which three have two lines.
  EXPECT_THAT(ended_["a"].status, FailsWith(absl::StatusCode::kInvalidArgument, "0.csv:21: bad"));
}

TEST_F(SchedulerTest, OnlyALostWorkersTasksRunAgain) {
  ScanOnEachOf(3, Job("a", 3));
  Finish("a reduce 0 on w1");
  Lose("w2");
  EXPECT_THAT(Running(), ElementsAre("a scan 1 on w3"));
  Finish("a scan 1 on w3");
  EXPECT_THAT(Running(), ElementsAre("a reduce 1 on w1"));
  EXPECT_EQ(FinishAll().task_retries(), 2U);
}

TEST_F(SchedulerTest, LostBlocksThatNobodyNeedsAreNotMadeAgain) {
  simulation::ModelJob job = Job("a", 3);
  job.gathers = true;
  ScanOnEachOf(3, job);
  Finish("a reduce 0 on w1");
  Finish("a reduce 1 on w2");
  ASSERT_THAT(Running(), ElementsAre("a gather 0 on w3"));
  Lose("w3");
  EXPECT_THAT(Running(), ElementsAre("a gather 0 on w1"));
}

TEST_F(SchedulerTest, AJobDoesNotWaitForBlocksThatItsReadersHadAlreadyFetched) {
  ScanOnEachOf(3, Job("a", 3));
  Lose("w3");
  Finish("a reduce 0 on w1");
  Finish("a reduce 1 on w2");
  EXPECT_THAT(Running(), ElementsAre("a scan 2 on w1"));
  ASSERT_TRUE(ended_.contains("a"));
  EXPECT_OK(ended_["a"].status);
}

TEST_F(SchedulerTest, ReadersThatMissTheSameBlocksCostOneRerun) {
  ScanOnEachOf(3, Job("a", 3));
  Fail("a reduce 0 on w1", /*unreadable_holder=*/"w3");
  Finish("a scan 2 on w1");
  Fail("a reduce 1 on w2", /*unreadable_holder=*/"w3");
  EXPECT_THAT(Running(), ElementsAre("a reduce 0 on w1", "a reduce 1 on w2"));
}

TEST_F(SchedulerTest, AWorkerThatCanReadFromNoOtherIsAvoided) {
  ScanOnEachOf(3, Job("a", 3));
  Finish("a reduce 1 on w2");
  Fail("a reduce 0 on w1", /*unreadable_holder=*/"w2");
  Finish("a scan 1 on w3");
  Fail("a reduce 0 on w1", /*unreadable_holder=*/"w3");
  EXPECT_THAT(Running(), ElementsAre("a scan 1 on w2", "a scan 2 on w3"));
}

TEST_F(SchedulerTest, ASlowAttemptGetsABackupElsewhereAndTheFirstToFinishWins) {
  Join("w1", 2);
  Join("w2", 2);
  Submit(Job("a", 2));
  Wait(absl::Seconds(1));
  Finish("a scan 0 on w1");
  Wait(absl::Seconds(1));
  EXPECT_THAT(Running(), ElementsAre("a scan 1 on w2"));
  Wait(absl::Seconds(1));
  EXPECT_THAT(Running(), ElementsAre("a scan 1 on w2", "a scan 1 on w1"));
  Finish("a scan 1 on w1");
  EXPECT_THAT(Running(), testing::Each(testing::HasSubstr("reduce")));
  EXPECT_EQ(FinishAll().backup_attempts(), 1U);
}

TEST_F(SchedulerTest, BackupsThatFailDoNotFailTheJob) {
  Join("w1", 1);
  Join("w2", 1);
  Submit(Job("a", 1));
  for (int backup = 0; backup < 5; ++backup) {
    Wait(absl::Seconds(30));
    Fail("a scan 0 on w2");
    Wait(absl::Seconds(1));
    EXPECT_THAT(Running(), ElementsAre("a scan 0 on w1"));
  }
  FinishAll();
}

TEST_F(SchedulerTest, ATaskThatKeepsFailingEndsTheJobAndIsNamed) {
  Join("w1", 1);
  Submit(Job("a", 1));
  for (int attempt = 0; attempt < 4; ++attempt) Fail("a scan 0 on w1");
  EXPECT_THAT(ended_["a"].status,
              FailsWith(absl::StatusCode::kUnavailable, "4 attempts at the split of 0/0.csv"));
}

TEST_F(SchedulerTest, ASmallJobGetsTheNextFreeSlot) {
  Join("w1", 2);
  Submit(Job("large", 100));
  Submit(Job("a", 1));
  Finish("large scan 0 on w1");
  EXPECT_THAT(Running(), ElementsAre("large scan 1 on w1", "a scan 0 on w1"));
  Finish("large scan 1 on w1");
  EXPECT_THAT(Running(), ElementsAre("a scan 0 on w1", "large scan 2 on w1"));
}

TEST_F(SchedulerTest, ADrainingWorkerTakesNoTaskAndStaysWhileItHoldsBlocks) {
  Join("w1", 1);
  Submit(Job("a", 2));
  scheduler_->WorkerDraining("w1");
  Finish("a scan 0 on w1");
  Wait(absl::Seconds(1));
  EXPECT_THAT(Running(), IsEmpty());
  EXPECT_THAT(dropped_, IsEmpty());
  Join("w2", 1);
  EXPECT_EQ(FinishAll().task_retries(), 0U);
  Wait(absl::Seconds(1));
  EXPECT_THAT(dropped_, ElementsAre(testing::FieldsAre("w1", /*has_drained=*/true)));
}

TEST_F(SchedulerTest, AJobWaitsAMinuteForAWorker) {
  Submit(Job("early", 1));
  Wait(absl::Seconds(1));
  Submit(Job("a", 1));
  Wait(absl::Seconds(59));
  EXPECT_THAT(ended_["early"].status, FailsWith(absl::StatusCode::kUnavailable, "no worker"));
  Join("w1", 1);
  FinishAll();
}

TEST_F(SchedulerTest, ARestartRedoesOnlyTheWorkOfAWorkerThatStaysAway) {
  ScanOnEachOf(2, Job("a", 2));
  Finish("a reduce 0 on w1");
  Restart();
  Join("w1", 2);
  EXPECT_THAT(Running(), ElementsAre("a reduce 1 on w1"));
  Wait(absl::Seconds(10));
  EXPECT_THAT(Running(), ElementsAre("a reduce 1 on w1", "a scan 1 on w1"));
  EXPECT_EQ(FinishAll().output_rows(), 40U);
}

}  // namespace
}  // namespace tenon
