#include "core/storage/staged_output.h"

#include <unistd.h>

#include <cstdio>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/descriptor.h"
#include "core/storage/file_steps.h"
#include "core/storage/local_files.h"
#include "core/storage/old_output.h"
#include "core/storage/output_claim.h"
#include "core/storage/output_names.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

// Whether the existing folder `target` can be staged beside, and swapped.
bool CanSwap(const OutputTarget& target) {
  const std::string parent = ParentOf(target.path);
  const std::optional<struct stat> folder = Examine(target.path);
  const std::optional<struct stat> above = Examine(parent);
  const std::optional<struct stat> current = Examine(".");
  if (target.must_stay || !folder || !above || folder->st_dev != above->st_dev ||
      (current && IdOf(*current) == IdOf(*folder)) || access(parent.c_str(), W_OK) != 0) {
    return false;
  }
  // A bind mount can be of the same device as its parent.
  constexpr uint64_t kMountRoot = 0x2000;  // STATX_ATTR_MOUNT_ROOT, which older headers lack.
  struct statx mount = {};
  return statx(AT_FDCWD, target.path.c_str(), 0, 0, &mount) != 0 ||
         (mount.stx_attributes & kMountRoot) == 0;
}

// The folder in which to claim `target`.
std::string HolderOf(const OutputTarget& target) {
  if (target.kind == OutputTarget::Kind::kFolder && Examine(target.path) && !CanSwap(target)) {
    return target.path;
  }
  std::string holder = ParentOf(target.path);
  while (holder != "/" && !Examine(holder)) holder = ParentOf(holder);
  return holder;
}

// Another job, alive or killed, may have found another holder right for the same target.
absl::Status ClearOtherClaims(const OutputTarget& target, const std::string& own_holder) {
  for (std::string holder = target.path;; holder = ParentOf(holder)) {
    if (holder != own_holder && Examine(ClaimPath(holder, target.path))) {
      TENON_RETURN_IF_ERROR(OutputClaim::Take(holder, target).status());
    }
    if (holder == "/") return absl::OkStatus();
  }
}

absl::Status ClearedError(const OutputTarget& target) {
  return absl::FailedPreconditionError(absl::StrCat(
      "what the job had staged for ", Printable(target.name), " is gone\n  Submit it again."));
}

class LocalStagedOutput final : public StagedOutput {
 public:
  LocalStagedOutput(OutputTarget target, Options options, std::unique_ptr<OutputClaim> claim)
      : target_(std::move(target)),
        options_(std::move(options)),
        claim_(std::move(claim)),
        staging_folder_(JoinPath(claim_->path(), JobFolderName(options_.job_id))) {}

  const std::string& staging_folder() const override { return staging_folder_; }

  void Leave() override { claim_->Leave(); }

  bool is_prepared() const override { return Examine(InClaim(kPreparedName)).has_value(); }

  absl::Status Commit(absl::Span<const StagedPart> parts) override {
    TENON_CHECK(is_folder() ? !parts.empty() : parts.size() == 1);
    // Tasks do not know the `new` folder, so a late one cannot add to it.
    const std::string staged = is_folder() ? InClaim(kNewName) : parts[0].path;
    if (is_prepared()) {
      TENON_ASSIGN_OR_RETURN(const std::string identity, ReadSmallFile(InClaim(kPreparedName)));
      if (IdentityOf(target_.path) == identity)
        return Sync(ParentOf(target_.path), options_.durability);
      if (IdentityOf(staged) != identity) return ClearedError(target_);
    } else {
      TENON_RETURN_IF_ERROR(Prepare(parts, staged));
    }
    Failpoint("commit.prepared");
    TENON_RETURN_IF_ERROR(Publish(staged));
    Failpoint("commit.published");
    return absl::OkStatus();
  }

 private:
  bool is_folder() const { return target_.kind == OutputTarget::Kind::kFolder; }
  std::string InClaim(absl::string_view name) const { return JoinPath(claim_->path(), name); }
  std::string NameOfPart(size_t index, size_t count) const {
    return PartName(index, count, options_.part_extension);
  }

  // Tells this job's output from any other, wherever it has been moved. Empty if nothing is there.
  std::string IdentityOf(const std::string& output) const {
    const std::optional<struct stat> file =
        Examine(is_folder() ? JoinPath(output, kSuccessName) : output);
    return file ? absl::StrCat(file->st_ino, "\n") : "";
  }

