#include "coordinator/journal.h"

#include <sqlite3.h>

#include <string>
#include <vector>

#include "core/storage/file_steps.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace tenon {
namespace {

using absl::StatusCode;

class JournalTest : public testing::Test {
 protected:
  void RunSql(const std::string& statements) const {
    sqlite3* database = nullptr;
    EXPECT_EQ(sqlite3_open(state_.Path("journal.sqlite").c_str(), &database), SQLITE_OK);
    EXPECT_EQ(sqlite3_exec(database, statements.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_close(database);
  }

  void WriteFormatOne() const {
    ASSERT_OK_AND_ASSIGN(const std::string statements,
                         ReadSmallFile(TENON_TESTS_FOLDER "/coordinator/journal_format_1.sql"));
    RunSql(statements);
  }

  absl::StatusOr<std::vector<Journal::Job>> Load() const {
    TENON_ASSIGN_OR_RETURN(const auto journal, Journal::Open(state_.path()));
    return journal->Load();
  }

  TempFolder state_;
};

TEST_F(JournalTest, ReadsFormatOne) {
  WriteFormatOne();
  ASSERT_OK_AND_ASSIGN(const std::vector<Journal::Job> jobs, Load());
  ASSERT_EQ(jobs.size(), 3U);
  EXPECT_EQ(jobs[0].status.state(), v1::JobStatus::STATE_CANCELLED);
  EXPECT_EQ(jobs[0].status.error(), "the job was cancelled");
  EXPECT_EQ(jobs[1].status.state(), v1::JobStatus::STATE_SUCCEEDED);
  EXPECT_EQ(jobs[1].status.report().output_rows(), 2U);
  EXPECT_FALSE(jobs[1].record.has_value());

  const Journal::Job& running = jobs[2];
  EXPECT_EQ(running.status.state(), v1::JobStatus::STATE_RUNNING);
  const v1::JobRecord record = running.record.value_or(v1::JobRecord());
  EXPECT_EQ(record.spec().query().join().kind(), v1::Join::KIND_LEFT);
  EXPECT_EQ(record.target_path(), "/tmp/data/joined");
  EXPECT_TRUE(record.target_is_folder());
  ASSERT_EQ(record.plan().tables_size(), 2);
  EXPECT_EQ(record.plan().tables(0).files(0).path(), "/tmp/data/orders.csv");
  EXPECT_EQ(record.plan().dataflow().output().header(), "id,pid,name\n");

  ASSERT_EQ(running.completions.size(), 2U);
  uint64_t shuffled_rows = 0;
  for (const v1::CompletionRecord& completion : running.completions) {
    EXPECT_TRUE(record.plan().dataflow().stages(completion.stage()).has_scan());
    for (const uint64_t rows : completion.result().shuffles(0).rows()) shuffled_rows += rows;
  }
  EXPECT_EQ(shuffled_rows, 5U);

  ASSERT_OK_AND_ASSIGN(const auto journal, Journal::Open(state_.path()));
  ASSERT_OK_AND_ASSIGN(const uint64_t epoch, journal->NextEpoch(0));
  EXPECT_GT(epoch << 32, running.completions[1].result().attempt());
}

TEST_F(JournalTest, RefusesALaterFormatAndLeavesItAlone) {
  WriteFormatOne();
  RunSql("PRAGMA user_version = " + std::to_string(Journal::kFormatVersion + 1));
  const std::string before = state_.Read("journal.sqlite");
  EXPECT_THAT(Load(), FailsWith(StatusCode::kFailedPrecondition, "Run the release that wrote it"));
  EXPECT_EQ(state_.Read("journal.sqlite"), before);
}

TEST_F(JournalTest, RefusesDamage) {
  WriteFormatOne();
  RunSql("UPDATE completions SET completion = x'ffff'");
  EXPECT_THAT(Load(), FailsWith(StatusCode::kDataLoss, "is damaged"));
  state_.Write("journal.sqlite", std::string(4096, 'x'));
  EXPECT_THAT(Load(), FailsWith(StatusCode::kFailedPrecondition, "cannot use the journal"));
}

TEST_F(JournalTest, ForgetsAllOfADroppedJob) {
  v1::JobStatus status;
  status.set_id("a");
  {
    ASSERT_OK_AND_ASSIGN(const auto journal, Journal::Open(state_.path()));
    ASSERT_OK(journal->AddJob("first", status, {}));
    ASSERT_OK(journal->AddCompletion("a", {}));
    ASSERT_OK(journal->DropJob("a"));
    ASSERT_OK(journal->AddJob("second", status, {}));
  }
  ASSERT_OK_AND_ASSIGN(const std::vector<Journal::Job> jobs, Load());
  ASSERT_EQ(jobs.size(), 1U);
  EXPECT_EQ(jobs[0].request_id, "second");
  EXPECT_TRUE(jobs[0].completions.empty());
}

}  // namespace
}  // namespace tenon
