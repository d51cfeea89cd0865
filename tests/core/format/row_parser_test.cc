#include "core/format/row_parser.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

using Outcome = RowParser::Outcome;

v1::Dialect Dialect(const std::string& delimiter, const std::string& quote = "'",
                    const std::string& escape = "") {
  v1::Dialect dialect;
  dialect.set_whitespace(delimiter == "whitespace");
  if (!dialect.whitespace()) dialect.set_delimiter(delimiter);
  dialect.set_quote(quote);
  dialect.set_escape(escape);
  return dialect;
}

v1::Dialect Spaced() {
  v1::Dialect dialect = Dialect(",");
  dialect.set_space_after_delimiter(true);
  return dialect;
}

// Each row as [a|b], followed by its number of lines if that is not 1.
std::string Rows(const v1::Dialect& dialect, absl::string_view text) {
  RowParser parser(dialect);
  std::string rows;
  for (; !text.empty(); text.remove_prefix(parser.bytes())) {
    const Outcome outcome = parser.Parse(text, true);
    if (outcome == Outcome::kUnclosedQuote) return rows + "unclosed";
    if (outcome != Outcome::kRow) return rows + "text after quote";
    absl::StrAppend(&rows, "[", absl::StrJoin(parser.fields(), "|"), "]");
    if (parser.lines() != 1) absl::StrAppend(&rows, parser.lines());
  }
  return rows;
}

TEST(RowParser, EndsRowsAtEveryKindOfLineEnd) {
  EXPECT_EQ(Rows(Dialect(","), "a,b\n,\r\n\rc,"), "[a|b][|][][c|]");
}

TEST(RowParser, Unquotes) {
  EXPECT_EQ(Rows(Dialect(","), "'a,b','it''s','''',''\n"), "[a,b|it's|'|]");
  EXPECT_EQ(Rows(Dialect(","), "'a\nb\r\nc\rd',e\nf"), "[a\nb\r\nc\rd|e]4[f]");
  EXPECT_EQ(Rows(Dialect(","), "5' nail, 'a'"), "[5' nail| 'a']");
  EXPECT_EQ(Rows(Dialect(",", ""), "'a,b'"), "['a|b']");
}

TEST(RowParser, ReportsBadQuoting) {
  EXPECT_EQ(Rows(Dialect(","), "a\n'b\nc\n"), "[a]unclosed");
  EXPECT_EQ(Rows(Dialect(","), "'a' ,b\n"), "text after quote");
  EXPECT_EQ(Rows(Dialect("::"), "'a':"), "text after quote");
}

TEST(RowParser, SplitsAtEveryKindOfDelimiter) {
  EXPECT_EQ(Rows(Dialect("::"), "1::a: b:::c::'d::'::"), "[1|a: b|:c|d::|]");
  EXPECT_EQ(Rows(Dialect("whitespace"), " a \t'b c'  d \n \ne"), "[a|b c|d][][e]");
  EXPECT_EQ(Rows(Dialect(""), "a,b\n'c'\n"), "[a,b][c]");
  EXPECT_EQ(Rows(Spaced(), " a,  'b, c',d , \n"), "[ a|b, c|d |]");
}

TEST(RowParser, EscapesOnlyWhatIsSpecial) {
  const v1::Dialect dialect = Dialect(",", "'", "\\");
  EXPECT_EQ(Rows(dialect, R"(\N,a\,b,\\,\'c,'d\'e''f\n',g\)"), R"([\N|a,b|\|'c|d'e'f\n|g\])");
  EXPECT_EQ(Rows(dialect, "a\\\r\nb,'c\\\nd'\n"), "[a\r\nb|c\nd]3");
  EXPECT_EQ(Rows(Dialect("::", "'", "\\"), R"(a\::b\:c::d)"), R"([a::b\:c|d])");
  EXPECT_EQ(Rows(Dialect("whitespace", "'", "\\"), R"(a\ b c)"), "[a b|c]");
}

TEST(RowParser, KnowsBlankRowsAndStrayQuotes) {
  RowParser parser(Dialect(","));
  for (const absl::string_view blank : {"\n", " \t\n", ", ,\n", "'',''\n"}) {
    ASSERT_EQ(parser.Parse(blank, false), Outcome::kRow);
    EXPECT_TRUE(parser.is_blank()) << blank;
  }
  for (const absl::string_view filled : {"''\n", ",0\n", "a'\n"}) {
    ASSERT_EQ(parser.Parse(filled, false), Outcome::kRow);
    EXPECT_FALSE(parser.is_blank()) << filled;
    EXPECT_EQ(parser.has_stray_quote(), filled == "a'\n");
  }
}

std::string RandomText(std::mt19937& random) {
  constexpr absl::string_view kBytes = "ab,,::''\\ \t\r\n";
  std::string text(random() % 14, ' ');
  for (char& byte : text) byte = kBytes[random() % kBytes.size()];
  return text;
}

TEST(RowParser, ReadsBackQuotedValues) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string> values(1 + random() % 6);
    std::string row;
    for (std::string& value : values) {
      value = RandomText(random);
      absl::StrAppend(&row, row.empty() ? "'" : "::'",
                      absl::StrReplaceAll(value, {{"'", "''"}, {"\\", "\\\\"}}), "'");
    }
    RowParser parser(Dialect("::", "'", "\\"));
    ASSERT_EQ(parser.Parse(row, true), Outcome::kRow);
    ASSERT_THAT(parser.fields(), testing::ElementsAreArray(values));
  }
}

TEST(RowParser, OutcomeDoesNotDependOnWhereTheBufferEnds) {
  std::mt19937 random(2);
  for (const v1::Dialect& dialect :
       {Dialect(","), Dialect(",", ""), Dialect(""), Spaced(), Dialect(",", "'", "\\"),
        Dialect("::", "'", "\\"), Dialect(":,:"), Dialect("whitespace", "'", "\\")}) {
    RowParser whole(dialect);
    RowParser cut(dialect);
    for (int round = 0; round < 4000; ++round) {
      const std::string text = RandomText(random);
      const Outcome expected = whole.Parse(text, true);
      for (size_t size = 0; size <= text.size(); ++size) {
        // A copy, so that a sanitizer sees any read past the end.
        const std::vector<char> start(text.data(), text.data() + size);
        const Outcome outcome = cut.Parse({start.data(), size}, false);
        if (outcome == Outcome::kIncomplete) {
          ASSERT_TRUE(expected != Outcome::kRow || size <= whole.bytes()) << text;
          continue;
        }
        ASSERT_EQ(outcome, expected) << text;
        if (outcome != Outcome::kRow) continue;
        ASSERT_EQ(cut.fields(), whole.fields()) << text;
        ASSERT_EQ(cut.bytes(), whole.bytes()) << text;
        ASSERT_EQ(cut.lines(), whole.lines()) << text;
      }
    }
  }
}

}  // namespace
}  // namespace tenon
