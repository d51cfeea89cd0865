#include "core/format/table_builder.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/format/utf8.h"

namespace tenon {
namespace {

constexpr size_t kMaxMissingColumnNotes = 5;

bool IsNull(const v1::Dialect& dialect, const std::string& value) {
  return value.empty() || std::ranges::count(dialect.null_tokens(), value) != 0;
}

}  // namespace

std::vector<std::string> MadeUpNames(size_t count) {
  std::vector<std::string> names(count);
  for (size_t i = 0; i < count; ++i) names[i] = absl::StrCat("c", i + 1);
  return names;
}

void TableBuilder::Add(const ListedFile& file, const HeadReader& reader) {
  const FileHead& head = reader.head();
  if (head.layout.field_count() == 0) {
    // Blank rows fit any layout and are still counted, unless they stand where a header should.
    if (reader.has_data() && !reader.has_header()) entries_.push_back({&file, 0, head.data, true});
    return;
  }
  const uint32_t shape = reader.is_repeat() ? entries_.back().shape : ShapeOf(file, head);
  entries_.push_back({&file, shape, head.data, reader.has_data()});
  if (head.title_lines != 0 && titled_files_++ == 0) {
    title_note_ = absl::StrCat("skipped ", FormatCount(head.title_lines, "title line"),
                               " above the header of ", Printable(file.name));
  }
}

uint32_t TableBuilder::ShapeOf(const ListedFile& file, const FileHead& head) {
  std::vector<std::string> names = head.names.empty() ? given_names_ : head.names;
  has_names_ = !names.empty();
  if (!has_names_) names = MadeUpNames(head.layout.field_count());

  const size_t known = aligner_.columns().size();
  Shape shape{head.layout, aligner_.Align(names)};
  if (known != 0 && aligner_.columns().size() == known + names.size() && stranger_error_.ok()) {
    stranger_error_ = absl::FailedPreconditionError(absl::StrCat(
        Printable(file.name), " has no column in common with the files before it, such as ",
        Printable(entries_.front().file->name), "\n  Its header is ",
        Excerpt(absl::StrJoin(names, ", ")),
        "\n  Pass a glob that leaves it out, or --no-header or --columns if the files have no "
        "headers."));
  }
  const auto [entry, is_new] =
      shape_numbers_.try_emplace({shape.layout.SerializeAsString(), shape.columns}, shapes_.size());
  if (is_new) shapes_.push_back(std::move(shape));
  return entry->second;
}

absl::StatusOr<absl::flat_hash_map<std::string, uint32_t>> TableBuilder::AlignFolderColumns() {
  absl::flat_hash_map<std::string, uint32_t> columns;
  for (const Entry& entry : entries_) {
    for (const auto& [name, value] : entry.file->folder_values) {
      if (FindInvalidUtf8(name) || FindInvalidUtf8(value)) {
        return absl::FailedPreconditionError(absl::StrCat(
            Printable(entry.file->name), ": the folder ", Quoted(absl::StrCat(name, "=", value)),
            " gives a column, but is not UTF-8\n  Rename it."));
      }
      if (!columns.contains(name)) columns[name] = aligner_.Align({&name, 1})[0];
    }
  }
  return columns;
}

absl::StatusOr<v1::Table> TableBuilder::Build() {
  const size_t header_columns = aligner_.columns().size();
  TENON_ASSIGN_OR_RETURN(const auto folder_columns, AlignFolderColumns());
  v1::Table table;
  table.mutable_columns()->Assign(aligner_.columns().begin(), aligner_.columns().end());
  table.set_has_names(has_names_);

  absl::flat_hash_map<std::pair<uint32_t, FolderValues>, uint32_t> layout_numbers;
  for (const Entry& entry : entries_) {
    if (!entry.has_data && !table.layouts().empty()) continue;
    const ListedFile& listed = *entry.file;
    const auto [number, is_new] =
        layout_numbers.try_emplace({entry.shape, listed.folder_values}, table.layouts_size());
    if (is_new) {
      const Shape& shape = shapes_[entry.shape];
      v1::Layout& layout = *table.add_layouts() = shape.layout;
      for (int i = 0; i < table.columns_size(); ++i) layout.add_columns();
      for (const auto& [name, value] : listed.folder_values) {
        v1::Layout::Column& column = *layout.mutable_columns(folder_columns.at(name));
        column.Clear();
        if (!IsNull(layout.dialect(), value)) column.set_constant(value);
      }
      // Last, so that a file's own column wins over a folder of the same name.
      for (uint32_t field = 0; field < shape.columns.size(); ++field) {
        layout.mutable_columns(shape.columns[field])->set_field(field);
      }
    }
    if (!entry.has_data) continue;
    v1::InputFile& file = *table.add_files();
    file.set_path(listed.info.path);
    file.set_name(listed.name);
    file.set_is_stream(listed.info.kind == FileInfo::Kind::kStream);
    file.mutable_version()->set_bytes(listed.info.bytes);
    file.mutable_version()->set_modified_ns(listed.info.modified_ns);
    file.set_data_offset(entry.data.offset);
    file.set_lines_before_data(entry.data.lines);
    file.set_layout(number->second);
  }

  if (titled_files_ > 1) {
    absl::StrAppend(&title_note_, ", and titles in ", FormatCount(titled_files_ - 1, "more file"));
  }
  if (titled_files_ > 0) table.add_notes(title_note_);
  NoteMissingColumns(table, header_columns);
  return table;
}

void TableBuilder::NoteMissingColumns(v1::Table& table, size_t header_columns) const {
  std::vector<uint64_t> files_of_layout(table.layouts_size());
  for (const v1::InputFile& file : table.files()) ++files_of_layout[file.layout()];
  size_t missing_columns = 0;
  for (size_t column = 0; column < header_columns; ++column) {
    const auto lacks = [&](uint32_t layout) {
      return table.layouts(layout).columns(column).source_case() ==
             v1::Layout::Column::SOURCE_NOT_SET;
    };
    uint64_t files = 0;
    for (size_t i = 0; i < files_of_layout.size(); ++i) files += lacks(i) ? files_of_layout[i] : 0;
    if (files == 0 || ++missing_columns > kMaxMissingColumnNotes) continue;
    const auto first = std::ranges::find_if(table.files(), lacks, &v1::InputFile::layout);
    table.add_notes(absl::StrCat(
        "column ", Quoted(table.columns(column)), " is missing from ", Printable(first->name()),
        files > 1 ? " and " + FormatCount(files - 1, "more file") : "", ", and is null there"));
  }
  if (missing_columns > kMaxMissingColumnNotes) {
    table.add_notes(absl::StrCat(
        "some files lack ", FormatCount(missing_columns - kMaxMissingColumnNotes, "more column")));
  }
}

}  // namespace tenon
