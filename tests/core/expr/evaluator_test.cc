#include "core/expr/evaluator.h"

#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/expr/parser.h"
#include "core/expr/syntax.h"
#include "core/memory/arena.h"
#include "core/row/origin.h"
#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;
constexpr absl::StatusCode kBadRow = absl::StatusCode::kFailedPrecondition;
constexpr auto kNone = std::nullopt;

using Row = std::vector<std::optional<std::string>>;

// Rows of the columns a, b and c. The origin of a cell is its column's number and its row's.
class Table {
 public:
  static constexpr uint32_t kColumns = 3;

  explicit Table(const std::vector<Row>& rows) : slots_(2 * kColumns) {
    for (const Row& row : rows) {
      for (uint32_t i = 0; i < kColumns; ++i) {
        slots_[i].push_back(i < row.size() && row[i] ? arena_.Copy(*row[i]) : Cell());
        char* origin = arena_.Reserve(Origin::kBytes);
        Origin(i, batch_.rows).Store(origin);
        slots_[kColumns + i].push_back(arena_.Commit(origin + Origin::kBytes));
      }
      ++batch_.rows;
    }
    for (const std::vector<Cell>& slot : slots_) batch_.slots.push_back(slot.data());
  }

  const Batch& batch() const { return batch_; }

 private:
  Arena arena_;
  std::vector<std::vector<Cell>> slots_;
  Batch batch_;
};

v1::Expr Bind(const std::string& sql) {
  absl::StatusOr<v1::Expr> parsed = ParseExpression(sql);
  EXPECT_OK(parsed);
  v1::Expr expr = parsed.value_or(v1::Expr());
  for (v1::Expr::Column* column : ColumnsOf(expr)) {
    column->set_slot(column->name()[0] - 'a');
    column->set_origin_slot(Table::kColumns + column->slot());
  }
  return expr;
}

absl::StatusOr<Row> EvaluateAll(Evaluator& evaluator, const std::vector<Row>& rows) {
  const Table table(rows);
  TENON_ASSIGN_OR_RETURN(const Cell* cells, evaluator.Evaluate(table.batch()));
  Row values;
  for (const Cell& cell : absl::MakeConstSpan(cells, rows.size())) {
    values.push_back(cell.is_null() ? kNone : std::optional(std::string(cell.view())));
  }
  return values;
}

absl::StatusOr<Row> EvaluateAll(const v1::Expr& expr, const std::vector<Row>& rows) {
  TENON_ASSIGN_OR_RETURN(Evaluator evaluator, Evaluator::ForValues(expr));
  return EvaluateAll(evaluator, rows);
}

struct Case {
  const char* sql;
  Row row;
  std::optional<std::string> expected;
};

void ExpectValues(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    const absl::StatusOr<Row> values = EvaluateAll(Bind(test.sql), {test.row, test.row});
    EXPECT_OK(values) << test.sql;
    EXPECT_EQ(values.value_or(Row()), Row(2, test.expected)) << test.sql;
  }
}

TEST(EvaluatorTest, Arithmetic) {
  ExpectValues({
      {"a", {"007"}, "007"},
      {"+a", {" 007 "}, "7"},
      {"a + b", {"0.1", "0.20"}, "0.30"},
      {"a - b + 1 - 2", {"10", "3"}, "6"},
      {"a * b", {"90071992547409.93", "6.8632"}, "618182099251383.831576"},
      {"a * b", {"-0.5", "0"}, "0.0"},
      {"a * b", {"2", kNone}, kNone},
      {"2 + a * 3 / 4 % 2", {"10"}, "3.5"},
      {"a / 3", {"2"}, "0.66666666666666666667"},
      {"a / 0.25", {"25.00"}, "100"},
      {"a / 0", {kNone}, kNone},
      {"a % 3", {"-7.5"}, "-1.5"},
      {"abs(a) || -a", {"-1.50"}, "1.501.50"},
      {"round(a * b, 2)", {"750000.50", "7.8473"}, "5885478.92"},
      {"round(a)", {"-2.5"}, "-3"},
      {"round(a, 2)", {"-0.004"}, "0.00"},
      {"round(a, b)", {"7", "3.0"}, "7.000"},
      {"round(a, -2)", {"1250"}, "1300"},
  });
}

