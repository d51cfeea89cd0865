#ifndef TENON_TESTS_CLIENT_SQLITE_ORACLE_H_
#define TENON_TESTS_CLIENT_SQLITE_ORACLE_H_

#include <string>
#include <vector>

#include "tests/support/row_collector.h"

struct sqlite3;

namespace tenon {

// An independent answer to compare with.
class SqliteOracle {
 public:
  SqliteOracle();
  SqliteOracle(const SqliteOracle&) = delete;
  SqliteOracle& operator=(const SqliteOracle&) = delete;
  ~SqliteOracle();

  // All columns are text. A row's rowid is its position, from 1.
  void AddTable(const std::string& name, const std::vector<std::string>& columns,
                const std::vector<Row>& rows);

  std::vector<Row> Query(const std::string& sql, const Row& parameters = {});
  uint64_t Count(const std::string& from_and_where);

 private:
  sqlite3* database_ = nullptr;
};

// One row as Tenon must write it, with its line end.
std::string ToLine(const Row& row, const std::string& delimiter);

// The rows of text that is quoted as ToLine does it, each with its line end.
std::vector<std::string> SplitLines(const std::string& text);

}  // namespace tenon

#endif  // TENON_TESTS_CLIENT_SQLITE_ORACLE_H_
