#include "core/format/input_files.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/local_storage.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

using Kind = FileInfo::Kind;
using Patterns = absl::Span<const std::string>;

constexpr absl::string_view kHiveNull = "__HIVE_DEFAULT_PARTITION__";

bool IsHidden(absl::string_view name) { return name[0] == '_' || name[0] == '.'; }
bool HasWildcard(absl::string_view text) { return text.find_first_of("*?[") != text.npos; }

// Name order, folder by folder: "a/z" comes before "a.csv" as "a" does.
bool ComesBefore(const ListedFile& a, const ListedFile& b) {
  const auto rank = [](char byte) { return byte == '/' ? 0 : static_cast<uint8_t>(byte); };
  return std::ranges::lexicographical_compare(a.name, b.name, {}, rank, rank);
}

// Where a walk stands.
struct Place {
  std::string path;
  std::string name;
  FolderValues folder_values;
  // False along the part of the path that the user wrote out, whose folders give no columns.
  bool was_listed = false;

  Place Child(absl::string_view child, bool listed) const {
    Place place{JoinPath(path, child), JoinPath(name, child), folder_values, was_listed || listed};
    const absl::string_view folder = BaseName(path);
    const size_t equals = folder.find('=');
    if (was_listed && equals != folder.npos && equals != 0) {
      const absl::string_view value = folder.substr(equals + 1);
      place.folder_values.emplace_back(PercentDecode(folder.substr(0, equals)),
                                       value == kHiveNull ? "" : PercentDecode(value));
    }
    return place;
  }
};

class Walker {
 public:
  explicit Walker(Storage& storage) : storage_(storage) {}

  // Adds a file, or all the files under a folder.
  absl::Status Add(Place place, FileInfo info) {
    matched_ = true;
    if (info.kind == Kind::kFolder) {
      return ForEachChild(place, info, [&](Place child, FileInfo child_info) {
        return Add(std::move(child), std::move(child_info));
      });
    }
    if (info.kind == Kind::kStream && place.was_listed) {
      return absl::FailedPreconditionError(
          absl::StrCat(Printable(place.name), " is a pipe or a device among files\n",
                       "  Move it away, or pass a glob that leaves it out."));
    }
    files_.push_back({std::move(info), std::move(place.name), std::move(place.folder_values)});
    return absl::OkStatus();
  }

  // Adds what `patterns`, one for each level, match under `place`. An empty one asks for a folder.
  absl::Status Expand(const Place& place, Patterns patterns) {
    if (patterns.empty() || patterns[0].empty() || patterns[0] == "**") {
      absl::StatusOr<FileInfo> info = storage_.Stat(place.path);
      if (!info.ok()) return IgnoreNotFound(info.status());
      if (!patterns.empty() && info->kind != Kind::kFolder) return absl::OkStatus();
      if (patterns.size() <= 1) return Add(place, *std::move(info));
      TENON_RETURN_IF_ERROR(Expand(place, patterns.subspan(1)));
      return ForEachChild(place, *info, [&](const Place& child, const FileInfo& /*info*/) {
        return Expand(child, patterns);
      });
    }
    if (!HasWildcard(patterns[0])) {
      return Expand(place.Child(patterns[0], false), patterns.subspan(1));
    }
    return ExpandWildcard(place, patterns[0], patterns.subspan(1));
  }

  bool matched() const { return matched_; }

  std::vector<ListedFile> TakeFiles() {
    std::ranges::sort(files_, ComesBefore);
    // "**" can reach a file by more than one route.
    files_.erase(std::ranges::unique(files_, {}, &ListedFile::name).begin(), files_.end());
    return std::move(files_);
  }

 private:
  static absl::Status IgnoreNotFound(const absl::Status& status) {
    return absl::IsNotFound(status) ? absl::OkStatus() : status;
  }

  absl::Status ExpandWildcard(const Place& place, const std::string& pattern, Patterns rest) {
    const absl::StatusOr<std::vector<std::string>> names = storage_.List(place.path);
    if (!names.ok()) return IgnoreNotFound(names.status());
    if (std::ranges::find(*names, pattern) != names->end()) {
      return Expand(place.Child(pattern, false), rest);
    }
    for (const std::string& name : *names) {
      if (IsHidden(name) && name[0] != pattern[0]) continue;
      if (fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      const Place child = place.Child(name, true);
      // A link that leads nowhere is an error here, where Expand would pass over it.
      TENON_ASSIGN_OR_RETURN(FileInfo info, storage_.Stat(child.path));
      TENON_RETURN_IF_ERROR(rest.empty() ? Add(child, std::move(info)) : Expand(child, rest));
    }
    return absl::OkStatus();
  }

  // Visits what is not hidden. A link back to an enclosing folder is passed over, since its files
  // are being listed already.
  template <typename Visit>
  absl::Status ForEachChild(const Place& folder, const FileInfo& info, Visit visit) {
    TENON_ASSIGN_OR_RETURN(const std::vector<std::string> names, storage_.List(folder.path));
    enclosing_.push_back(info.id);
    for (const std::string& name : names) {
      if (IsHidden(name)) continue;
      Place child = folder.Child(name, true);
      TENON_ASSIGN_OR_RETURN(FileInfo child_info, storage_.Stat(child.path));
      if (std::ranges::find(enclosing_, child_info.id) != enclosing_.end()) continue;
      TENON_RETURN_IF_ERROR(visit(std::move(child), std::move(child_info)));
    }
    enclosing_.pop_back();
    return absl::OkStatus();
  }

  Storage& storage_;
  std::vector<FileId> enclosing_;
  std::vector<ListedFile> files_;
  bool matched_ = false;
};

}  // namespace

absl::StatusOr<std::vector<ListedFile>> ListInputFiles(Storage& storage,
                                                       const std::string& working_directory,
                                                       const std::string& input) {
  Place top{std::string(kStandardInputPath), "stdin"};
  if (input != "-") {
    TENON_ASSIGN_OR_RETURN(top.path, AbsolutePath(working_directory, input));
    top.name = input;
  }
  Walker walker(storage);
  absl::StatusOr<FileInfo> info = storage.Stat(top.path);
  if (info.ok()) {
    TENON_RETURN_IF_ERROR(walker.Add(std::move(top), *std::move(info)));
    return walker.TakeFiles();
  }
  if (!absl::IsNotFound(info.status())) return info.status();
  if (!HasWildcard(input)) return SystemError(ENOENT, "open", input);

  // The working directory is no part of the pattern, whatever characters it holds.
  const bool is_relative = top.path == JoinPath(working_directory, input);
  std::vector<std::string> patterns =
      absl::StrSplit(is_relative ? input : top.path, '/', absl::SkipEmpty());
  if (absl::EndsWith(input, "/")) patterns.emplace_back();
  TENON_RETURN_IF_ERROR(
      walker.Expand(is_relative ? Place{working_directory, ""} : Place{"/", "/"}, patterns));
  if (!walker.matched()) return absl::NotFoundError("no file matches " + Printable(input));
  return walker.TakeFiles();
}

}  // namespace tenon
