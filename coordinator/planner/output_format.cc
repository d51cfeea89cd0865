#include "coordinator/planner/output_format.h"

#include <filesystem>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/format/renderer.h"
#include "core/format/utf8.h"

namespace tenon {
namespace {

std::string InputDelimiter(const std::array<const v1::Table*, 2>& tables) {
  for (const v1::Table* table : tables) {
    const v1::Dialect& dialect = table->layouts(0).dialect();
    if (dialect.whitespace()) return "\t";
    if (!dialect.delimiter().empty()) return dialect.delimiter();
  }
  return ",";
}

}  // namespace

absl::StatusOr<v1::TextOutput> ChooseOutputFormat(const v1::OutputSpec& spec,
                                                  const OutputTarget& target,
                                                  const std::array<const v1::Table*, 2>& tables,
                                                  const std::vector<OutputColumn>& columns) {
  const std::string extension =
      target.kind == OutputTarget::Kind::kFolder
          ? ""
          : absl::AsciiStrToLower(std::filesystem::path(target.name).extension().string());
  for (const char* other : {".gz", ".zst", ".bz2", ".parquet", ".jsonl", ".ndjson", ".json"}) {
    if (extension != other) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot write ", Printable(target.name), ": the output is plain delimited text",
        "\n  Name it .csv or .tsv, or pipe standard output through a converter."));
  }

  std::string delimiter = InputDelimiter(tables);
  if (extension == ".tsv") delimiter = "\t";
  if (extension == ".csv" && delimiter != ";") delimiter = ",";
  if (!spec.delimiter().empty()) delimiter = spec.delimiter();
  if (delimiter.find_first_of("\"\r\n") != std::string::npos) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(delimiter),
                     " cannot separate the output's fields\n  Give --out-delimiter one with no ",
                     "double quote or line end."));
  }
  if (FindInvalidUtf8(delimiter).has_value() || FindInvalidUtf8(spec.null_text()).has_value()) {
    return absl::InvalidArgumentError("--out-delimiter and --out-null must be UTF-8");
  }

  v1::TextOutput format;
  format.set_delimiter(delimiter);
  format.set_null_text(spec.null_text());
  format.set_sync(!spec.no_sync());
  if (!spec.no_header() && (tables[0]->has_names() || tables[1]->has_names())) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const OutputColumn& column : columns) names.push_back(column.name);
    format.set_header(Renderer::Line(delimiter, names));
  }
  return format;
}

}  // namespace tenon
