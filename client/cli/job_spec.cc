#include "client/cli/job_spec.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/format/utf8.h"
#include "core/join/sides.h"

namespace tenon {
namespace {

absl::Status Unwanted(absl::string_view option, absl::string_view value, absl::string_view wanted) {
  return absl::InvalidArgumentError(
      absl::StrCat(option, " takes ", wanted, ", not ", Quoted(value)));
}

absl::StatusOr<std::string> Utf8(absl::string_view option, const std::string& value) {
  if (FindInvalidUtf8(value).has_value()) return Unwanted(option, value, "UTF-8");
  return value;
}

// Reads \t and \x01. Any other backslash stands for itself.
absl::StatusOr<std::string> Characters(absl::string_view option, const std::string& typed) {
  if (typed.empty()) return Unwanted(option, typed, "at least one character");
  std::string bytes;
  return absl::CUnescape(typed, &bytes) ? bytes : typed;
}

// Splits at `separator`, except inside double quotes.
std::vector<std::string> SplitOutsideQuotes(absl::string_view text, char separator) {
  std::vector<std::string> parts(1);
  bool is_quoted = false;
  for (const char c : text) {
    is_quoted ^= c == '"';
    if (c == separator && !is_quoted) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string NameOf(absl::string_view typed) {
  typed = absl::StripAsciiWhitespace(typed);
  if (typed.size() < 2 || typed.front() != '"' || typed.back() != '"') return std::string(typed);
  return absl::StrReplaceAll(typed.substr(1, typed.size() - 2), {{"\"\"", "\""}});
}

absl::Status AddKeys(const std::string& list, v1::Join& join) {
  TENON_RETURN_IF_ERROR(Utf8("--on", list).status());
  for (const std::string& item : SplitOutsideQuotes(list, ',')) {
    const std::vector<std::string> names = SplitOutsideQuotes(item, '=');
    if (names.size() > 2) return Unwanted("--on", item, "NAME or LEFT=RIGHT");
    v1::Join::Key& key = *join.add_keys();
    key.set_left(NameOf(names.front()));
    key.set_right(NameOf(names.back()));
  }
  return absl::OkStatus();
}

// Sets only what `reading` gives, so that a side's own options can follow the common ones.
absl::Status Apply(const ReadArguments& reading, v1::ReadOptions& options) {
  if (reading.format.value_or("csv") != "csv") return Unwanted("--format", *reading.format, "csv");
  if (reading.delimiter.has_value()) {
    TENON_ASSIGN_OR_RETURN(*options.mutable_delimiter(),
                           Characters("--delimiter", *reading.delimiter));
  }
  if (reading.quote.has_value()) {
    TENON_ASSIGN_OR_RETURN(*options.mutable_quote(), Characters("--quote", *reading.quote));
    if (reading.quote == "none") options.set_quote("");
  }
  if (reading.escape.has_value()) {
    TENON_ASSIGN_OR_RETURN(*options.mutable_escape(), Characters("--escape", *reading.escape));
    if (reading.escape == "none") options.set_escape("");
  }
  if (reading.columns.has_value()) {
    TENON_RETURN_IF_ERROR(Utf8("--columns", *reading.columns).status());
    options.clear_columns();
    for (const std::string& name : SplitOutsideQuotes(*reading.columns, ','))
      options.add_columns(NameOf(name));
  }
  if (reading.header.has_value()) {
    options.set_header(*reading.header ? v1::ReadOptions::HEADER_PRESENT
                                       : v1::ReadOptions::HEADER_ABSENT);
  }
  if (reading.skip.has_value()) options.set_skip_lines(*reading.skip);
  if (!reading.nulls.empty())
    options.mutable_null_tokens()->Assign(reading.nulls.begin(), reading.nulls.end());
  if (reading.bad_rows.has_value()) {
    if (reading.bad_rows != "fail" && reading.bad_rows != "skip") {
      return Unwanted("--bad-rows", *reading.bad_rows, "fail or skip");
    }
    options.set_skip_bad_rows(reading.bad_rows == "skip");
  }
  if (reading.keep_blank_rows) options.set_keep_blank_rows(true);
  return absl::OkStatus();
}

absl::Status SetJoin(const JoinArguments& arguments, v1::Join& join) {
  for (const int side : {kLeft, kRight}) {
    v1::Read& read = *(side == kLeft ? join.mutable_left() : join.mutable_right())->mutable_read();
    read.set_path(arguments.inputs[side]);
    TENON_RETURN_IF_ERROR(Apply(arguments.reading, *read.mutable_options()));
    TENON_RETURN_IF_ERROR(Apply(arguments.reading_of[side], *read.mutable_options()));
  }
  for (const std::string& list : arguments.keys) TENON_RETURN_IF_ERROR(AddKeys(list, join));

  v1::Join::Kind kind = v1::Join::KIND_INNER;
  if (!v1::Join::Kind_Parse("KIND_" + absl::AsciiStrToUpper(arguments.how), &kind)) {
    return Unwanted("--how", arguments.how, "inner, left, right, full, semi, anti or cross");
  }
  v1::Join::Strategy strategy = v1::Join::STRATEGY_AUTO;
  if (!v1::Join::Strategy_Parse("STRATEGY_" + absl::AsciiStrToUpper(arguments.strategy),
                                &strategy)) {
    return Unwanted("--strategy", arguments.strategy, "auto, shuffle or broadcast");
  }
  join.set_kind(kind);
  join.set_strategy(strategy);
  join.set_sort(arguments.sort);
  return absl::OkStatus();
}

absl::Status SetOutput(const JoinArguments& arguments, v1::OutputSpec& output) {
  if (arguments.output == "") return Unwanted("-o", "", "a file or a folder");
  if (arguments.output != "-") output.set_path(arguments.output.value_or(""));
  if (!arguments.out_format.empty() && arguments.out_format != "csv") {
    return Unwanted("--out-format", arguments.out_format, "csv");
  }
  if (arguments.out_delimiter == "whitespace")
    return Unwanted("--out-delimiter", "whitespace", "a string such as \\t");
  if (arguments.out_delimiter.has_value()) {
    TENON_ASSIGN_OR_RETURN(*output.mutable_delimiter(),
                           Characters("--out-delimiter", *arguments.out_delimiter));
  }
  output.set_null_text(arguments.out_null);
  output.set_no_header(arguments.no_out_header);
  output.set_overwrite(arguments.overwrite);
  output.set_no_sync(arguments.no_sync);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::JobSpec> ToJobSpec(const JoinArguments& join,
                                      const std::string& working_directory) {
  v1::JobSpec spec;
  spec.set_working_directory(working_directory);
  v1::Relation* node = spec.mutable_query();
  if (join.select.has_value()) {
    TENON_ASSIGN_OR_RETURN(*node->mutable_project()->mutable_select_list(),
                           Utf8("--select", *join.select));
    node = node->mutable_project()->mutable_input();
  }
  if (join.where.has_value()) {
    TENON_ASSIGN_OR_RETURN(*node->mutable_filter()->mutable_condition(),
                           Utf8("--where", *join.where));
    node = node->mutable_filter()->mutable_input();
  }
  TENON_RETURN_IF_ERROR(SetJoin(join, *node->mutable_join()));
  TENON_RETURN_IF_ERROR(SetOutput(join, *spec.mutable_output()));

  spec.mutable_tuning()->set_partitions(join.partitions);
  if (join.split_size.has_value()) {
    TENON_ASSIGN_OR_RETURN(const uint64_t bytes, ParseBytes(*join.split_size));
    if (bytes == 0) return Unwanted("--split-size", *join.split_size, "at least one byte");
    spec.mutable_tuning()->set_split_bytes(bytes);
  }
  return spec;
}

}  // namespace tenon
