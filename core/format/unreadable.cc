#include "core/format/unreadable.h"

#include <array>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "core/base/text.h"
#include "core/format/row_parser.h"
#include "core/storage/paths.h"
#include "core/storage/storage.h"

namespace tenon {
namespace {

struct Refusal {
  absl::string_view extensions;
  absl::string_view what;
  // $0 is the file.
  absl::string_view remedy;
};

constexpr auto kRefusals = std::to_array<Refusal>({
    {".gz", "compressed with gzip", "Unpack it on the way in: <(zcat $0)"},
    {".zst", "compressed with zstd", "Unpack it on the way in: <(zstdcat $0)"},
    {".bz2", "compressed with bzip2", "Unpack it on the way in: <(bzcat $0)"},
    {".xz", "compressed with xz", "Unpack it on the way in: <(xzcat $0)"},
    {".lz4", "compressed with LZ4", "Unpack it on the way in: <(lz4cat $0)"},
    {".zip", "a ZIP archive", "Unpack it on the way in: <(unzip -p $0)"},
    {".jsonl .ndjson", "JSON Lines",
     "Convert it, and name its fields with --columns: <(jq -r '[.id, .name] | @csv' $0)"},
    {".json", "JSON", "Convert it to CSV first, as jq's @csv does."},
    {".parquet", "Parquet", "Convert it on the way in: <(duckdb -csv -c \"FROM '$0'\")"},
    {".xls .xlsx .ods", "a spreadsheet", "Save it as CSV in UTF-8."},
});

absl::Status Refuse(absl::string_view name, absl::string_view what, absl::string_view remedy) {
  const std::string file = Printable(name);
  return absl::UnimplementedError(absl::StrCat(file, " is ", what,
                                               ", and only plain UTF-8 text can be read\n  ",
                                               absl::Substitute(remedy, file)));
}

}  // namespace

absl::Status CheckExtensionIsText(absl::string_view name) {
  const std::string extension = ExtensionOf(name);
  for (const Refusal& refusal : kRefusals) {
    for (const absl::string_view refused : absl::StrSplit(refusal.extensions, ' ')) {
      if (refused == extension) return Refuse(name, refusal.what, refusal.remedy);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckNotUtf16(absl::string_view name, absl::string_view start) {
  if (!absl::StartsWith(start, "\xff\xfe") && !absl::StartsWith(start, "\xfe\xff")) {
    return absl::OkStatus();
  }
  return Refuse(name, "in the UTF-16 encoding",
                "Convert it on the way in: <(iconv -f utf-16 -t utf-8 $0)");
}

absl::Status NoFirstRowError(absl::string_view text) {
  return absl::FailedPreconditionError(absl::StrCat(
      "the first row does not end within the first ", FormatBytes(kStreamReplayBytes), "\n  ",
      Excerpt(FirstLine(text)),
      "\n  Pass --quote none if a quote is never closed. Drop a long preamble with tail -n +LINE, "
      "not --skip."));
}

}  // namespace tenon
