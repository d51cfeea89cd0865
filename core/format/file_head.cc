#include "core/format/file_head.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/expr/names.h"
#include "core/format/dialect_finder.h"
#include "core/format/text_errors.h"
#include "core/format/unreadable.h"
#include "core/format/utf8.h"

namespace tenon {
namespace {

constexpr size_t kFirstSampleBytes = 4 << 10;
constexpr absl::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::Status ErrorAt(const ListedFile& file, TextPosition at, const absl::Status& error,
                     absl::string_view remedy = "") {
  return {error.code(), absl::StrCat(Printable(file.name), ":", at.lines + 1, ": ", error.message(),
                                     remedy.empty() ? "" : "\n  ", remedy)};
}

// The delimiter that a first line such as sep=; gives for Excel's sake, or nothing.
absl::string_view DeclaredDelimiter(absl::string_view line) {
  if (absl::ConsumePrefix(&line, "\"") && !absl::ConsumeSuffix(&line, "\"")) return "";
  return line.size() == 5 && absl::StartsWithIgnoreCase(line, "sep=") ? line.substr(4) : "";
}

// Moves `clues.top` past the byte order mark, the sep= line and the lines to skip.
void PassPreamble(Sample& sample, uint64_t skip_lines, DialectFinder::Clues& clues) {
  if (absl::StartsWith(sample.TextFrom({}), kByteOrderMark)) {
    clues.top.offset = kByteOrderMark.size();
  }
  const absl::string_view declared = DeclaredDelimiter(FirstLine(sample.TextFrom(clues.top)));
  if (!declared.empty() && !ClashesWithQuoting(declared, clues.dialect)) {
    if (clues.dialect.delimiter().empty() && !clues.dialect.whitespace()) {
      clues.dialect.set_delimiter(std::string(declared));
    }
    skip_lines = std::max<uint64_t>(skip_lines, 1);
  }
  while (clues.top.lines < skip_lines) {
    const std::optional<TextPosition> next = sample.AfterLine(clues.top);
    if (!next) {
      clues.top.offset += sample.TextFrom(clues.top).size();
      return;
    }
    clues.top = *next;
  }
}

// The first of `keys` that `names` lacks, or else the last.
const std::string& MissingKey(const std::vector<std::string>& names,
                              const std::vector<std::string>& keys) {
  return *std::find_if(keys.begin(), keys.end() - 1,
                       [&](const std::string& key) { return MatchColumns(names, key).empty(); });
}

}  // namespace

absl::Status UnknownColumnError(absl::string_view name, const std::vector<std::string>& columns,
                                absl::string_view key) {
  return absl::InvalidArgumentError(
      absl::StrCat(Printable(name), " has no column ", Quoted(key), SuggestColumns(columns, key)));
}

absl::Status HeadReader::Read(const ListedFile& file, const std::vector<std::string>& keys) {
  TENON_RETURN_IF_ERROR(CheckExtensionIsText(file.name));
  TENON_ASSIGN_OR_RETURN(const std::shared_ptr<ReadableFile> opened, storage_.Open(file.info.path));
  std::string text;
  for (size_t size = std::max(kFirstSampleBytes, head_.text.size() + 1);; size *= 4) {
    size = std::min(size, kStreamReplayBytes);
    const size_t had = text.size();
    text.resize(size);
    TENON_ASSIGN_OR_RETURN(const size_t got, opened->Read(had, &text[had], size - had, nullptr));
    text.resize(had + got);
    TENON_RETURN_IF_ERROR(CheckNotUtf16(file.name, text));

    const bool at_end = text.size() < size;
    Sample first_look(text, at_end);
    is_repeat_ = Repeats(first_look);
    if (!is_repeat_) {
      Sample sample(text, at_end);
      absl::StatusOr<FileHead> head = Examine(sample, file, keys);
      if (sample.was_too_short() && size < kStreamReplayBytes) continue;
      TENON_ASSIGN_OR_RETURN(head_, std::move(head));
      head_.text = text.substr(0, head_.data.offset);
      if (first_layout_.field_count() == 0) first_layout_ = head_.layout;
    }
    has_data_ =
        head_.data.offset < text.size() || (!at_end && (file.info.kind == FileInfo::Kind::kStream ||
                                                        head_.data.offset < file.info.bytes));
    return absl::OkStatus();
  }
}

bool HeadReader::Repeats(Sample& sample) const {
  const absl::string_view text = sample.TextFrom({});
  if (head_.layout.field_count() == 0 || !absl::StartsWith(text, head_.text)) return false;
  if (has_header()) {
    // The header must end here too, and not go on or have the second half of a CRLF.
    return LineEndBytes(text.substr(head_.text.size() - 1, 2)) == 1;
  }
  // With no header to compare, a first row of the right width will do.
  if (options_.skip_lines() != 0 || !head_.text.empty() || absl::StartsWith(text, kByteOrderMark)) {
    return false;
  }
  const std::optional<SampleRow> row = sample.RowFrom({}, head_.layout.dialect());
  return row && row->fields.size() == head_.layout.field_count() && row->fields.size() > 1 &&
         DeclaredDelimiter(FirstLine(text)).empty();
}

absl::StatusOr<FileHead> HeadReader::Examine(Sample& sample, const ListedFile& file,
                                             const std::vector<std::string>& keys) const {
  const bool is_first = first_layout_.field_count() == 0;
  const bool takes_names = has_header() && options_.columns().empty();
  DialectFinder::Clues clues{.dialect = dialect_, .has_header = has_header()};
  if (!takes_names) {
    clues.field_count = is_first ? options_.columns().size() : first_layout_.field_count();
  }
  clues.favorites = {std::string(DelimiterOfExtension(file.name)),
                     first_layout_.dialect().delimiter()};
  PassPreamble(sample, options_.skip_lines(), clues);
  const TextPosition top = clues.top;
  DialectFinder finder(sample, clues);
  const auto ask_for_delimiter = [&](const absl::Status& doubt) {
    return ErrorAt(file, top, doubt,
                   absl::StrCat("Say which with ", OptionForSide("delimiter", side_), "."));
  };

  FileHead head;
  std::optional<Reading> reading;
  const bool seeks_keys = takes_names && !keys.empty();
  if (seeks_keys) {
    absl::StatusOr<std::optional<Reading>> found = finder.FindByKeys(keys);
    if (!found.ok()) return ask_for_delimiter(found.status());
    reading = *std::move(found);
  }
  const bool header_holds_keys = reading.has_value();
  if (header_holds_keys) {
    const TextPosition start = reading->first_row->start;
    const std::optional<SampleRow> above = sample.RowFrom(top, reading->dialect);
    if (!finder.HasOnlyTitlesAbove(*reading)) {
      return absl::InvalidArgumentError(absl::StrCat(
          UnknownColumnError(file.name, above->fields, MissingKey(above->fields, keys)).message(),
          "\n  If line ", start.lines + 1, " is the header, pass ",
          OptionForSide(absl::StrCat("skip ", start.lines), side_), "."));
    }
    if (above && above->start.offset < start.offset) head.title_lines = start.lines - top.lines;
  } else {
    absl::StatusOr<Reading> found = finder.FindByShape();
    if (seeks_keys && (is_first || !found.ok())) head.likely_names = finder.LikelyNames(keys[0]);
    if (!found.ok() && !head.likely_names.empty()) {
      return UnknownColumnError(file.name, head.likely_names, MissingKey(head.likely_names, keys));
    }
    if (!found.ok()) return ask_for_delimiter(found.status());
    reading = *std::move(found);
  }

  *head.layout.mutable_dialect() = std::move(reading->dialect);
  head.layout.set_field_count_source(takes_names                  ? "the header has"
                                     : options_.columns().empty() ? "the first row has"
                                                                  : "--columns names");
  head.data = top;
  std::optional<SampleRow>& row = reading->first_row;
  if (!row) {
    if (sample.was_too_short()) return ErrorAt(file, top, NoFirstRowError(sample.TextFrom(top)));
    return head;
  }
  const absl::string_view row_text =
      sample.TextFrom(row->start).substr(0, row->end.offset - row->start.offset);
  if (!row->is_parsed()) return ErrorAt(file, row->start, QuotingError(row->outcome, row_text));
  head.layout.set_field_count(clues.field_count != 0 ? clues.field_count : row->fields.size());
  if (has_header()) head.data = row->end;
  if (takes_names) {
    if (const std::optional<size_t> bad = FindInvalidUtf8(row_text)) {
      return ErrorAt(file, row->start, InvalidUtf8Error(row_text, *bad));
    }
    head.names = std::move(row->fields);
    if (head.likely_names == head.names) head.likely_names.clear();
  }
  if (is_first && !header_holds_keys && !dialect_.skip_bad_rows()) {
    head.title_error = CheckForTitle(sample, file, head);
  }
  return head;
}

// A scan would stop at the same row, but could not tell that the first row is the odd one out.
absl::Status HeadReader::CheckForTitle(Sample& sample, const ListedFile& file,
                                       const FileHead& head) const {
  const std::vector<SampleRow> rows = sample.EarlyRows(head.data, head.layout.dialect());
  const auto bad = std::ranges::find_if(rows, [&](const SampleRow& row) {
    return row.is_parsed() && row.fields.size() != head.layout.field_count();
  });
  if (bad == rows.end() || rows.back().fields.size() == head.layout.field_count()) {
    return absl::OkStatus();
  }
  // The table proper is the last run of rows of one width.
  auto table = rows.end() - 1;
  while (table != bad && table[-1].fields.size() == table->fields.size()) --table;
  const bool follows_header = has_header() && bad == rows.begin();
  const bool outweighs_top = rows.end() - table >= std::max<ptrdiff_t>(2, table - rows.begin());
  if (table->start.lines == 0 || !table->is_parsed() || !(follows_header || outweighs_top)) {
    return absl::OkStatus();
  }
  return ErrorAt(
      file, bad->start,
      WrongFieldCountError(head.layout, bad->fields.size(), sample.TextFrom(bad->start)),
      absl::StrCat("If the table starts at line ", table->start.lines + 1, ", pass ",
                   OptionForSide(absl::StrCat("skip ", table->start.lines), side_), "."));
}

}  // namespace tenon
