#include "coordinator/journal.h"

#include <sqlite3.h>
#include <sys/file.h>

#include <functional>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/descriptor.h"
#include "core/storage/file_steps.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

// Every value is a blob: an id, a decimal number, or a message of journal.proto or status.proto.
constexpr char kSchema[] = R"sql(
  BEGIN;
  CREATE TABLE epoch (value BLOB NOT NULL);
  INSERT INTO epoch VALUES ('0');
  CREATE TABLE jobs (id BLOB NOT NULL UNIQUE, request_id BLOB NOT NULL, status BLOB NOT NULL);
  CREATE TABLE records (job_id BLOB NOT NULL UNIQUE, record BLOB NOT NULL);
  CREATE TABLE completions (job_id BLOB NOT NULL, completion BLOB NOT NULL);
  CREATE INDEX completions_by_job ON completions (job_id);
  PRAGMA user_version = 1;
  COMMIT;
)sql";

using Row = std::vector<std::string>;

class SqliteJournal final : public Journal {
 public:
  SqliteJournal(std::string path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  ~SqliteJournal() override { sqlite3_close(database_); }

  absl::Status Initialise() {
    if (sqlite3_open(path_.c_str(), &database_) != SQLITE_OK) return Error();
    // An exclusive lock spares the log its shared memory, which network file systems lack.
    TENON_RETURN_IF_ERROR(Run("PRAGMA locking_mode = EXCLUSIVE"));
    TENON_ASSIGN_OR_RETURN(const uint64_t version, QueryNumber("PRAGMA user_version"));
    if (version > kFormatVersion) {
      return absl::FailedPreconditionError(absl::StrCat(
          Printable(path_), " has format ", version, ", and this release reads up to ",
          kFormatVersion, "\n  Run the release that wrote it, or give --state another folder."));
    }
    TENON_RETURN_IF_ERROR(Run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"));
    if (version == 0) TENON_RETURN_IF_ERROR(Run(kSchema));
    return Run("PRAGMA synchronous = NORMAL");
  }

  absl::StatusOr<uint64_t> NextEpoch(uint64_t at_least) override {
    const std::lock_guard lock(mutex_);
    TENON_ASSIGN_OR_RETURN(const uint64_t last, QueryNumber("SELECT value FROM epoch"));
    const uint64_t next = std::max(last, at_least) + 1;
    TENON_RETURN_IF_ERROR(
        Transact(Durability::kSynced, "UPDATE epoch SET value = ?1", {absl::StrCat(next)}));
    return next;
  }

  absl::StatusOr<std::vector<Job>> Load() override {
    const std::lock_guard lock(mutex_);
    std::vector<Job> jobs;
    bool is_intact = true;
    TENON_RETURN_IF_ERROR(
        Run("SELECT request_id, status FROM jobs ORDER BY rowid", {}, [&](const Row& row) {
          jobs.push_back({.request_id = row[0]});
          is_intact &= jobs.back().status.ParseFromString(row[1]);
        }));
    for (Job& job : jobs) {
      TENON_RETURN_IF_ERROR(
          Run("SELECT record FROM records WHERE job_id = ?1", {job.status.id()},
              [&](const Row& row) { is_intact &= job.record.emplace().ParseFromString(row[0]); }));
      TENON_RETURN_IF_ERROR(
          Run("SELECT completion FROM completions WHERE job_id = ?1 ORDER BY rowid",
              {job.status.id()}, [&](const Row& row) {
                is_intact &= job.completions.emplace_back().ParseFromString(row[0]);
              }));
    }
    if (!is_intact) return absl::DataLossError(absl::StrCat(Printable(path_), " is damaged"));
    return jobs;
  }

  absl::Status AddJob(const std::string& request_id, const v1::JobStatus& status,
                      const v1::JobRecord& record) override {
    return Change(
        Durability::kSynced,
        "INSERT INTO jobs VALUES (?1, ?2, ?3); INSERT INTO records VALUES (?1, ?4)",
        {status.id(), request_id, status.SerializeAsString(), record.SerializeAsString()});
  }

  absl::Status AddCompletion(const std::string& job_id,
                             const v1::CompletionRecord& completion) override {
    return Change(Durability::kUnsynced, "INSERT INTO completions VALUES (?1, ?2)",
                  {job_id, completion.SerializeAsString()});
  }

  absl::Status SetStatus(const v1::JobStatus& status) override {
    return Change(Durability::kSynced, "UPDATE jobs SET status = ?2 WHERE id = ?1",
                  {status.id(), status.SerializeAsString()});
  }

  absl::Status DropDetails(const std::string& job_id) override {
    return Change(
        Durability::kUnsynced,
        "DELETE FROM records WHERE job_id = ?1; DELETE FROM completions WHERE job_id = ?1",
        {job_id});
  }

  absl::Status DropJob(const std::string& job_id) override {
    TENON_RETURN_IF_ERROR(DropDetails(job_id));
    return Change(Durability::kUnsynced, "DELETE FROM jobs WHERE id = ?1", {job_id});
  }

 private:
  absl::Status Change(Durability durability, const char* statements, const Row& values) {
    const std::lock_guard lock(mutex_);
    if (Failpoint("journal.write")) return SystemError(ENOSPC, "write", path_);
    return Transact(durability, statements, values);
  }

  absl::Status Transact(Durability durability, const char* statements, const Row& values) {
    const char* const level = durability == Durability::kSynced ? "FULL" : "NORMAL";
    const absl::Status status = Run(
        absl::StrCat("PRAGMA synchronous = ", level, "; BEGIN; ", statements, "; COMMIT").c_str(),
        values);
    if (sqlite3_get_autocommit(database_) == 0) Run("ROLLBACK").IgnoreError();
    return status;
  }

  // Runs each statement with ?1, ?2... set to `values`.
  absl::Status Run(
      const char* statements, const Row& values = {},
      const std::function<void(const Row&)>& on_row = [](const Row&) {}) {
    while (*statements != '\0') {
      sqlite3_stmt* statement = nullptr;
      if (sqlite3_prepare_v2(database_, statements, -1, &statement, &statements) != SQLITE_OK)
        return Error();
      if (statement == nullptr) continue;
      const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement,
                                                                        sqlite3_finalize);
      for (int index = 0; index < sqlite3_bind_parameter_count(statement); ++index) {
        const std::string& value = values.at(index);
        if (sqlite3_bind_blob64(statement, index + 1, value.data(), value.size(), SQLITE_STATIC) !=
            SQLITE_OK) {
          return Error();
        }
      }
      int result = SQLITE_OK;
      while ((result = sqlite3_step(statement)) == SQLITE_ROW) on_row(RowOf(statement));
      if (result != SQLITE_DONE) return Error();
    }
    return absl::OkStatus();
  }

  static Row RowOf(sqlite3_stmt* statement) {
    Row row;
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, column));
    }
    return row;
  }

  absl::StatusOr<uint64_t> QueryNumber(const char* statement) {
    uint64_t number = 0;
    bool found = false;
    TENON_RETURN_IF_ERROR(
        Run(statement, {}, [&](const Row& row) { found = absl::SimpleAtoi(row[0], &number); }));
    if (!found) return absl::DataLossError(absl::StrCat(Printable(path_), " is damaged"));
    return number;
  }

  absl::Status Error() const {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot use the journal ", Printable(path_), ": ", sqlite3_errmsg(database_)));
  }

  const std::string path_;
  const Descriptor lock_;
  std::mutex mutex_;
  sqlite3* database_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(const std::string& state_folder) {
  TENON_RETURN_IF_ERROR(MakePrivateFolder(state_folder));
  TENON_ASSIGN_OR_RETURN(Descriptor lock,
                         Descriptor::Open(JoinPath(state_folder, "lock"), O_RDWR | O_CREAT));
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return lock.Error("lock");
    return absl::FailedPreconditionError(
        absl::StrCat("another coordinator is using ", Printable(state_folder),
                     "\n  Stop it, or give --state another folder."));
  }
  // Its errors quote users' data, so it is private even in a folder that is not.
  const std::string path = JoinPath(state_folder, "journal.sqlite");
  if (!Examine(path)) TENON_RETURN_IF_ERROR(WriteSmallFile(path, "", 0600));
  auto journal = std::make_unique<SqliteJournal>(path, std::move(lock));
  TENON_RETURN_IF_ERROR(journal->Initialise());
  return journal;
}

}  // namespace tenon
