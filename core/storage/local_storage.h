#ifndef TENON_CORE_STORAGE_LOCAL_STORAGE_H_
#define TENON_CORE_STORAGE_LOCAL_STORAGE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/storage/storage.h"

namespace tenon {

// What a server lets its jobs reach.
struct Confinement {
  // Folders that jobs may read and write.
  std::vector<std::string> roots;
  // Files and folders that they may not, even inside a root.
  std::vector<std::string> private_paths;
};

// The path under which Storage knows standard input.
inline constexpr absl::string_view kStandardInputPath = "/dev/stdin";

// Everything that this process can reach, streams included.
std::unique_ptr<Storage> NewLocalStorage();

// Gives PermissionDenied for any path that leads outside the confinement, whether or not something
// is there, and refuses streams. Fails if a root is not a folder.
absl::StatusOr<std::unique_ptr<Storage>> NewConfinedStorage(const Confinement& confinement);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_LOCAL_STORAGE_H_
