#include "rpc/shared_roots.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"
#include "core/storage/file_steps.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

constexpr size_t kSampledNames = 16;

// Hidden names are left out, since staging folders come and go.
std::vector<std::string> SomeNamesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end && names.size() < kSampledNames; entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name[0] != '.') names.push_back(std::move(name));
  }
  return names;
}

bool LooksTheSame(const v1::WorkerMessage::Hello::Root& root) {
  if (root.names().empty()) return SomeNamesIn(root.path()).empty();
  return std::ranges::any_of(root.names(), [&](const std::string& name) {
    return Examine(JoinPath(root.path(), std::string(BaseName(name)))).has_value();
  });
}

}  // namespace

void DescribeRoots(const std::vector<std::string>& roots, v1::WorkerMessage::Hello& hello) {
  for (const std::string& path : roots) {
    v1::WorkerMessage::Hello::Root& root = *hello.add_roots();
    root.set_path(path);
    for (std::string& name : SomeNamesIn(path)) root.add_names(std::move(name));
  }
}

absl::Status CheckRoots(const std::vector<std::string>& roots,
                        const v1::WorkerMessage::Hello& hello) {
  bool shares_any = false;
  for (const v1::WorkerMessage::Hello::Root& theirs : hello.roots()) {
    for (const std::string& ours : roots) {
      shares_any |= IsWithin(ours, theirs.path()) || IsWithin(theirs.path(), ours);
      if (theirs.path() != ours || LooksTheSame(theirs)) continue;
      return absl::FailedPreconditionError(
          absl::StrCat(Printable(ours), " holds other files here than on the coordinator",
                       "\n  Mount the shared storage at the same path on every machine."));
    }
  }
  if (shares_any) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("no --root of this worker is shared with the coordinator\n  Its roots are ",
                   Printable(absl::StrJoin(roots, ", ")), "."));
}

}  // namespace tenon
