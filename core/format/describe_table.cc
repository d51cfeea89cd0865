#include "core/format/describe_table.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/expr/names.h"
#include "core/format/file_head.h"
#include "core/format/input_files.h"
#include "core/format/read_options.h"
#include "core/format/row_parser.h"
#include "core/format/table_builder.h"
#include "core/format/utf8.h"

namespace tenon {
namespace {

std::optional<size_t> PositionOf(absl::string_view key) {
  size_t position = 0;
  if (std::ranges::all_of(key, absl::ascii_isdigit) && absl::SimpleAtoi(key, &position)) {
    return position;
  }
  return std::nullopt;
}

// The keys that the header of `file` should hold. A number is no help in finding it, since rows
// hold numbers too.
std::vector<std::string> HeaderKeys(std::vector<std::string> keys, const ListedFile& file) {
  std::vector<std::string> folder_names;
  for (const auto& [name, value] : file.folder_values) folder_names.push_back(name);
  std::erase_if(keys, [&](const std::string& key) {
    return PositionOf(key) || !MatchColumns(folder_names, key).empty();
  });
  return keys;
}

// A table with no rows, and columns enough for the keys to be found.
v1::Table EmptyTable(const v1::Read& read, v1::Dialect dialect,
                     const std::vector<std::string>& keys) {
  std::vector<std::string> columns(read.options().columns().begin(),
                                   read.options().columns().end());
  v1::Table table;
  table.set_has_names(!columns.empty() || HasHeader(read.options()));
  if (columns.empty()) {
    size_t last_position = 0;
    for (const std::string& key : keys) {
      last_position = std::max(last_position, PositionOf(key).value_or(0));
    }
    columns = MadeUpNames(std::min(last_position, kMaxColumns));
    for (const std::string& key : keys) {
      if (!PositionOf(key) && MatchColumns(columns, key).empty()) columns.push_back(key);
    }
  }
  if (dialect.delimiter().empty() && !dialect.whitespace()) {
    dialect.set_delimiter(std::string(DelimiterOfExtension(read.path())));
  }
  v1::Layout& layout = *table.add_layouts();
  *layout.mutable_dialect() = std::move(dialect);
  layout.set_field_count(columns.size());
  for (uint32_t i = 0; i < columns.size(); ++i) {
    table.add_columns(columns[i]);
    layout.add_columns()->set_field(i);
  }
  table.add_notes(absl::StrCat(Printable(read.path()), " is empty"));
  return table;
}

// `likely_names` are shown in place of the columns if those seem to have been misread.
absl::Status CheckKey(const v1::Table& table, const v1::ReadOptions& options,
                      const std::string& key, const std::vector<std::string>& likely_names) {
  const std::vector<std::string> columns(table.columns().begin(), table.columns().end());
  const std::vector<size_t> matches = MatchColumns(columns, key);
  const std::optional<size_t> position = PositionOf(key);
  if (position && options.header() == v1::ReadOptions::HEADER_UNSPECIFIED &&
      options.columns().empty()) {
    // A "1" in the first column is far more often a first row's id than a name.
    if (!matches.empty() && matches[0] + 1 != *position) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        "the key ", key, " is a position, so the first line of ", Printable(table.name()),
        " may be a header or a row\n  Say which with --header, --no-header or --columns."));
  }
  if (!matches.empty() || (position && *position >= 1 && *position <= columns.size())) {
    return absl::OkStatus();
  }
  const bool seems_misread = !likely_names.empty() && MatchColumns(likely_names, key).empty() &&
                             (NearestColumn(likely_names, key) || !NearestColumn(columns, key));
  std::string message(
      UnknownColumnError(table.name(), seems_misread ? likely_names : columns, key).message());
  if (position) {
    message += "\n  Positions count from 1. Pass --delimiter if the rows are split wrongly.";
  } else if (options.columns().empty() && !NearestColumn(columns, key) && !seems_misread) {
    message += "\n  If these are not the names, pass --columns, --delimiter or --skip.";
  }
  return absl::InvalidArgumentError(message);
}

}  // namespace

absl::StatusOr<v1::Table> DescribeTable(Storage& storage, const v1::Read& read,
                                        const TableRequest& request) {
  const v1::ReadOptions& options = read.options();
  TENON_ASSIGN_OR_RETURN(const v1::Dialect dialect, DialectOf(options));
  for (const std::string& key : request.keys) {
    if (FindInvalidUtf8(key)) {
      return absl::InvalidArgumentError(absl::StrCat("the key ", Quoted(key), " is not UTF-8"));
    }
  }
  TENON_ASSIGN_OR_RETURN(const std::vector<ListedFile> files,
                         ListInputFiles(storage, request.working_directory, read.path()));

  HeadReader reader(storage, options, dialect, request.side);
  TableBuilder builder({options.columns().begin(), options.columns().end()});
  FileHead first_head;
  std::vector<std::string> empty_files;
  for (const ListedFile& file : files) {
    TENON_RETURN_IF_ERROR(reader.Read(file, HeaderKeys(request.keys, file)));
    if (builder.empty()) first_head = reader.head();
    builder.Add(file, reader);
    if (!reader.has_data()) empty_files.push_back(file.info.path);
  }
  TENON_ASSIGN_OR_RETURN(
      v1::Table table, builder.empty() ? EmptyTable(read, dialect, request.keys) : builder.Build());
  if (std::cmp_greater(table.columns_size(), kMaxColumns)) {
    return absl::FailedPreconditionError(
        absl::StrCat(Printable(read.path()), " has more than ", FormatCount(kMaxColumns, "column"),
                     "\n  That is the limit. If its lines should be shorter, check its line ends "
                     "and --delimiter."));
  }
  table.set_name(read.path());
  table.mutable_empty_files()->Assign(empty_files.begin(), empty_files.end());

  // A mistyped key comes first, since it can be the cause of the other two.
  for (const std::string& key : request.keys) {
    TENON_RETURN_IF_ERROR(CheckKey(table, options, key, first_head.likely_names));
  }
  TENON_RETURN_IF_ERROR(first_head.title_error);
  TENON_RETURN_IF_ERROR(builder.stranger_error());
  return table;
}

}  // namespace tenon