  // Makes `staged` what the target is to be.
  absl::Status Prepare(absl::Span<const StagedPart> parts, const std::string& staged) const {
    if (is_folder() && Examine(staged)) TENON_RETURN_IF_ERROR(Scatter(parts, staged));
    for (const StagedPart& part : parts) TENON_RETURN_IF_ERROR(CheckPart(part));
    TENON_ASSIGN_OR_RETURN(const OldOutput old, CheckOldOutput(target_, options_));
    if (is_folder()) TENON_RETURN_IF_ERROR(MakeFolder(staged, old.exists ? 0700 : 0777));
    if (old.exists) TENON_RETURN_IF_ERROR(CopyPermissions(target_.path, staged));
    if (is_folder()) TENON_RETURN_IF_ERROR(Gather(parts, old, staged));
    TENON_RETURN_IF_ERROR(Sync(staged, options_.durability));
    if (!options_.is_resumable) return absl::OkStatus();
    return WriteSmallFile(InClaim(kPreparedName), IdentityOf(staged), 0600);
  }

  // Undoes an interrupted Gather.
  absl::Status Scatter(absl::Span<const StagedPart> parts, const std::string& folder) const {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (Examine(parts[i].path)) continue;
      TENON_RETURN_IF_ERROR(Rename(JoinPath(folder, NameOfPart(i, parts.size())), parts[i].path));
    }
    return RemoveAll(folder);
  }

  absl::Status CheckPart(const StagedPart& part) const {
    TENON_ASSIGN_OR_RETURN(const std::string real_path, RealPath(part.path));
    if (!IsWithin(real_path, staging_folder_)) {
      return absl::FailedPreconditionError(
          absl::StrCat(Printable(part.path), " is not in this job's staging folder"));
    }
    // Opening it makes NFS ask the server for the size.
    TENON_ASSIGN_OR_RETURN(const Descriptor file,
                           Descriptor::Open(part.path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
    TENON_ASSIGN_OR_RETURN(const FileInfo info, file.Stat());
    if (info.kind == FileInfo::Kind::kFile && info.bytes == part.bytes) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat(Printable(part.path), " has ",
                                            FormatCount(info.bytes, "byte"),
                                            ", but its task wrote ", FormatCount(part.bytes)));
  }

  absl::Status Publish(const std::string& staged) {
    // Syncing may have taken long enough for somebody to save a file there.
    TENON_ASSIGN_OR_RETURN(const OldOutput old, CheckOldOutput(target_, options_));
    if (!old.exists) return PublishNew(staged);
    if (is_folder()) return ReplaceFolder(staged);
    // Without hard links there is no way back, but the output is whole either way.
    const std::string spare = InClaim(kOldName);
    std::ignore = link(target_.path.c_str(), spare.c_str());
    TENON_RETURN_IF_ERROR(Rename(staged, target_.path));
    return SyncOrUndo({ParentOf(target_.path)}, options_.durability,
                      [&] { Rename(spare, target_.path).IgnoreError(); });
  }

  absl::Status ReplaceFolder(const std::string& folder) {
    if (ParentOf(claim_->path()) == target_.path) {
      return claim_->PublishInPlace(folder, options_.durability);
    }
    const auto exchange = [&] {
      return renameat2(AT_FDCWD, folder.c_str(), AT_FDCWD, target_.path.c_str(), RENAME_EXCHANGE);
    };
    if (exchange() == 0) return SyncOrUndo({ParentOf(target_.path)}, options_.durability, exchange);
    // NFS has no exchange, an overlay cannot move its lower folders, and a sticky parent guards
    // other people's. Only trying tells.
    if (errno != EINVAL && errno != ENOSYS && errno != EXDEV && errno != EPERM) {
      return SystemError(errno, "replace", target_.name);
    }
    TENON_ASSIGN_OR_RETURN(const auto inner_claim, OutputClaim::Take(target_.path, target_));
    return inner_claim->PublishInPlace(folder, options_.durability);
  }

  // Fills `folder` with the parts under their final names, and _SUCCESS.
  absl::Status Gather(absl::Span<const StagedPart> parts, const OldOutput& old,
                      const std::string& folder) const {
    std::vector<std::string> names;
    std::string manifest = R"({"parts": [)";
    for (const StagedPart& part : parts) {
      absl::StrAppend(&manifest, names.empty() ? "\n" : ",\n");
      names.push_back(NameOfPart(names.size(), parts.size()));
      absl::StrAppend(&manifest, R"(  {"name": ")", names.back(), R"(", "rows": )", part.rows,
                      R"(, "bytes": )", part.bytes, "}");
    }
    const std::string success = JoinPath(folder, kSuccessName);
    TENON_ASSIGN_OR_RETURN(Descriptor file, Descriptor::Open(success, kCreateFlags));
    if (!old.model_file.empty()) TENON_RETURN_IF_ERROR(CopyPermissions(old.model_file, success));
    const auto writer = NewWriter(std::move(file), Durability::kUnsynced);
    TENON_RETURN_IF_ERROR(writer->Append(manifest + "\n]}\n"));
    TENON_RETURN_IF_ERROR(writer->Close());

    for (size_t i = 0; i < parts.size(); ++i) {
      // _SUCCESS has the old parts' permissions, or else those that the old folder hands down.
      if (old.exists) TENON_RETURN_IF_ERROR(CopyPermissions(success, parts[i].path));
      TENON_RETURN_IF_ERROR(Rename(parts[i].path, JoinPath(folder, names[i])));
      Failpoint("commit.gathered");
    }
    names.emplace_back(kSuccessName);
    for (const std::string& name : names) {
      TENON_RETURN_IF_ERROR(Sync(JoinPath(folder, name), options_.durability));
    }
    return absl::OkStatus();
  }

  // Moves `staged` to a target that does not exist, and whose parents need not.
  absl::Status PublishNew(const std::string& staged) const {
    // Innermost first.
    std::vector<std::string> missing;
    std::string existing = ParentOf(target_.path);
    for (; existing != "/" && !Examine(existing); existing = ParentOf(existing)) {
      missing.push_back(existing);
    }
    // They are empty only if the output did not get there.
    const absl::Cleanup remove_if_empty = [&] {
      for (const std::string& folder : missing) rmdir(folder.c_str());
    };
    for (size_t i = missing.size(); i-- > 0;) {
      absl::Status made = MakeFolder(missing[i], 0777);
      if (!made.ok() && !Examine(missing[i])) return made;
    }
    TENON_RETURN_IF_ERROR(RenameToNew(staged, target_.path));
    std::vector<std::string> changed = missing;
    changed.push_back(existing);
    return SyncOrUndo(changed, options_.durability,
                      [&] { Rename(target_.path, staged).IgnoreError(); });
  }

  const OutputTarget target_;
  const Options options_;
  const std::unique_ptr<OutputClaim> claim_;
  const std::string staging_folder_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<StagedOutput>> StagedOutput::Begin(const OutputTarget& target,
                                                                  Options options) {
  TENON_CHECK(target.kind != OutputTarget::Kind::kStream);
  const std::string holder = HolderOf(target);
  TENON_ASSIGN_OR_RETURN(std::unique_ptr<OutputClaim> claim, OutputClaim::Take(holder, target));
  TENON_RETURN_IF_ERROR(ClearOtherClaims(target, holder));
  TENON_ASSIGN_OR_RETURN(const OldOutput old, CheckOldOutput(target, options));
  auto output = std::make_unique<LocalStagedOutput>(target, std::move(options), std::move(claim));
  // New output gets the usual permissions, but the old output's may be tighter.
  const bool inherits_all = !old.exists || (holder == target.path && old.model_file.empty());
  TENON_RETURN_IF_ERROR(MakeFolder(output->staging_folder(), inherits_all ? 0777 : 0700));
  return output;
}

absl::StatusOr<std::unique_ptr<StagedOutput>> StagedOutput::Resume(
    const OutputTarget& target, Options options, const std::string& staging_folder) {
  if (!Examine(staging_folder)) return ClearedError(target);
  const std::string holder = ParentOf(ParentOf(staging_folder));
  TENON_ASSIGN_OR_RETURN(std::unique_ptr<OutputClaim> claim, OutputClaim::TakeOver(holder, target));
  TENON_RETURN_IF_ERROR(ClearOtherClaims(target, holder));
  return std::make_unique<LocalStagedOutput>(target, std::move(options), std::move(claim));
}

}  // namespace tenon
