#include "rpc/metrics.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/machine.h"
#include "core/base/version.h"

namespace tenon {

MetricsPage::MetricsPage() {
  Start("build_info", "The release of this process.");
  AddValue(absl::StrCat("version=\"", kVersion, "\""), 1);
  Add("resident_bytes", "The memory that this process has in use.", ResidentBytes());
}

void MetricsPage::Add(absl::string_view name, absl::string_view help, uint64_t value) {
  Start(name, help);
  absl::StrAppend(&text_, name_, " ", value, "\n");
}

void MetricsPage::Start(absl::string_view name, absl::string_view help) {
  name_ = absl::StrCat("tenon_", name);
  absl::StrAppend(&text_, "# HELP ", name_, " ", help, "\n# TYPE ", name_,
                  absl::EndsWith(name, "_total") ? " counter\n" : " gauge\n");
}

void MetricsPage::AddValue(absl::string_view labels, uint64_t value) {
  absl::StrAppend(&text_, name_, "{", labels, "} ", value, "\n");
}

}  // namespace tenon
