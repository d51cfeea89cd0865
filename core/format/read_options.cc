#include "core/format/read_options.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/format/row_parser.h"
#include "core/format/utf8.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

absl::Status BadOption(absl::string_view option, absl::string_view value, absl::string_view fault) {
  return absl::InvalidArgumentError(absl::StrCat(option, " ", Quoted(value), " ", fault));
}

absl::Status CheckCharacter(absl::string_view option, absl::string_view value) {
  if (value.empty()) return absl::OkStatus();
  if (value.size() > 1 || !absl::ascii_isascii(value[0])) {
    return BadOption(option, value, "is not one ASCII character");
  }
  return LineEndBytes(value) == 0 ? absl::OkStatus() : BadOption(option, value, "is a line end");
}

}  // namespace

absl::StatusOr<v1::Dialect> DialectOf(const v1::ReadOptions& options) {
  v1::Dialect dialect;
  dialect.set_whitespace(options.delimiter() == "whitespace");
  if (!dialect.whitespace()) dialect.set_delimiter(options.delimiter());
  dialect.set_quote(options.has_quote() ? options.quote() : "\"");
  dialect.set_escape(options.escape());
  *dialect.mutable_null_tokens() = options.null_tokens();
  dialect.set_skip_bad_rows(options.skip_bad_rows());
  dialect.set_keep_blank_rows(options.keep_blank_rows());

  TENON_RETURN_IF_ERROR(CheckCharacter("--quote", dialect.quote()));
  TENON_RETURN_IF_ERROR(CheckCharacter("--escape", dialect.escape()));
  if (!dialect.escape().empty() && dialect.escape() == dialect.quote()) {
    return BadOption("--escape", dialect.escape(),
                     "is also the quote\n  Doubled quotes are read without --escape.");
  }
  const std::string& delimiter = options.delimiter();
  if (FirstLine(delimiter) != delimiter) {
    return BadOption("--delimiter", delimiter, "holds a line end");
  }
  if (FindInvalidUtf8(delimiter)) return BadOption("--delimiter", delimiter, "is not UTF-8");
  if (ClashesWithQuoting(dialect.whitespace() ? " \t" : delimiter, dialect)) {
    return BadOption("--delimiter", delimiter,
                     "holds the quote or the escape character\n"
                     "  Choose another --quote or --escape, or pass --quote none.");
  }
  for (const std::string& column : options.columns()) {
    if (FindInvalidUtf8(column)) return BadOption("--columns", column, "is not UTF-8");
  }
  if (!v1::ReadOptions::Header_IsValid(options.header())) {
    return absl::InvalidArgumentError("the reading options have an unknown value for `header`");
  }
  return dialect;
}

bool ClashesWithQuoting(absl::string_view delimiter, const v1::Dialect& dialect) {
  return delimiter.find_first_of(dialect.quote() + dialect.escape()) != delimiter.npos;
}

bool HasHeader(const v1::ReadOptions& options) {
  return options.header() == v1::ReadOptions::HEADER_PRESENT ||
         (options.header() == v1::ReadOptions::HEADER_UNSPECIFIED && options.columns().empty());
}

absl::string_view DelimiterOfExtension(absl::string_view path) {
  const std::string extension = ExtensionOf(path);
  if (extension == ".csv") return ",";
  return extension == ".tsv" ? "\t" : "";
}

std::string OptionForSide(absl::string_view option, absl::string_view side) {
  if (side.empty()) return absl::StrCat("--", option);
  return absl::StrCat("--", option, " (--", side, "-", option, " for this input alone)");
}

}  // namespace tenon
