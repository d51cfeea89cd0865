#include "tests/client/sqlite_oracle.h"

#include <sqlite3.h>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"

namespace tenon {

SqliteOracle::SqliteOracle() { EXPECT_EQ(sqlite3_open(":memory:", &database_), SQLITE_OK); }

SqliteOracle::~SqliteOracle() { sqlite3_close(database_); }

void SqliteOracle::AddTable(const std::string& name, const std::vector<std::string>& columns,
                            const std::vector<Row>& rows) {
  Query("CREATE TABLE " + name + " (" + absl::StrJoin(columns, " TEXT, ") + " TEXT)");
  const std::string insert = "INSERT INTO " + name + " VALUES (" +
                             absl::StrJoin(std::vector<std::string>(columns.size(), "?"), ",") +
                             ")";
  for (const Row& row : rows) Query(insert, row);
}

std::vector<Row> SqliteOracle::Query(const std::string& sql, const Row& parameters) {
  sqlite3_stmt* statement = nullptr;
  EXPECT_EQ(sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement, nullptr), SQLITE_OK)
      << sql << ": " << sqlite3_errmsg(database_);
  int position = 0;
  for (const Value& value : parameters) {
    sqlite3_bind_text(statement, ++position, value.has_value() ? value->c_str() : nullptr, -1,
                      SQLITE_STATIC);
  }
  std::vector<Row> rows;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.push_back(text == nullptr ? Value() : text);
    }
  }
  EXPECT_EQ(sqlite3_finalize(statement), SQLITE_OK);
  return rows;
}

uint64_t SqliteOracle::Count(const std::string& from_and_where) {
  return std::stoull(*Query("SELECT count(*) FROM " + from_and_where).at(0).at(0));
}

std::string ToLine(const Row& row, const std::string& delimiter) {
  const auto write = [&](std::string* out, const Value& value) {
    const std::string text = value.value_or("");
    const bool needs_quotes = absl::StrContains(text, delimiter) ||
                              text.find_first_of("\"\r\n") != std::string::npos ||
                              (text.empty() && row.size() == 1);
    *out += needs_quotes ? "\"" + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + "\"" : text;
  };
  return absl::StrJoin(row, delimiter, write) + "\n";
}

std::vector<std::string> SplitLines(const std::string& text) {
  std::vector<std::string> lines;
  bool is_quoted = false;
  bool starts_line = true;
  for (const char byte : text) {
    if (starts_line) lines.emplace_back();
    lines.back() += byte;
    is_quoted ^= byte == '"';
    starts_line = byte == '\n' && !is_quoted;
  }
  return lines;
}

}  // namespace tenon
