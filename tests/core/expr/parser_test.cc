#include "core/expr/parser.h"

#include <string>
#include <utility>

#include "core/expr/syntax.h"
#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

std::string Repeat(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST(ParserTest, PrintsWhatItRead) {
  const std::pair<const char*, const char*> cases[] = {
      {"a+(b*c)", "a + b * c"},
      {"(a+b)*c", "(a + b) * c"},
      {"a-b+c-(d-e)", "a - b + c - (d - e)"},
      {"a*b/c%d", "a * b / c % d"},
      {"- -a * -1", "-(-a) * -1"},
      {"a || (b + 1) = c", "a || b + 1 = c"},
      {"a or (b and (not (c != 1)))", "a OR b AND NOT c <> 1"},
      {"not (a or b) and c == 1", "NOT (a OR b) AND c = 1"},
      {"(a = b) is not null", "a = b IS NOT NULL"},
      {"a not between 1 and 2 and b", "a NOT BETWEEN 1 AND 2 AND b"},
      {"a Not In (1,'x', null, True)", "a NOT IN (1, 'x', NULL, TRUE)"},
      {"a not like 'it''s!%' escape '!'", "a NOT LIKE 'it''s!%' ESCAPE '!'"},
      {"case when a then 1 else end end", "CASE WHEN a THEN 1 ELSE end END"},
      {"case a when 1 then 2 when 3 then 4 end", "CASE a WHEN 1 THEN 2 WHEN 3 THEN 4 END"},
      {"cast(a as numeric(5,2))", "CAST(a AS DECIMAL(5, 2))"},
      {"cast(cast as varchar)", "CAST(cast AS TEXT)"},
      {"date > date '2024-01-01'", "date > CAST('2024-01-01' AS DATE)"},
      {"LENGTH(length) + first + order + left + sum",
       "length(length) + first + order + left + sum"},
      {"l.select || r.2024 || l.\"a \"\"b\"\"\"",
       "l.\"select\" || r.\"2024\" || l.\"a \"\"b\"\"\""},
      {"größe * 价格", "größe * 价格"},
      {"1.+.5+1e-3-2E5", "1. + .5 + 1e-3 - 2E5"},
      {"a -- one\n + /* two */ b", "a + b"},
  };
  for (const auto& [sql, printed] : cases) {
    SCOPED_TRACE(sql);
    ASSERT_OK_AND_ASSIGN(const v1::Expr expr, ParseExpression(sql));
    EXPECT_EQ(ToSql(expr), printed);
    ASSERT_OK_AND_ASSIGN(const v1::Expr again, ParseExpression(printed));
    EXPECT_EQ(again.SerializeAsString(), expr.SerializeAsString());
  }
}

TEST(ParserTest, ErrorsGiveTheirPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "1:1: expected a value, but found the end"},
      {"a +", "1:4: expected a value"},
      {"a = WHERE", "1:5: expected a value, but found WHERE"},
      {"(a", "1:3: expected \")\""},
      {"unit price", "1:6: expected an operator, but found price"},
      {"a < b < c", "1:7: comparisons cannot be chained"},
      {"a is 1", "1:6: expected NULL"},
      {"a in ()", "1:7: expected a value"},
      {"a between 1 or 2", "1:13: expected AND"},
      {"case when a then b", "1:19: expected END"},
      {"l.*", "1:3: expected a column name"},
      {"é || 'x", "1:6: this quote is never closed"},
      {"a /* b", "1:3: this comment is never closed"},
      {"2nd", "1:1: \"2nd\" is not a number"},
      {"a = ‘x’", "1:5: unexpected character"},
      {"'\xff'", "1:2: this byte is not UTF-8"},
      {"1 + sqrt(2)", "1:5: unknown function sqrt()"},
      {"round()", "1:1: round() takes 1 or 2 arguments, not 0"},
      {"lower(a, b)", "1:1: lower() takes 1 argument, not 2"},
      {"coalesce()", "1:1: coalesce() takes at least 1 argument, not 0"},
      {"cast(a as double)", "1:11: cannot cast to double"},
      {"#sort_key(a)", "1:1: unexpected character"},
  };
  for (const auto& [sql, message] : cases) {
    EXPECT_THAT(ParseExpression(sql), FailsWith(kInvalid, message));
  }
}

