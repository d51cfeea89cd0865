#include "core/format/text_scanner.h"

#include "absl/strings/str_replace.h"
#include "core/format/utf8.h"
#include "core/row/origin.h"
#include "core/storage/local_storage.h"
#include "tests/support/random.h"
#include "tests/support/row_collector.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"
#include "tests/support/test_context.h"

namespace tenon {
namespace {

constexpr uint32_t kFields = 3;

struct Reading {
  // The first and last values, all three as a run, and the origin.
  std::vector<Row> rows;
  uint64_t bad_rows = 0;
  uint64_t blank_rows = 0;
  std::optional<uint64_t> error_line;
};

v1::Layout LayoutOf(const v1::Dialect& dialect) {
  v1::Layout layout;
  *layout.mutable_dialect() = dialect;
  layout.set_field_count(kFields);
  for (uint32_t field = 0; field < kFields; ++field) layout.add_columns()->set_field(field);
  return layout;
}

v1::Dialect Csv() {
  v1::Dialect dialect;
  dialect.set_delimiter(",");
  dialect.set_quote("\"");
  return dialect;
}

class TextScannerTest : public testing::Test {
 protected:
  TextScannerTest() {
    scan_.add_slots()->set_column(0);
    scan_.add_slots()->set_column(kFields - 1);
    scan_.add_slots()->mutable_run()->set_count(kFields);
    scan_.add_slots()->mutable_origin();
    output_.set_delimiter(",");
  }

  void SetText(const std::string& text) {
    path_ = folder_.Write("input", text);
    const FileInfo info = *storage_->Stat(path_);
    range_.mutable_file()->set_name("input");
    range_.mutable_file()->mutable_version()->set_bytes(info.bytes);
    range_.mutable_file()->mutable_version()->set_modified_ns(info.modified_ns);
    range_.set_end(text.size());
    range_.set_proven(true);
  }

  absl::Status Scan(const v1::Dialect& dialect, Reading& reading) {
    const v1::Layout layout = LayoutOf(dialect);
    RowCollector collector;
    v1::Counts::Table counts;
    const auto on_start = [&](uint64_t offset) { start_ = offset; };
    const absl::Status status =
        TextScanner(test_.context, scan_, layout, output_)
            .Scan(**storage_->Open(path_), range_, on_start, collector, counts)
            .status();
    reading = {collector.rows, counts.bad_rows(), counts.blank_rows()};
    if (const std::optional<Origin> origin = OriginOf(status)) reading.error_line = origin->line();
    return status;
  }

  TestContext test_;
  v1::TextOutput output_;
  v1::FileRange range_;
  uint64_t start_ = 0;
  TempFolder folder_;

