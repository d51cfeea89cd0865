#ifndef TENON_TESTS_SUPPORT_TEMP_FOLDER_H_
#define TENON_TESTS_SUPPORT_TEMP_FOLDER_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace tenon {

// A new, empty folder that is removed with its contents. Names are relative to it.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string Path(absl::string_view name) const;

  // Makes any missing folders, and returns the file's path.
  std::string Write(absl::string_view name, absl::string_view contents) const;
  std::string Read(absl::string_view name) const;
  // Sorted, hidden names included.
  std::vector<std::string> List(absl::string_view folder = "") const;

 private:
  std::string path_;
};

}  // namespace tenon

#endif  // TENON_TESTS_SUPPORT_TEMP_FOLDER_H_
