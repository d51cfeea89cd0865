#include "core/format/describe_table.h"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/storage/local_storage.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;
using Code = absl::StatusCode;
using Keys = std::vector<std::string>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

auto IsUsageError(const std::string& text) { return FailsWith(Code::kInvalidArgument, text); }
auto IsDataError(const std::string& text) { return FailsWith(Code::kFailedPrecondition, text); }

class DescribeTableTest : public testing::Test {
 protected:
  absl::StatusOr<v1::Table> Describe(const std::string& path, const Keys& keys) {
    v1::Read read;
    read.set_path(path);
    *read.mutable_options() = options_;
    return DescribeTable(*storage_, read, {folder_.path(), keys, "left"});
  }

  absl::StatusOr<v1::Table> Text(absl::string_view text, const Keys& keys,
                                 const std::string& name = "t") {
    folder_.Write(name, text);
    return Describe(name, keys);
  }

  // The columns joined by the delimiter in brackets, then the line and the text of the first row.
  std::string Head(absl::string_view text, const Keys& keys, const std::string& name = "t") {
    const absl::StatusOr<v1::Table> table = Text(text, keys, name);
    if (!table.ok()) return table.status().ToString();
    const v1::Dialect& dialect = table->layouts(0).dialect();
    std::string head = absl::StrJoin(
        table->columns(),
        absl::StrCat("[", dialect.delimiter(), dialect.space_after_delimiter() ? " ]" : "]"));
    for (const v1::InputFile& file : table->files()) {
      const absl::string_view rows = text.substr(file.data_offset());
      absl::StrAppend(&head, " ", file.lines_before_data() + 1, ":",
                      rows.substr(0, rows.find_first_of("\r\n")));
    }
    return head;
  }

  // For each file, its name and the source of each column: a field, 'a constant' or - for null.
  static std::vector<std::string> Sources(const v1::Table& table) {
    std::vector<std::string> files;
    for (const v1::InputFile& file : table.files()) {
      std::string& line = files.emplace_back(file.name());
      for (const v1::Layout::Column& column : table.layouts(file.layout()).columns()) {
        line += column.has_field()      ? absl::StrCat(" ", column.field())
                : column.has_constant() ? " '" + column.constant() + "'"
                                        : " -";
      }
    }
    return files;
  }

  TempFolder folder_;
  std::unique_ptr<Storage> storage_ = NewLocalStorage();
  v1::ReadOptions options_;
};

TEST_F(DescribeTableTest, FindsTheDelimiterByTheKeys) {
  EXPECT_EQ(Head("\uFEFFCity,ID \r\nKöln,1\r\n", {"id"}), "City[,]ID  2:Köln,1");
  EXPECT_EQ(Head("id;a,b\r1;2,5\r", {"id"}, "t.csv"), "id[;]a,b 2:1;2,5");
  EXPECT_EQ(Head("\"id\"|\"a\nb\"\n1|2\n", {"id"}), "id[|]a\nb 3:1|2");
  EXPECT_EQ(Head("id name\n1 Ada\n", {"id"}), "id[ ]name 2:1 Ada");
  EXPECT_EQ(Head("full name\nSmith, John\n", {"full name"}), "full name 2:Smith, John");
  EXPECT_EQ(Head("id\ttags\n1\ta,id,b\n", {"id"}, "t.csv"), "id[\t]tags 2:1\ta,id,b");
  EXPECT_EQ(Head("x,x,id", {"id"}), "x[,]x[,]id");
}

TEST_F(DescribeTableTest, FindsTheDelimiterByTheEarlyRows) {
  options_.set_header(v1::ReadOptions::HEADER_ABSENT);
  EXPECT_EQ(Head("\n1;2,5\n2;3\n", {"1"}), "c1[;]c2 1:");
  EXPECT_EQ(Head("1 jack\n2 mary\n", {"1"}), "c1[ ]c2 1:1 jack");
  EXPECT_EQ(Head("New York\nOslo\n", {"1"}), "c1 1:New York");
  EXPECT_EQ(Head("1,a\n2\n3,c\n", {"1"}), "c1[,]c2 1:1,a");
  EXPECT_EQ(Head("1,a\n2,\"open\n3,c\n", {"1"}), "c1[,]c2 1:1,a");
}

