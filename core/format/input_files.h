#ifndef TENON_CORE_FORMAT_INPUT_FILES_H_
#define TENON_CORE_FORMAT_INPUT_FILES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/storage/storage.h"

namespace tenon {

// The key=value folders above a file, outermost first and decoded. A null value is empty.
using FolderValues = std::vector<std::pair<std::string, std::string>>;

struct ListedFile {
  FileInfo info;
  // The path as the user would write it.
  std::string name;
  FolderValues folder_values;
};

// The files that a file, folder, glob, URI or "-" stands for, in name order.
absl::StatusOr<std::vector<ListedFile>> ListInputFiles(Storage& storage,
                                                       const std::string& working_directory,
                                                       const std::string& input);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_INPUT_FILES_H_
