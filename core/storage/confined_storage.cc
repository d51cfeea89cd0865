// A path is first opened with O_PATH, which neither waits for a FIFO nor wakes a device. The kernel
// then says where that descriptor is, and all further access goes through it, so a link that
// changes after the check changes nothing.

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/bulk_writer.h"
#include "core/storage/descriptor.h"
#include "core/storage/local_files.h"
#include "core/storage/local_storage.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

std::string LinkTo(const Descriptor& file) { return absl::StrCat("/proc/self/fd/", file.number()); }

absl::StatusOr<Descriptor> Reopen(const Descriptor& file, int flags) {
  return Descriptor::OpenAt(AT_FDCWD, LinkTo(file), flags, file.path());
}

absl::Status OutsideError(absl::string_view path) {
  return absl::PermissionDeniedError(
      absl::StrCat(Printable(path),
                   " is outside what jobs may read and write\n"
                   "  Use a path under a --root of the coordinator and the workers."));
}

bool IsWithinAny(absl::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders,
                             [&](const std::string& folder) { return IsWithin(path, folder); });
}

absl::StatusOr<std::vector<std::string>> RealPaths(const std::vector<std::string>& paths) {
  std::vector<std::string> real_paths;
  for (const std::string& path : paths) {
    std::error_code error;
    const std::string absolute = std::filesystem::absolute(path, error);
    if (error) return SystemError(error.value(), "find", Quoted(path));
    TENON_ASSIGN_OR_RETURN(real_paths.emplace_back(), RealPath(absolute));
  }
  return real_paths;
}

absl::Status StreamError(absl::string_view path) {
  return absl::PermissionDeniedError(absl::StrCat(
      Printable(path),
      " is a pipe or a device, which a cluster cannot use\n  Use a file under a --root."));
}

class ConfinedStorage final : public Storage {
 public:
  // Takes real paths.
  explicit ConfinedStorage(Confinement confinement) : confinement_(std::move(confinement)) {}

  absl::StatusOr<FileInfo> Stat(const std::string& path) override {
    TENON_ASSIGN_OR_RETURN(Place place, Find(path));
    return std::move(place.info);
  }

  absl::StatusOr<std::vector<std::string>> List(const std::string& folder) override {
    TENON_ASSIGN_OR_RETURN(const Place place, Find(folder));
    TENON_ASSIGN_OR_RETURN(const Descriptor opened, Reopen(place.handle, O_RDONLY | O_DIRECTORY));
    TENON_ASSIGN_OR_RETURN(std::vector<std::string> names, opened.List());
    std::erase_if(
        names, [&](const std::string& name) { return !Allows(JoinPath(place.real_path, name)); });
    return names;
  }

  absl::StatusOr<std::shared_ptr<ReadableFile>> Open(const std::string& path) override {
    TENON_ASSIGN_OR_RETURN(const Place place, Find(path));
    if (place.info.kind == FileInfo::Kind::kFolder) return SystemError(EISDIR, "read", path);
    TENON_ASSIGN_OR_RETURN(Descriptor file, Reopen(place.handle, O_RDONLY));
    return NewFileReader(std::move(file));
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& path,
                                                       Durability durability) override {
    TENON_ASSIGN_OR_RETURN(const Place folder, Find(ParentOf(path)));
    const std::string name(BaseName(path));
    if (absl::StrContains(name, '\0') || !Allows(JoinPath(folder.real_path, name))) {
      return OutsideError(path);
    }
    if (Failpoint("file.create")) return SystemError(EACCES, "create", path);
    TENON_ASSIGN_OR_RETURN(Descriptor file,
                           Descriptor::OpenAt(folder.handle.number(), name, kCreateFlags, path));
    return NewBulkWriter(std::move(file), durability);
  }

  bool allows_streams() const override { return false; }

 private:
  // A file or folder that jobs may use.
  struct Place {
    Descriptor handle;
    std::string real_path;
    FileInfo info;
  };

  bool Allows(absl::string_view real_path) const {
    return IsWithinAny(real_path, confinement_.roots) &&
           !IsWithinAny(real_path, confinement_.private_paths);
  }

  // A path that goes out and comes back by ".." would tell which folders exist out there.
  bool MakesDetour(const std::string& path) const {
    const std::string padded = path + "/";
    for (size_t at = padded.find("/../"); at != std::string::npos;
         at = padded.find("/../", at + 1)) {
      const absl::StatusOr<std::string> turn = RealPath(path.substr(0, at));
      if (!turn.ok()) return true;
      const auto lies_below = [&](const std::string& root) { return IsWithin(root, *turn); };
      if (!Allows(*turn) && std::ranges::none_of(confinement_.roots, lies_below)) return true;
    }
    return false;
  }

  absl::StatusOr<Place> Find(const std::string& path) const {
    if (!absl::StartsWith(path, "/") || absl::StrContains(path, '\0') || MakesDetour(path)) {
      return OutsideError(path);
    }
    if (DescriptorNamedBy(path)) return StreamError(path);
    absl::StatusOr<Descriptor> handle = Descriptor::Open(path, O_PATH);
    if (!handle.ok()) {
      const absl::StatusOr<std::string> real_path = RealPath(path);
      return real_path.ok() && Allows(*real_path) ? handle.status() : OutsideError(path);
    }
    std::error_code error;
    std::string real_path = std::filesystem::read_symlink(LinkTo(*handle), error);
    if (error) return SystemError(error.value(), "use /proc to check", path);
    // The kernel marks a file that was removed since it was opened, which may be a private one.
    if (!Allows(real_path) || !Allows(absl::StripSuffix(real_path, " (deleted)"))) {
      return OutsideError(path);
    }
    TENON_ASSIGN_OR_RETURN(FileInfo info, handle->Stat());
    if (info.kind == FileInfo::Kind::kStream) return StreamError(path);
    return Place{*std::move(handle), std::move(real_path), std::move(info)};
  }

  const Confinement confinement_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Storage>> NewConfinedStorage(const Confinement& confinement) {
  Confinement real;
  TENON_ASSIGN_OR_RETURN(real.roots, RealPaths(confinement.roots));
  TENON_ASSIGN_OR_RETURN(real.private_paths, RealPaths(confinement.private_paths));
  for (const std::string& root : real.roots) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(root, ignored)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--root ", Printable(root), " is not a folder"));
    }
  }
  return std::make_unique<ConfinedStorage>(std::move(real));
}

}  // namespace tenon