TEST(EvaluatorTest, Comparisons) {
  const std::string huge(50, '9');
  ExpectValues({
      {"a = b", {"01", "1"}, "false"},
      {"a <> b", {"01", "1"}, "true"},
      {"a = 1", {"01.0"}, "true"},
      {"a = b", {"x", kNone}, kNone},
      {"a > b", {"10", "9"}, "true"},
      {"a <= b AND a >= b", {"01", "1"}, "true"},
      {"a < b", {"99", "1x"}, "true"},
      {"a < b", {huge + "8", huge + "9"}, "true"},
      {"5 < a", {huge}, "true"},
      {"a + 0 >= b + 0", {"1.5", "1.51"}, "false"},
      {"a < '2024-02-01'", {"2024-01-15T10:00:00"}, "true"},
      {"a < b", {"1.2.10", "10.0.0.1"}, "true"},
      {"a = b", {"03/01/2024", "03/01/2024"}, "true"},
      {"a = true", {"TRUE"}, "true"},
      {"a BETWEEN 9 AND 10", {"10"}, "true"},
      {"a NOT BETWEEN b AND 5", {"6", kNone}, "true"},
      {"a IN ('1', 'x')", {"01"}, "false"},
      {"a IN (-1, 10)", {"1.0e1"}, "true"},
      {"a IN ('x', 1)", {"x"}, "true"},
      {"a + 1 IN ('02', 7)", {"1"}, "true"},
      {"a IN ('x', b)", {"y", "y"}, "true"},
      {"a NOT IN ('x', NULL)", {"y"}, kNone},
      {"a LIKE 'K_ln%'", {"Köln, Nord"}, "true"},
      {"a LIKE 'k%'", {"Köln"}, "false"},
      {"a LIKE '%!%' ESCAPE '!'", {"5%"}, "true"},
      {"a NOT LIKE b ESCAPE '§'", {"ab", "a§_"}, "true"},
  });
}

TEST(EvaluatorTest, LogicAndChoices) {
  ExpectValues({
      {"a AND b", {"true", kNone}, kNone},
      {"a AND b", {"no", kNone}, "false"},
      {"a OR b", {kNone, "1"}, "true"},
      {"NOT (a OR b)", {kNone, "0"}, kNone},
      {"a IS NULL", {""}, "false"},
      {"a + 1 IS NOT NULL", {kNone}, "false"},
      {"1 / a > 0 AND a <> 0", {"0"}, "false"},
      {"a = 'x' OR a > 1", {"x"}, "true"},
      {"CASE WHEN a = 0 THEN 0 ELSE 1 / a END", {"0"}, "0"},
      {"CASE WHEN a = 'x' THEN 1 WHEN a > 1 THEN 1 / 0 END", {"x"}, "1"},
      {"CASE WHEN a > 1 THEN 'big' END", {kNone}, kNone},
      {"CASE a WHEN 1 THEN 'one' WHEN 2 THEN 2.0 ELSE b END", {"02"}, "2.0"},
      {"CASE WHEN a THEN 1 ELSE NULL END = '01'", {"t"}, "true"},
      {"coalesce(a, b, 1 / 0)", {kNone, "007"}, "007"},
      {"coalesce(a, 0.50)", {kNone}, "0.50"},
      {"coalesce(a > 1, false)", {kNone}, "false"},
      {"1 / nullif(a, 0)", {"0.0"}, kNone},
      {"nullif(a, b)", {"x", kNone}, "x"},
  });
}

TEST(EvaluatorTest, Text) {
  const std::string binary("\0\xff", 2);
  ExpectValues({
      {"a || b || 1.0 || true", {binary, ""}, binary + "1.0true"},
      {"a || b", {"x", kNone}, kNone},
      {"concat(a, b, c)", {binary, kNone, std::string(99, 'x')}, binary + std::string(99, 'x')},
      {"concat(a)", {kNone}, ""},
      {"lower(a)", {"ÀZ@[Ⱥ\xff"}, "àz@[ⱥ\xff"},
      {"upper(a)", {"köln`{я"}, "KÖLN`{Я"},
      {"length(a)", {"苹果s"}, "3"},
      {"trim(a)", {"\t\u00a0a b\u3000"}, "a b"},
      {"ltrim(a, '0') || rtrim(b, 'é.')", {"0070", "èé.é"}, "70è"},
      {"substr(a, 2, 2)", {"苹果和桔子"}, "果和"},
      {"substr(a, -2)", {"苹果和桔子"}, "桔子"},
      {"substr(a, 0, 2)", {"abc"}, "a"},
      {"substr(a, 1e30, 1e30)", {"abc"}, ""},
      {"replace(a, 'aa', 'é')", {"aaaaab"}, "ééab"},
      {"replace(a, '', 'x')", {"ab"}, "ab"},
      {"split_part(a, '::', 2)", {"a::b::c"}, "b"},
      {"split_part(a, '::', -1)", {"a::b::c"}, "c"},
      {"split_part(a, ',', 3) || split_part(a, ',', -3)", {"a,b"}, ""},
  });
}