TEST(ParserTest, ErrorsShowTheLineAndACaret) {
  EXPECT_EQ(ParseExpression("a +\r\n\t价格 * ) + 1\r\n+ 2").status().message(),
            "2:7: expected a value, but found \")\"\n"
            "   价格 * ) + 1\n"
            "          ^");
  const std::string long_line = Repeat("a + ", 1000) + ")" + Repeat(" + a", 1000);
  EXPECT_LT(ParseExpression(long_line).status().message().size(), 400);
}

TEST(ParserTest, LimitsNestingButNotChains) {
  const auto nested = [](int depth) {
    return Repeat("abs(", depth - 1) + "a" + Repeat(")", depth - 1);
  };
  ASSERT_OK_AND_ASSIGN(const v1::Expr deepest, ParseExpression(nested(kMaxExpressionDepth)));
  EXPECT_TRUE(v1::Expr().ParseFromString(deepest.SerializeAsString()));
  for (const std::string& sql : {nested(kMaxExpressionDepth + 1), Repeat("(", 10000),
                                 Repeat("not ", 10000), "a" + Repeat(" is null", 10000)}) {
    EXPECT_THAT(ParseExpression(sql), FailsWith(kInvalid, "nested more than 40 deep"));
  }
  for (const char* steps : {" + a - a", " * a / a", " and a and a", " or a or a", " || a || a"}) {
    ASSERT_OK_AND_ASSIGN(const v1::Expr chain, ParseExpression("a" + Repeat(steps, 500)));
    EXPECT_EQ(chain.call().arguments_size(), 1001);
  }
}

TEST(ParserTest, ReadsASelectList) {
  ASSERT_OK_AND_ASSIGN(const auto items,
                       ParseSelectList("*, l.*,  a *  2 , r.b AS \"x y\", c as from"));
  ASSERT_EQ(items.size(), 5);
  EXPECT_EQ(items[0].star, "");
  EXPECT_EQ(items[1].star, "l");
  EXPECT_EQ(items[2].text, "a *  2");
  EXPECT_FALSE(items[2].star || items[2].alias);
  EXPECT_EQ(items[3].expr.column().qualifier(), "r");
  EXPECT_EQ(items[3].alias, "x y");
  EXPECT_EQ(items[4].alias, "from");
  EXPECT_THAT(ParseSelectList("a,"), FailsWith(kInvalid, "1:3: expected a value"));
  EXPECT_THAT(ParseSelectList("a b"), FailsWith(kInvalid, "1:3: expected a comma or AS"));
  EXPECT_THAT(ParseSelectList("a as 'b'"), FailsWith(kInvalid, "1:6: expected a name"));
}

TEST(ParserTest, StopsWhereAStatementGoesOn) {
  ASSERT_OK_AND_ASSIGN(TokenCursor tokens, TokenCursor::Open("ON a = b ORDER BY c"));
  ASSERT_OK(tokens.Expect("on"));
  ASSERT_OK_AND_ASSIGN(const v1::Expr condition, ParseExpression(tokens));
  EXPECT_EQ(ToSql(condition), "a = b");
  EXPECT_TRUE(tokens.Peek().Is("order"));
}

TEST(SyntaxTest, FindsTermsAndColumns) {
  ASSERT_OK_AND_ASSIGN(v1::Expr expr, ParseExpression("a and (b or c) and (d > 1 and e)"));
  std::string found;
  for (const v1::Expr& term : SplitConjunction(expr)) found += ToSql(term) + ";";
  for (const v1::Expr::Column* column : ColumnsOf(expr)) found += column->name();
  EXPECT_EQ(found, "a;b OR c;d > 1;e;abcde");
}

}  // namespace
}  // namespace tenon
