#ifndef TENON_CORE_FORMAT_TABLE_BUILDER_H_
#define TENON_CORE_FORMAT_TABLE_BUILDER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/format/column_aligner.h"
#include "core/format/file_head.h"
#include "core/format/input_files.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// Puts the heads of an input's files together into its columns, layouts and notes.
class TableBuilder {
 public:
  // `given_names` are those of --columns, if any.
  explicit TableBuilder(std::vector<std::string> given_names)
      : given_names_(std::move(given_names)) {}

  // Adds the file that `reader` has just read. `file` must outlive the builder.
  void Add(const ListedFile& file, const HeadReader& reader);

  // Whether no file has had a header or a row.
  bool empty() const { return shapes_.empty(); }

  // The error about a file that has no column in common with those before it, if there was one.
  const absl::Status& stranger_error() const { return stranger_error_; }

  // Call once, and not when empty.
  absl::StatusOr<v1::Table> Build();

 private:
  // What the files with the same header and dialect share.
  struct Shape {
    v1::Layout layout;
    // The table's column for each field.
    std::vector<uint32_t> columns;
  };
  struct Entry {
    const ListedFile* file;
    uint32_t shape;
    TextPosition data;
    bool has_data;
  };

  uint32_t ShapeOf(const ListedFile& file, const FileHead& head);
  // The column of each key=value folder name.
  absl::StatusOr<absl::flat_hash_map<std::string, uint32_t>> AlignFolderColumns();
  void NoteMissingColumns(v1::Table& table, size_t header_columns) const;

  const std::vector<std::string> given_names_;
  ColumnAligner aligner_;
  bool has_names_ = false;
  std::vector<Shape> shapes_;
  absl::flat_hash_map<std::pair<std::string, std::vector<uint32_t>>, uint32_t> shape_numbers_;
  std::vector<Entry> entries_;
  absl::Status stranger_error_;
  std::string title_note_;
  uint64_t titled_files_ = 0;
};

// "c1", "c2"...
std::vector<std::string> MadeUpNames(size_t count);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_TABLE_BUILDER_H_