TEST_F(DescribeTableTest, AsksWhenSeveralDelimitersFit) {
  options_.set_header(v1::ReadOptions::HEADER_ABSENT);
  for (const char* text : {"1,a@b\n2,c@d\n", "1,a@b\n2,c@d,bad\n", "1,5 May\n2,6 May,bad\n"}) {
    EXPECT_THAT(Text(text, {"1"}), IsUsageError("--left-delimiter"));
    EXPECT_THAT(Head(text, {"1"}, "T.CSV"), testing::StartsWith("c1[,]c2 "));
  }
  for (const char* name : {"a", "b", "c"}) options_.add_columns(name);
  EXPECT_EQ(Head("1,a@b,x\n2,c@d,y\n", {"a"}), "a[,]b[,]c 1:1,a@b,x");
}

TEST_F(DescribeTableTest, JoinsSpacesToTheDelimiterIfTheHeaderHasOneAfterEach) {
  EXPECT_EQ(Head("\"a,b\", \"id\"\nx, 1\n", {"id"}), "a,b[, ]id 2:x, 1");
  EXPECT_EQ(Head("a, b,id\nx, y,1\n", {"id"}), "a[,] b[,]id 2:x, y,1");
  EXPECT_EQ(Head("a; b\n1; 2\n", {}), "a[; ]b 2:1; 2");
}

TEST_F(DescribeTableTest, SkipsTitles) {
  const std::string titled = "Offices by id, as of March\n\nid;city\n1;Köln, Nord\n";
  EXPECT_EQ(Head(titled, {"id"}, "t.csv"), "id[;]city 4:1;Köln, Nord");
  EXPECT_THAT(Text(titled, {"id"})->notes(), ElementsAre(HasSubstr("skipped 2 title lines")));
  EXPECT_EQ(Head("Report,,\n\"Q1\" sales\nid,a,b\n1,2,3\n", {"id"}), "id[,]a[,]b 4:1,2,3");
  EXPECT_EQ(Head("City\nCity,n\nOslo,1\n", {"city"}), "City[,]n 3:Oslo,1");
  EXPECT_EQ(Head("\n,\nid,a\n1,2\n", {"id"}), "id[,]a 4:1,2");
}

TEST_F(DescribeTableTest, NamesSkipWhereItCannotTellATitle) {
  EXPECT_THAT(Text("Offices, March\nid,city\n1,Oslo\n", {"id"}), IsUsageError("--skip 1"));
  EXPECT_THAT(Text("Offices\nid,city\n1,Oslo\n", {}),
              AllOf(IsDataError("t:2: 2 fields, but the header has 1"), IsDataError("--skip 1")));
  EXPECT_OK(Text("id,a\n1,x\n2,x\n3,x\n4,x,bad\n5,x,bad\n", {"id"}));
  options_.set_skip_lines(1);
  EXPECT_EQ(Head("\"Offices, March\r\nid,city\n1,Oslo\n", {"id"}), "id[,]city 3:1,Oslo");
}

TEST_F(DescribeTableTest, ObeysASepLine) {
  EXPECT_EQ(Head("\uFEFFsep=:\r\nid:a,b\r\n1:2,3\r\n", {}), "id[:]a,b 3:1:2,3");
}

TEST_F(DescribeTableTest, SplitsAtRunsOfBlanks) {
  options_.set_delimiter("whitespace");
  EXPECT_EQ(Head("child   parent \nTom Lucy", {"parent"}), "child[]parent 2:Tom Lucy");
}

TEST_F(DescribeTableTest, SuggestsAColumnForAMistypedKey) {
  for (const char* text : {"customer_id,v\n1,a\n", "Title\ncustomer_id;v\n1;a\n",
                           "customer_id;v,w\n1;a,b\n", "customer_id\n1\n"}) {
    EXPECT_THAT(Text(text, {"custmer_id"}),
                IsUsageError("t has no column \"custmer_id\"\n  Did you mean \"customer_id\"?"));
  }
}