TEST(EvaluatorTest, CastsAndDates) {
  ExpectValues({
      {"CAST(a AS INT)", {"-02.5"}, "-3"},
      {"CAST(a > 1 AS BIGINT)", {"2"}, "1"},
      {"CAST(a AS DECIMAL(4, 2))", {"12.345"}, "12.35"},
      {"CAST(a AS NUMERIC)", {"012.345"}, "12.345"},
      {"CAST(a + 0 AS TEXT) = '01'", {"1"}, "false"},
      {"CAST(a + 0 AS BOOLEAN)", {"0.5"}, "true"},
      {"CAST(a AS DATE)", {"2024-02-29 23:59:01.5+02:00"}, "2024-02-29"},
      {"date(a, '%d/%m/%Y')", {"3/01/2024"}, "2024-01-03"},
      {"date(a, b)", {"20240229", "%Y%m%d"}, "2024-02-29"},
      {"date(a, '%a %B %e, %y')", {"Mon SEP  1, 69"}, "1969-09-01"},
      {"date(a, '%Y.%j')", {"2024.366"}, "2024-12-31"},
      {"date(a, '%D %I:%M %p')", {"03/01/24 12:05 am"}, "2024-03-01T00:05:00"},
      {"date(a, '%F %T.%f%z')", {"2024-03-01 00:30:00.250+0100"}, "2024-02-29T23:30:00.250"},
      {"date(a, '%s')", {"1000000000"}, "2001-09-09T01:46:40"},
  });
}

TEST(EvaluatorTest, RowErrorsNameTheColumnAndTheValue) {
  const std::string wide(20, '9');
  const std::vector<Case> cases = {
      {"a * 2", {"x\n"}, "not a number: a is \"x\\n\""},
      {"a * 2", {""}, "not a number: a is \"\""},
      {"a * 2", {"12,5"}, "replace(x, ',', '.')"},
      {"a > 2", {"\\N"}, "--null '\\N'"},
      {"a IN (1, 2)", {"NA"}, "--null 'NA'"},
      {"a + 1 IS NULL", {"x"}, "not a number"},
      {"concat(coalesce(a + 1, 0))", {"x"}, "not a number"},
      {"a + 1", {"1e999999999"}, "overflow: a is \"1e999999999\""},
      {"a * a", {wide}, "overflow: a * a\n  where a is \"" + wide},
      {"a / b", {"1", "00"}, "division by zero: b is \"00\"\n  in a / b"},
      {"a % (b - c)",
       {"1", "2", "2"},
       "b - c is \"0\"\n  in a % (b - c)\n  where b is \"2\", c is"},
      {"round(a, 1e9)", {"1"}, "out of range"},
      {"round(a, 0.5)", {"1"}, "not a whole number"},
      {"substr(a, 1, b)", {"x", "-1"}, "out of range: b is \"-1\""},
      {"split_part(a, ',', 0)", {"x"}, "out of range"},
      {"CAST(a AS DECIMAL(3, 1))", {"99.95"}, "out of range: a is \"99.95\""},
      {"NOT a", {"maybe"}, "neither true nor false"},
      {"a LIKE b ESCAPE '!'", {"x", "x!"}, "ends in its escape character"},
      {"a < b", {"2024-01-01", "03/01/2024"}, "ISO form: b is \"03/01/2024\""},
      {"a < '1.3.2024'", {"x"}, "date()"},
      {"a >= b", {"2024-3-1 10:00", "x"}, "date()"},
      {"a BETWEEN b AND c", {"Mar 1, 2024", "A", "Z"}, "date()"},
      {"date(a, '%d/%m/%Y')", {"29/02/2023"}, "a is \"29/02/2023\""},
      {"date(a, '%d/%m/%Y')", {"28/02/2023 x"}, "not a date"},
      {"date(a, '%d/%m/%Y')", {"28/02/23"}, "not a date"},
      {"date(a, '%Y %j')", {"2023 366"}, "not a date"},
      {"date(a, b)", {"1", "%Q"}, "unknown directive"},
      {"CAST(a AS DATE)", {"2024-01-01 noon"}, "not a valid ISO date"},
      {"replace(a, 'x', a)", {std::string(40000, 'x')}, "more than 1 GiB"},
  };
  for (const Case& test : cases) {
    EXPECT_THAT(EvaluateAll(Bind(test.sql), {test.row}), FailsWith(kBadRow, *test.expected))
        << test.sql;
  }
}

