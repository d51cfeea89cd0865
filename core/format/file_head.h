#ifndef TENON_CORE_FORMAT_FILE_HEAD_H_
#define TENON_CORE_FORMAT_FILE_HEAD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/format/input_files.h"
#include "core/format/read_options.h"
#include "core/format/sample.h"
#include "core/storage/storage.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// What the first lines of a file say about the rest.
struct FileHead {
  // Without its columns. `field_count` is 0 if the file has nothing to tell it by.
  v1::Layout layout;
  // From the header, unless there is none or --columns replaces it.
  std::vector<std::string> names;
  // Where the rows start, and the bytes before that.
  TextPosition data;
  std::string text;
  uint64_t title_lines = 0;

  // The rest is found for a table's first file alone.

  // Where the keys are not among `names`: what looks more like the header, if anything does.
  std::vector<std::string> likely_names;
  // The fault in the early rows, if they suggest that a title was taken for the first row.
  absl::Status title_error;
};

// Reads the heads of one table's files in turn. Earlier files settle doubts about later ones.
class HeadReader {
 public:
  // `dialect` is DialectOf(options).
  HeadReader(Storage& storage, const v1::ReadOptions& options, v1::Dialect dialect,
             std::string side)
      : storage_(storage),
        options_(options),
        dialect_(std::move(dialect)),
        side_(std::move(side)) {}

  // `keys` are the names to look for in the header.
  absl::Status Read(const ListedFile& file, const std::vector<std::string>& keys);

  bool has_header() const { return HasHeader(options_); }

  // After Read:

  const FileHead& head() const { return head_; }
  // Whether the head is that of the file before, which was not examined again.
  bool is_repeat() const { return is_repeat_; }
  // False if the file is known to end with its head.
  bool has_data() const { return has_data_; }

 private:
  bool Repeats(Sample& sample) const;
  absl::StatusOr<FileHead> Examine(Sample& sample, const ListedFile& file,
                                   const std::vector<std::string>& keys) const;
  absl::Status CheckForTitle(Sample& sample, const ListedFile& file, const FileHead& head) const;

  Storage& storage_;
  const v1::ReadOptions& options_;
  const v1::Dialect dialect_;
  const std::string side_;
  // That of the first file with a row or a header.
  v1::Layout first_layout_;
  FileHead head_;
  bool is_repeat_ = false;
  bool has_data_ = false;
};

// `name` is that of the file or the table.
absl::Status UnknownColumnError(absl::string_view name, const std::vector<std::string>& columns,
                                absl::string_view key);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_FILE_HEAD_H_