TEST_F(DescribeTableTest, AKeyByPositionNeedsAWordAboutHeaders) {
  EXPECT_THAT(Text("id,a\n1,x\n", {"1"}), IsUsageError("--header, --no-header or --columns"));
  EXPECT_THAT(Text("1,x\n2,y\n", {"1"}), IsUsageError("--no-header"));
  EXPECT_OK(Text("country,2020\nNO,5\n", {"2020"}));
  options_.set_header(v1::ReadOptions::HEADER_PRESENT);
  EXPECT_EQ(Head("id,a\n1,x\n", {"2"}), "id[,]a 2:1,x");
  EXPECT_THAT(Describe("t", {"3"}), IsUsageError("no column \"3\""));
  EXPECT_THAT(Describe("t", {"0"}), IsUsageError("count from 1"));
}

TEST_F(DescribeTableTest, ColumnsSetTheFieldCountOfEveryFile) {
  folder_.Write("shop/a", "1,Ada,555\n");
  folder_.Write("shop/b", "100;1\n");
  for (const char* name : {"oid", "cid"}) options_.add_columns(name);
  ASSERT_OK_AND_ASSIGN(const v1::Table table, Describe("shop", {"cid"}));
  EXPECT_THAT(Sources(table), ElementsAre("shop/a 0 1", "shop/b 0 1"));
  EXPECT_EQ(table.layouts(0).field_count(), 2U);
  EXPECT_EQ(table.layouts(1).dialect().delimiter(), ";");
  options_.set_header(v1::ReadOptions::HEADER_PRESENT);
  EXPECT_EQ(Head("x,y\n1,2\n", {"cid"}), "oid[,]cid 2:1,2");
}

TEST_F(DescribeTableTest, AlignsTheFilesOfAFolder) {
  folder_.Write("d/_SUCCESS", "{}");
  folder_.Write("d/day=a%2Fb/.0.crc", "crc");
  folder_.Write("d/day=a%2Fb/0", "id,x,x\n1,2,3\n");
  folder_.Write("d/day=a%2Fb/1", "");
  folder_.Write("d/day=a%2Fb/2", "id,x,x\n");
  folder_.Write("d/day=a%2Fb/3", "id,x,x\n4,5,6\n");
  folder_.Write("d/day=__HIVE_DEFAULT_PARTITION__/0", "X;new;ID\n1;2;3\n");
  fs::create_symlink("..", folder_.Path("d/day=a%2Fb/loop"));
  ASSERT_OK_AND_ASSIGN(const v1::Table table, Describe("d/", {"id", "day"}));
  EXPECT_THAT(table.columns(), ElementsAre("X", "new", "ID", "x", "day"));
  EXPECT_THAT(Sources(table),
              ElementsAre("d/day=__HIVE_DEFAULT_PARTITION__/0 0 1 2 - -",
                          "d/day=a%2Fb/0 1 - 0 2 'a/b'", "d/day=a%2Fb/3 1 - 0 2 'a/b'"));
  EXPECT_EQ(table.layouts_size(), 2);
  EXPECT_THAT(table.notes(),
              ElementsAre(HasSubstr("\"new\" is missing from d/day=a%2Fb/0 and 1 more file"),
                          HasSubstr("\"x\" is missing")));
}

TEST_F(DescribeTableTest, AHeaderThatStartsLikeTheLastIsStillRead) {
  folder_.Write("d/0", "id,a");
  folder_.Write("d/1", "id,ab\r1,2\r");
  folder_.Write("d/2", "id,ab\r\n1,2\r\n");
  ASSERT_OK_AND_ASSIGN(const v1::Table table, Describe("d", {"id"}));
  EXPECT_THAT(Sources(table), ElementsAre("d/1 0 - 1", "d/2 0 - 1"));
  EXPECT_EQ(table.files(1).data_offset(), 7U);
}

TEST_F(DescribeTableTest, RefusesAFileWithNoColumnInCommon) {
  folder_.Write("d/0", "id,a\n1,x\n");
  folder_.Write("d/1", "2,y\n3,z\n");
  EXPECT_THAT(Describe("d", {"id"}), IsDataError("d/1 has no column in common"));
}