TEST(EvaluatorTest, TheOriginIsTheOffendingColumnsInTheFirstBadRow) {
  const std::vector<Row> rows = {{"1", "1", "1"}, {"1", kNone, "x"}, {"y", "y", "y"}};
  for (const char* sql : {"a + c", "a * coalesce(b, c)", "CASE WHEN a = 1 THEN c END + 1"}) {
    const std::optional<Origin> origin = OriginOf(EvaluateAll(Bind(sql), rows).status());
    ASSERT_TRUE(origin) << sql;
    EXPECT_EQ(origin->split(), 2) << sql;
    EXPECT_EQ(origin->line(), 1) << sql;
  }
}

TEST(EvaluatorTest, SelectsRows) {
  ASSERT_OK_AND_ASSIGN(Evaluator condition, Evaluator::ForCondition(Bind("a > 1 AND b = 'y'")));
  const Table table(
      {{"2", "y"}, {"1", "y"}, {"bad", kNone}, {"bad", "y"}, {kNone, "y"}, {"3", "y"}});
  std::vector<uint32_t> rows;
  ASSERT_OK(condition.Select(table.batch(), Evaluator::OnError::kKeepRow, rows));
  EXPECT_THAT(rows, ElementsAre(0, 3, 5));
  const absl::Status failed = condition.Select(table.batch(), Evaluator::OnError::kFail, rows);
  ASSERT_THAT(failed, FailsWith(kBadRow, "a is \"bad\""));
  EXPECT_EQ(OriginOf(failed)->line(), 3);
}

TEST(EvaluatorTest, BatchesMayChangeInSize) {
  for (const char* sql : {"a || (a + 1)", "1 || 1 + 1"}) {
    ASSERT_OK_AND_ASSIGN(Evaluator evaluator, Evaluator::ForValues(Bind(sql)));
    for (const uint32_t rows : {0U, 3U, kMaxBatchRows, 1U}) {
      ASSERT_OK_AND_ASSIGN(const Row values, EvaluateAll(evaluator, std::vector(rows, Row{"1"})));
      EXPECT_EQ(values, Row(rows, "12"));
    }
  }
  EXPECT_OK(EvaluateAll(Bind("1 / 0"), {}));
}

TEST(EvaluatorTest, ABareColumnIsNotCopied) {
  const Table table({Row{"x", "y"}});
  ASSERT_OK_AND_ASSIGN(Evaluator evaluator, Evaluator::ForValues(Bind("b")));
  EXPECT_EQ(evaluator.Evaluate(table.batch()).value_or(nullptr), table.batch().slots[1]);
}

TEST(EvaluatorTest, KnowsWhatCanFail) {
  for (const char* sql :
       {"a", "a = b", "a IS NULL", "coalesce(a, 0)", "a || b", "lower(trim(a))",
        "a LIKE 'x!%' ESCAPE '!'", "a IN ('x', 'y')", "substr(a, 1, 2)", "length(a) > 1 / 2"}) {
    EXPECT_FALSE(Evaluator::ForValues(Bind(sql))->can_fail()) << sql;
  }
  for (const char* sql : {"a + 1", "a = 1", "a < b", "NOT a", "1 / 0", "lower(-a)", "a IN (1)"}) {
    EXPECT_TRUE(Evaluator::ForValues(Bind(sql))->can_fail()) << sql;
  }
}

TEST(EvaluatorTest, LongChainsAndSharedOperands) {
  std::string sum = "a";
  std::string list = "a IN (0";
  std::string arms = "CASE a";
  for (int i = 1; i <= 10000; ++i) {
    absl::StrAppend(&list, ", ", i);
    if (i <= 500) absl::StrAppend(&sum, " + a - b");
    if (i <= 1000) absl::StrAppend(&arms, " WHEN ", i, " THEN ", -i);
  }
  std::string nested = "a";
  for (int i = 1; i < kMaxExpressionDepth; ++i) nested = absl::StrCat("nullif(", nested, ", b)");
  ExpectValues({{sum.c_str(), {"3", "1"}, "1003"},
                {(list + ")").c_str(), {"9999"}, "true"},
                {(arms + " END").c_str(), {"999"}, "-999"},
                {nested.c_str(), {"x", "y"}, "x"}});
}

TEST(EvaluatorTest, JoinKeysAreEqualOnlyIfEachPartIs) {
  const Row parts = {"",
                     "a",
                     "aa",
                     "\x01",
                     "\1a",
                     std::string(254, '\xff'),
                     std::string(255, '\xff'),
                     std::string(256, '\xff')};
  std::vector<Row> rows = {{"a", kNone}};
  for (const auto& a : parts) {
    for (const auto& b : parts) rows.push_back({a, b});
  }
  ASSERT_OK_AND_ASSIGN(const Row keys,
                       EvaluateAll(MakeCall(kJoinKeyFunction, {Bind("a"), Bind("b")}), rows));
  EXPECT_EQ(keys[0], kNone);
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), rows.size());
}