 private:
  const std::unique_ptr<Storage> storage_ = NewLocalStorage();
  v1::Scan scan_;
  std::string path_;
};

Reading ReadRowByRow(absl::string_view text, const v1::Dialect& dialect,
                     const std::string& out_delimiter) {
  Reading reading;
  RowParser parser(dialect);
  for (uint64_t line = 0; !text.empty();
       line += parser.lines(), text.remove_prefix(parser.bytes())) {
    const bool is_row = parser.Parse(text, true) == RowParser::Outcome::kRow &&
                        !FindInvalidUtf8(text.substr(0, parser.bytes())).has_value();
    if (is_row && parser.is_blank()) {
      ++reading.blank_rows;
      continue;
    }
    if (!is_row || (parser.fields().size() != kFields && !dialect.skip_bad_rows())) {
      reading.error_line = line;
      break;
    }
    if (parser.fields().size() != kFields) {
      ++reading.bad_rows;
      continue;
    }
    Row values;
    std::string run;
    for (const absl::string_view field : parser.fields()) {
      const bool is_null =
          field.empty() || (!dialect.null_tokens().empty() && field == dialect.null_tokens(0));
      const std::string value = is_null ? "" : std::string(field);
      if (!values.empty()) run += out_delimiter;
      const bool needs_quotes = value.find_first_of(out_delimiter + "\"\r\n") != std::string::npos;
      run += needs_quotes ? "\"" + absl::StrReplaceAll(value, {{"\"", "\"\""}}) + "\"" : value;
      values.push_back(is_null ? Value() : value);
    }
    std::string origin(Origin::kBytes, '\0');
    Origin(0, line).Store(origin.data());
    reading.rows.push_back({values.front(), values.back(), run, origin});
  }
  return reading;
}

// Each oddity is common in some texts and absent from others, so that every route is taken.
std::string RandomText(Random& random, uint64_t rows) {
  std::vector<std::pair<std::string, uint64_t>> oddities;
  for (const char* field :
       {"", " ", "NA", "\"a,b\"", "\"q\"\"q\"", "\"two\nlines\"", "\"cr\r\nlf\"", "\"needless\"",
        "\"\"", "5\" nail", "苹果", "a;b", "a,b", "a\nb", "back\\,slash", "\"x\"y", "\xff"}) {
    if (random.OneIn(4)) oddities.emplace_back(field, random.Pick<uint64_t>({4, 30, 2 * rows + 1}));
  }
  const std::string line_end = random.Pick({"\n", "\n", "\r\n", "\r"});
  std::string text;
  for (uint64_t row = 0; row < rows; ++row) {
    for (uint32_t index = 0; index < kFields; ++index) {
      std::string field(1 + random.Below(random.OneIn(50) ? 300 : 40), 'v');
      for (const auto& [oddity, rarity] : oddities) {
        if (random.OneIn(rarity)) field = oddity;
      }
      text += field + (index + 1 < kFields ? "," : line_end);
    }
    if (random.OneIn(40)) text += random.Pick({"", ",,", " , ,", "\"\",\"\",\"\""}) + line_end;
  }
  if (random.OneIn(3) && !text.empty()) text.resize(text.size() - line_end.size());
  return text;
}

TEST_F(TextScannerTest, AgreesWithTheRowParser) {
  uint64_t errors = 0;
  uint64_t long_texts = 0;
  for (uint64_t seed = 0; seed < SeedCount(500); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::string text = RandomText(random, seed % 20 == 0 ? 5000 : random.Below(30));
    v1::Dialect dialect = Csv();
    dialect.set_skip_bad_rows(!random.OneIn(4));
    if (random.OneIn(6)) dialect.set_quote("");
    if (random.OneIn(6)) dialect.set_escape("\\");
    if (random.OneIn(4)) dialect.add_null_tokens("NA");
    output_.set_delimiter(random.OneIn(4) ? ";" : ",");
    SetText(text);

    const Reading expected = ReadRowByRow(text, dialect, output_.delimiter());
    Reading reading;
    const absl::Status status = Scan(dialect, reading);
    ASSERT_EQ(reading.error_line, expected.error_line) << status;
    errors += status.ok() ? 0 : 1;
    if (!status.ok()) continue;
    long_texts += text.size() > 256 << 10 ? 1 : 0;
    ASSERT_EQ(reading.rows, expected.rows);
    ASSERT_EQ(reading.bad_rows, expected.bad_rows);
    ASSERT_EQ(reading.blank_rows, expected.blank_rows);
  }
  EXPECT_GT(errors, 50U);
  EXPECT_GT(long_texts, 5U);
}

TEST_F(TextScannerTest, GuessesWhereRowsStartAmongQuotedLines) {
  const std::string row = "1,\"first line\nsecond, with, commas\nthird\",x\n";
  std::string text;
  for (int copy = 0; copy < 10; ++copy) text += row;
  SetText(text);
  range_.set_proven(false);
  for (size_t begin = 1; begin <= 2 * row.size(); ++begin) {
    range_.set_begin(begin);
    Reading reading;
    EXPECT_OK(Scan(Csv(), reading));
    EXPECT_EQ(start_, (begin + row.size() - 1) / row.size() * row.size()) << begin;
  }
}

TEST_F(TextScannerTest, ReadsARowUpToTheLimitAndRefusesALongerOne) {
  test_.budget.max_row_bytes = 1 << 20;
  const std::string longest = "a,b," + std::string(test_.budget.max_row_bytes - 6, 'c') + "\r\n";
  Reading reading;
  SetText("1,2,3\n" + longest + "4,5,6\n");
  EXPECT_OK(Scan(Csv(), reading));
  EXPECT_EQ(reading.rows.size(), 3U);

  SetText("1,2,3\na" + longest + "4,5,6\n");
  EXPECT_THAT(Scan(Csv(), reading),
              FailsWith(absl::StatusCode::kFailedPrecondition, "longer than 1 MiB"));
  EXPECT_EQ(reading.error_line, 1U);
}

TEST_F(TextScannerTest, RefusesAFileThatChangedAfterPlanning) {
  SetText("1,2,3\n4,5,6\n");
  folder_.Write("input", "1,2,3\n");
  Reading reading;
  EXPECT_THAT(Scan(Csv(), reading), FailsWith(absl::StatusCode::kFailedPrecondition, "changed"));
}

}  // namespace
}  // namespace tenon
