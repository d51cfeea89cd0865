#include "client/display/summary.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"

namespace tenon {
namespace {

constexpr absl::string_view kIndent = "       ";

std::string SideLines(absl::string_view label, const v1::Report::Side& side) {
  std::string text = absl::StrCat(
      label, side.name(), " (", side.dialect(), ")\n", kIndent, FormatCount(side.rows(), "row"),
      ": ", FormatCount(side.matched()), " matched, ", FormatCount(side.unmatched()), " unmatched");
  if (side.null_keys() != 0)
    absl::StrAppend(&text, " (", FormatCount(side.null_keys()), " with a null key)");
  if (side.filtered() != 0)
    absl::StrAppend(&text, ", ", FormatCount(side.filtered()), " filtered out");
  text += "\n";

  std::vector<std::string> skipped;
  if (side.bad_rows() != 0) skipped.push_back(FormatCount(side.bad_rows(), "bad row"));
  if (side.blank_rows() != 0) skipped.push_back(FormatCount(side.blank_rows(), "blank row"));
  if (!skipped.empty())
    absl::StrAppend(&text, kIndent, "skipped ", absl::StrJoin(skipped, " and "), "\n");
  for (const std::string& note : side.notes()) absl::StrAppend(&text, kIndent, note, "\n");
  for (const v1::Report::FrequentKey& key : side.hot_keys()) {
    absl::StrAppendFormat(&text, "%shot key %s is on about %.0f%% of the rows\n", kIndent,
                          key.key(), 100.0 * key.rows() / side.rows());
  }
  return text;
}

}  // namespace

std::string Summary(const v1::Report& report, double seconds) {
  std::string text = absl::StrCat(
      SideLines("left   ", report.left()), SideLines("right  ", report.right()), "wrote  ",
      FormatCount(report.output_rows(), "row"), " (", FormatBytes(report.output_bytes()), ") in ",
      FormatSeconds(seconds), ", by ", report.strategy());
  if (report.broadcast_abandoned()) text += " (the smaller side was too big to broadcast)";
  if (report.spill_bytes() != 0)
    absl::StrAppend(&text, "; spilled ", FormatBytes(report.spill_bytes()));
  if (report.task_retries() != 0)
    absl::StrAppend(&text, "; reran ", FormatCount(report.task_retries(), "task"));
  return PrintableLines(text) + "\n";
}

std::string FormatSeconds(double seconds) {
  if (seconds < 60) return absl::StrFormat("%.2f s", seconds);
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 3600) return absl::StrFormat("%d min %d s", whole / 60, whole % 60);
  return absl::StrFormat("%d h %d min", whole / 3600, whole / 60 % 60);
}

}  // namespace tenon