TEST_F(DescribeTableTest, ExpandsGlobsAndUris) {
  for (const char* name : {"g/k=1/a.csv", "g/k=1/_b.csv", "g/b.csv", "g/[b].csv", "g/a b"}) {
    folder_.Write(name, "id\n1\n");
  }
  EXPECT_THAT(Sources(*Describe("g/*/*.csv", {"id"})), ElementsAre("g/k=1/a.csv 0 '1'"));
  EXPECT_THAT(Sources(*Describe("g/*/", {"id"})), ElementsAre("g/k=1/a.csv 0 '1'"));
  EXPECT_THAT(Sources(*Describe("g/k=1/*", {"id"})), ElementsAre("g/k=1/a.csv 0"));
  EXPECT_THAT(Sources(*Describe("g/[b].csv", {"id"})), ElementsAre("g/[b].csv 0"));
  EXPECT_EQ(Describe("g/**/*", {"id"})->files_size(), 4);
  EXPECT_EQ(Describe("file://" + folder_.Path("g/a%20b"), {"id"})->files(0).path(),
            folder_.Path("g/a b"));
  EXPECT_THAT(Describe("g/*.tsv", {"id"}), FailsWith(Code::kNotFound, "no file matches g/*.tsv"));
  EXPECT_THAT(Describe("none", {"id"}), FailsWith(Code::kNotFound, "cannot open none"));

  storage_ = *NewConfinedStorage({{folder_.Path("g")}, {}});
  EXPECT_EQ(Describe(folder_.Path("g/*.csv"), {"id"})->files_size(), 2);
  EXPECT_THAT(Describe("*/b.csv", {"id"}), FailsWith(Code::kPermissionDenied, "--root"));
}

TEST_F(DescribeTableTest, AnEmptyInputHasJustTheKeys) {
  EXPECT_EQ(Head("", {"a", "b"}), "a[]b");
  EXPECT_EQ(Head("\uFEFF\n \n", {"a"}), "a");
  fs::create_directory(folder_.Path("d"));
  EXPECT_THAT(Describe("d", {"a"})->notes(), ElementsAre("d is empty"));
  options_.set_header(v1::ReadOptions::HEADER_ABSENT);
  EXPECT_EQ(Head("", {"2"}, "t.tsv"), "c1[\t]c2");
}

TEST_F(DescribeTableTest, ReadsAHeaderOfManyColumnsFromAPipe) {
  ASSERT_EQ(mkfifo(folder_.Path("pipe").c_str(), 0600), 0);
  const std::string header = absl::StrJoin(Keys(30'000, "same"), ",") + ",id\n";
  const std::jthread writer([&] { std::ofstream(folder_.Path("pipe")) << header << header; });
  for (int pass = 0; pass < 2; ++pass) {
    ASSERT_OK_AND_ASSIGN(const v1::Table table, Describe("pipe", {"id"}));
    EXPECT_EQ(table.columns_size(), 30'001);
    EXPECT_TRUE(table.files(0).is_stream());
    EXPECT_EQ(table.files(0).data_offset(), header.size());
  }
}

TEST_F(DescribeTableTest, RefusesWhatItCannotRead) {
  EXPECT_THAT(Text("x", {}, "t.csv.GZ"), FailsWith(Code::kUnimplemented, "<(zcat t.csv.GZ)"));
  EXPECT_THAT(Text("\xff\xfei", {}), FailsWith(Code::kUnimplemented, "iconv -f utf-16"));
  EXPECT_THAT(Describe("s3://b/k", {}), FailsWith(Code::kUnimplemented, "s3:// is not"));
  EXPECT_THAT(Text("\nid,K\xf6ln\n", {"id"}), IsDataError("t:2: the byte \\xf6"));
  EXPECT_THAT(Text("id,\"open\n1,2\n", {"id"}), IsDataError("t:1: a quoted field is never"));
  EXPECT_THAT(Text("id,\"open\n1,2\n", {}), IsDataError("t:1: a quoted field is never"));
  EXPECT_THAT(Text(std::string(kStreamReplayBytes + 1, 'x'), {"id"}), IsDataError("4 MiB"));
}

TEST_F(DescribeTableTest, ChecksTheOptions) {
  options_.set_delimiter("a\n");
  EXPECT_THAT(Text("a", {}), IsUsageError("holds a line end"));
  options_.set_delimiter("\"");
  EXPECT_THAT(Text("a", {}), IsUsageError("holds the quote"));
  options_.set_quote("");
  EXPECT_OK(Text("a", {}));
  options_.set_escape("ab");
  EXPECT_THAT(Text("a", {}), IsUsageError("not one ASCII character"));
}

}  // namespace
}  // namespace tenon
