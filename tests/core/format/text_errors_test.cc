#include "core/format/text_errors.h"

#include "core/format/utf8.h"
#include "tests/support/status_matchers.h"

namespace tenon {
namespace {

constexpr absl::StatusCode kBadData = absl::StatusCode::kFailedPrecondition;

TEST(TextErrors, WrongFieldCountShowsTheRowAndTheRemedy) {
  v1::Layout layout;
  layout.mutable_dialect()->set_delimiter(",");
  layout.mutable_dialect()->set_quote("\"");
  layout.set_field_count(4);
  layout.set_field_count_source("the header has");
  EXPECT_EQ(WrongFieldCountError(layout, 5, "1042,07,Smith, John,3\r\nnext").message(),
            "5 fields, but the header has 4\n"
            "  1042,07,Smith, John,3\n"
            "  Quote values that contain \",\", or pass --bad-rows skip to count and skip such "
            "rows.");
  EXPECT_THAT(WrongFieldCountError(layout, 2, "\"a\nb\",c\nnext"),
              FailsWith(kBadData, "  \"a\\nb\",c\n"));
}

TEST(TextErrors, NameTheirOptions) {
  EXPECT_THAT(QuotingError(RowParser::Outcome::kUnclosedQuote, "1,\"Open\n2"),
              FailsWith(kBadData, "never closed\n  1,\"Open\n  Pass --quote none"));
  EXPECT_THAT(RowTooLongError(1 << 20, "abc"), FailsWith(kBadData, "longer than 1 MiB"));
}

TEST(TextErrors, InvalidUtf8ShowsTheByteEvenInALongRow) {
  EXPECT_THAT(InvalidUtf8Error(std::string(500, 'x') + "K\xf6ln\nnext", 501),
              FailsWith(kBadData, "xK\\xf6ln\n  Convert the file from its encoding"));
}

TEST(Utf8, FindsTheFirstInvalidByte) {
  EXPECT_EQ(FindInvalidUtf8(""), std::nullopt);
  EXPECT_EQ(FindInvalidUtf8(std::string("Köln\0苹果😀", 16)), std::nullopt);
  // Latin-1, cut short, overlong, a surrogate, past U+10FFFF.
  for (const char* bad : {"\xf6ln", "\xe8\x8b", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_EQ(FindInvalidUtf8(std::string(100, 'a') + "é" + bad), 102U);
  }
}

}  // namespace
}  // namespace tenon
