#ifndef TENON_CORE_STORAGE_PATHS_H_
#define TENON_CORE_STORAGE_PATHS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tenon {

// The absolute path that a user's path or file:// URI stands for. Refuses other URIs.
absl::StatusOr<std::string> AbsolutePath(absl::string_view working_directory,
                                         absl::string_view name);

// An empty `folder` gives `name` alone.
std::string JoinPath(absl::string_view folder, absl::string_view name);

// Of an absolute path with no final slash. The parent of "/" is "/".
std::string ParentOf(absl::string_view path);
absl::string_view BaseName(absl::string_view path);

// In lower case and with its dot, or empty.
std::string ExtensionOf(absl::string_view path);

// Whether `path` is `folder` or lies under it. Both are real paths.
bool IsWithin(absl::string_view path, absl::string_view folder);

// An absolute `path` without ".", ".." and symbolic links, whether or not it leads to something.
absl::StatusOr<std::string> RealPath(const std::string& path);

// The descriptor that a path such as /dev/stdin or /dev/fd/63 names.
std::optional<int> DescriptorNamedBy(absl::string_view path);

// Decodes each %XX, and leaves any other "%" as it is.
std::string PercentDecode(absl::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_PATHS_H_
