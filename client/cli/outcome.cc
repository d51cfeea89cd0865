#include "client/cli/outcome.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "client/display/json.h"
#include "client/display/summary.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/local_files.h"
#include "core/storage/paths.h"
#include "core/storage/staged_output.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;

absl::Status WriteAll(absl::StatusOr<Descriptor> file, const std::string& text) {
  TENON_RETURN_IF_ERROR(file.status());
  const auto writer = NewWriter(*std::move(file), Durability::kUnsynced);
  TENON_RETURN_IF_ERROR(writer->Append(text));
  return writer->Close();
}

std::optional<int> DescriptorOf(const std::string& name) {
  return name == "-" ? STDOUT_FILENO : DescriptorNamedBy(name);
}

}  // namespace

absl::Status CheckReportPath(const Arguments& arguments, const std::vector<std::string>& spared) {
  if (!arguments.report.has_value() || DescriptorOf(*arguments.report).has_value())
    return absl::OkStatus();
  const std::string& name = *arguments.report;
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (fs::is_directory(status) || name.empty())
    return SystemError(EISDIR, "write the report to", name);
  if (fs::exists(status) && !fs::is_regular_file(status)) return absl::OkStatus();

  const fs::path path = fs::weakly_canonical(fs::absolute(name, error), error);
  for (const std::string& other : spared) {
    if (fs::equivalent(path, other, error) ||
        path == fs::weakly_canonical(fs::absolute(other, error), error)) {
      return absl::InvalidArgumentError(absl::StrCat("--report would replace ", Printable(other),
                                                     "\n  Give it a file of its own."));
    }
  }
  if (access((fs::exists(status) ? path : path.parent_path()).c_str(), W_OK) != 0) {
    return SystemError(errno, "write the report to", name);
  }
  return absl::OkStatus();
}

absl::Status TellOutcome(const Arguments& arguments, const v1::Report& report, double seconds) {
  if (!arguments.quiet) std::fputs(Summary(report, seconds).c_str(), stderr);
  if (!arguments.report.has_value()) return absl::OkStatus();
  const std::string& name = *arguments.report;
  const std::optional<int> descriptor = DescriptorOf(name);
  return WriteAll(descriptor.has_value() ? Descriptor::Duplicate(*descriptor, name)
                                         : Descriptor::Open(name, O_WRONLY | O_CREAT | O_TRUNC),
                  ReportJson(report, seconds) + "\n");
}

absl::Status Print(const std::string& text) {
  const absl::Status status =
      WriteAll(Descriptor::Duplicate(STDOUT_FILENO, "standard output"), text);
  // The reader has all that it wants.
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace tenon
