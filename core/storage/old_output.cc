#include "core/storage/old_output.h"

#include <unistd.h>

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/descriptor.h"
#include "core/storage/file_steps.h"
#include "core/storage/output_names.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

absl::Status ExistsError(const OutputTarget& target, absl::string_view fault,
                         absl::string_view remedy) {
  return absl::AlreadyExistsError(
      absl::StrCat(Printable(target.name), " already exists", fault, "\n  ", remedy));
}

absl::Status CheckNoneIsInput(const OutputTarget& target, const absl::flat_hash_set<FileId>& files,
                              const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    struct stat status = {};
    if (stat(input.c_str(), &status) == 0 && files.contains(IdOf(status))) {
      const bool is_folder = target.kind == OutputTarget::Kind::kFolder;
      return ExistsError(
          target,
          absl::StrCat(is_folder ? " and holds" : " and is", " the input ", Printable(input)),
          "Pass another -o: even --overwrite never replaces an input.");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<OldOutput> CheckOldOutput(const OutputTarget& target,
                                         const StagedOutput::Options& options) {
  const std::optional<struct stat> status = Examine(target.path);
  const bool is_folder = target.kind == OutputTarget::Kind::kFolder;
  TENON_ASSIGN_OR_RETURN(const std::string real_path, RealPath(target.path));
  if (real_path != target.path ||
      (status && (status->st_mode & S_IFMT) != (is_folder ? S_IFDIR : S_IFREG))) {
    return absl::FailedPreconditionError(
        absl::StrCat(Printable(target.name), " became something else while the job ran"));
  }
  if (!status) return OldOutput{};

  OldOutput old{.exists = true};
  absl::flat_hash_set<FileId> files;
  if (is_folder) {
    if (access(target.path.c_str(), W_OK) != 0) return SystemError(errno, "write", target.name);
    TENON_ASSIGN_OR_RETURN(std::vector<std::string> names, ListFolder(target.path));
    std::ranges::sort(names);
    const std::string claim = ClaimPath(target.path, target.path);
    for (const std::string& name : names) {
      const std::string path = JoinPath(target.path, name);
      const std::optional<struct stat> entry = Examine(path);
      if (!entry || path == claim) continue;
      if (!IsJobOutputName(name) || !S_ISREG(entry->st_mode)) {
        return ExistsError(target,
                           absl::StrCat(" and holds ", Quoted(name), ", which is not job output"),
                           "Pass another -o: even --overwrite replaces only parts and _SUCCESS.");
      }
      files.insert(IdOf(*entry));
      // In name order, parts come after _SUCCESS and the checksums.
      old.model_file = path;
    }
    if (files.empty()) return old;
  } else {
    files.insert(IdOf(*status));
    old.model_file = target.path;
  }
  TENON_RETURN_IF_ERROR(CheckNoneIsInput(target, files, options.inputs));
  if (!options.overwrite) return ExistsError(target, "", "Pass --overwrite to replace it.");
  return old;
}

}  // namespace tenon
