#include <unistd.h>

#include "core/base/status.h"
#include "core/storage/descriptor.h"
#include "core/storage/local_files.h"
#include "core/storage/paths.h"
#include "core/storage/staged_output.h"

namespace tenon {

absl::StatusOr<OutputTarget> ResolveOutput(Storage& storage, const std::string& working_directory,
                                           const std::string& name) {
  using Kind = OutputTarget::Kind;
  std::string path;
  if (!name.empty() && name != "-") {
    TENON_ASSIGN_OR_RETURN(path, AbsolutePath(working_directory, name));
  }
  // /dev/stdout is a stream even where the shell has pointed it at a file.
  if (path.empty() || DescriptorNamedBy(path)) {
    if (storage.allows_streams()) return OutputTarget{Kind::kStream, path, name};
    return absl::InvalidArgumentError(
        "a cluster cannot write to standard output or a pipe\n"
        "  Pass -o with a file or a folder under a --root.");
  }

  // The path as written shows a detour, and the real one what lies past a missing folder.
  absl::StatusOr<FileInfo> info = storage.Stat(path);
  if (!info.ok() && !absl::IsNotFound(info.status())) return info.status();
  const absl::string_view last = BaseName(path);
  const bool names_folder = last.empty() || last == "." || last == "..";
  OutputTarget target{.kind = names_folder ? Kind::kFolder : Kind::kFile, .name = name};
  TENON_ASSIGN_OR_RETURN(target.path, RealPath(path));
  if (!info.ok()) info = storage.Stat(target.path);
  if (absl::IsNotFound(info.status())) return target;
  TENON_RETURN_IF_ERROR(info.status());

  if (info->kind == FileInfo::Kind::kFolder) {
    const absl::StatusOr<FileInfo> current = storage.Stat(working_directory);
    target.kind = Kind::kFolder;
    target.must_stay =
        (current.ok() && current->id == info->id) || !storage.Stat(ParentOf(target.path)).ok();
  } else if (names_folder) {
    return SystemError(ENOTDIR, "write parts in", name);
  } else if (info->kind == FileInfo::Kind::kStream) {
    target.kind = Kind::kStream;
  }
  return target;
}

absl::StatusOr<std::unique_ptr<WritableFile>> OpenOutputStream(const OutputTarget& target) {
  const std::optional<int> inherited =
      target.path.empty() ? STDOUT_FILENO : DescriptorNamedBy(target.path);
  const std::string name = target.path.empty() ? "standard output" : target.name;
  TENON_ASSIGN_OR_RETURN(Descriptor stream,
                         inherited ? Descriptor::Duplicate(*inherited, name)
                                   : Descriptor::OpenAt(AT_FDCWD, target.path, O_WRONLY, name));
  stream.GrowPipe();
  return NewWriter(std::move(stream), Durability::kUnsynced);
}

}  // namespace tenon