TEST(EvaluatorTest, SortKeysOrderByEachPartInTurn) {
  const std::vector<Row> rows = {{"9", "z"},   {"10", "2"}, {"10", "10"}, {"10", kNone},
                                 {"a", kNone}, {"ab", "1"}, {kNone, "1"}, {kNone, kNone}};
  ASSERT_OK_AND_ASSIGN(const Row keys,
                       EvaluateAll(MakeCall(kSortKeyFunction, {Bind("a"), Bind("b")}), rows));
  ASSERT_TRUE(keys[0]);
  for (size_t i = 1; i < keys.size(); ++i) EXPECT_LT(keys[i - 1], keys[i]) << i;
}

TEST(EvaluatorTest, RefusesWhatCannotWork) {
  const std::pair<v1::Expr, const char*> cases[] = {
      {v1::Expr(), "empty"},
      {MakeCall("sqrt", {Bind("a")}), "unknown function"},
      {MakeCall("not", {}), "takes 1 argument"},
      {MakeCall("+-", {Bind("a"), Bind("b")}), "takes 3 arguments"},
      {Bind("1e999999999"), "38 digits"},
      {Bind("(a = b) + 1"), "a condition cannot be used as a number\n  a = b"},
      {Bind("NOT a + 1"), "a number cannot be used as a condition"},
      {Bind("CAST(a AS DECIMAL(39, 2))"), "from 1 to 38"},
      {Bind("a LIKE b ESCAPE 'xy'"), "one fixed character"},
      {Bind("a LIKE 'x!' ESCAPE '!'"), "ends in its escape character"},
      {Bind("date(a, '%Y%Q')"), "\"%Q\""},
  };
  for (const auto& [expr, message] : cases) {
    EXPECT_THAT(Evaluator::ForValues(expr), FailsWith(kInvalid, message));
  }
  EXPECT_THAT(Evaluator::ForCondition(Bind("a + 1")), FailsWith(kInvalid, "as a condition"));
  v1::Expr deep = Bind("a");
  for (int i = 0; i < 100; ++i) deep = MakeCall("abs", {deep});
  EXPECT_THAT(Evaluator::ForValues(deep), FailsWith(kInvalid, "too deeply"));
}

v1::Expr RandomExpr(std::mt19937& random, int depth) {
  static constexpr std::array kLeaves = {"a",    "b",   "c",  "0",    "2",
                                         "1e37", "'%'", "''", "NULL", "TRUE"};
  static constexpr std::array kNames = {"+",          "-",
                                        "*/",         "%",
                                        "and",        "or",
                                        "not",        "is null",
                                        "=",          "<",
                                        "in",         "between",
                                        "like",       "case",
                                        "case of",    "cast decimal",
                                        "cast date",  "cast boolean",
                                        "||",         "concat",
                                        "coalesce",   "nullif",
                                        "round",      "substr",
                                        "split_part", "replace",
                                        "trim",       "upper",
                                        "date",       "#sort_key",
                                        "#join_key"};
  if (depth == 0 || random() % 3 == 0) return Bind(kLeaves[random() % kLeaves.size()]);
  std::vector<v1::Expr> arguments(random() % 5);
  for (v1::Expr& argument : arguments) argument = RandomExpr(random, depth - 1);
  return MakeCall(kNames[random() % kNames.size()], std::move(arguments));
}

TEST(EvaluatorTest, AnyMessageIsRefusedOrRuns) {
  std::mt19937 random(4);
  const Row values = {"0", "-1.5", "x", "", "\x80\xff", "1/2/2024", kNone};
  for (int round = 0; round < 20000; ++round) {
    const v1::Expr expr = RandomExpr(random, 3);
    absl::StatusOr<Evaluator> evaluator = Evaluator::ForValues(expr);
    if (!evaluator.ok()) {
      ASSERT_EQ(evaluator.status().code(), kInvalid);
      continue;
    }
    const auto pick = [&] { return values[random() % values.size()]; };
    const absl::Status status =
        EvaluateAll(*evaluator, {{pick(), pick(), pick()}, {pick(), pick(), pick()}}).status();
    ASSERT_TRUE(status.ok() || (status.code() == kBadRow && evaluator->can_fail())) << ToSql(expr);
  }
}

}  // namespace
}  // namespace tenon
