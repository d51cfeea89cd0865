#include "core/format/indexed_chunk.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/base/status.h"
#include "core/format/field_index.h"
#include "core/format/text_window.h"
#include "core/format/utf8.h"

namespace tenon {
namespace {

// The delimiter of a file that has none.
constexpr char kNeverInUtf8 = '\xff';

// `text` does not end in the middle of a CRLF.
uint64_t CountLineEnds(absl::string_view text) {
  uint64_t count = 0;
  char previous = '\0';
  for (const char byte : text) {
    count += static_cast<int>(byte == '\r' || (byte == '\n' && previous != '\r'));
    previous = byte;
  }
  return count;
}

bool Contains(absl::string_view text, absl::string_view part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

Cell Unquote(const char* inner, size_t size, char quote, Arena& arena) {
  if (std::memchr(inner, quote, size) == nullptr) return Cell::Of(inner, size);
  char* to = arena.Reserve(size);
  for (size_t at = 0; at < size; at += inner[at] == quote ? 2 : 1) *to++ = inner[at];
  return arena.Commit(to);
}

class IndexedChunk final : public RowChunk {
 public:
  IndexedChunk(const v1::Layout& layout, const v1::TextOutput& output)
      : dialect_(layout.dialect()),
        field_count_(layout.field_count()),
        delimiter_(dialect_.delimiter().empty() ? kNeverInUtf8 : dialect_.delimiter()[0]),
        quote_(dialect_.quote().empty() ? nullptr : dialect_.quote().data()),
        same_as_output_(dialect_.delimiter() == output.delimiter() && output.null_text().empty()),
        parser_(dialect_) {
    for (const char byte : {' ', '\t', '\r', '\n', delimiter_, quote_ == nullptr ? ' ' : *quote_}) {
      in_blank_rows_[static_cast<uint8_t>(byte)] = true;
    }
  }

  absl::StatusOr<Extent> Read(const Text& text, RowJudge& judge) override {
    size_ = 0;
    text_ = text.bytes.substr(0, kChunkBytes);
    // A final CR may be half a CRLF.
    if (!text_.empty() && text_.back() == '\r') text_.remove_suffix(1);
    if (!dialect_.escape().empty() && Contains(text_, dialect_.escape())) return Extent();
    IndexFields(text_, delimiter_, quote_, index_);
    if (index_.malformed || index_.row_ends == 0) return Extent();

    // The fields after the last line end belong to a row that is not all here.
    while (text_[index_.ends[index_.count - 1]] == delimiter_) --index_.count;
    const absl::string_view whole_rows = text_.substr(0, index_.ends[index_.count - 1]);
    if (!index_.is_ascii && FindInvalidUtf8(whole_rows).has_value()) return Extent();

    first_line_ = counted_lines_ = text.first_line;
    counted_bytes_ = 0;
    verbatim_ = same_as_output_ && IsAsOutputWouldBe(whole_rows);
    TENON_ASSIGN_OR_RETURN(Extent extent, FindRows(text.limit, judge));
    if (index_.quoted_line_ends != 0) {
      extent.lines =
          index_.row_ends + index_.quoted_line_ends - CountLineEnds(text_.substr(extent.bytes));
    }
    return extent;
  }

  uint32_t size() const override { return size_; }

  void Values(uint32_t field, Rows rows, Arena& arena, Cell* out) const override {
    Spans(field, 1, rows, out);
    for (Cell* cell = out; index_.has_quotes && cell < out + rows.count; ++cell) {
      // An empty field's first byte is a separator.
      if (*cell->data == *quote_) *cell = Unquote(cell->data + 1, cell->size - 2, *quote_, arena);
    }
    for (uint32_t row = 0; row < rows.count; ++row) out[row].null = out[row].size == 0 ? 1 : 0;
  }

  void Lines(Rows rows, uint64_t* out) override {
    for (const Row& row : absl::MakeConstSpan(&rows_[rows.first], rows.count)) {
      *out++ = index_.quoted_line_ends == 0 ? first_line_ + row.number : LineAt(row.start);
    }
  }

  bool Verbatim(uint32_t first_field, uint32_t fields, Rows rows, Cell* out) const override {
    if (verbatim_) Spans(first_field, fields, rows, out);
    return verbatim_;
  }

 private:
  struct Row {
    uint32_t start;
    // Of the end of its first field, in FieldIndex::ends.
    uint32_t first_end;
    // Among all the chunk's rows, good or not.
    uint32_t number;
  };

  bool IsAsOutputWouldBe(absl::string_view text) const {
    const bool same_quotes = dialect_.quote() == "\"" ? !index_.has_needless_quotes
                                                      : !index_.has_quotes && !Contains(text, "\"");
    // Doubling changes the spelling of a token that holds a quote.
    const auto appears = [&](const std::string& token) {
      return Contains(text, token.substr(0, token.find('"')));
    };
    return same_quotes && std::ranges::none_of(dialect_.null_tokens(), appears);
  }

  // Whether every row has the right number of fields, so that none need be counted.
  bool IsRegular() const {
    if (index_.count != index_.row_ends * field_count_) return false;
    bool regular = true;
    for (size_t end = field_count_ - 1; end < index_.count; end += field_count_) {
      regular &= text_[index_.ends[end]] != delimiter_;
    }
    return regular;
  }

  bool MayBeBlank(const char* start, const char* end) const {
    while (in_blank_rows_[static_cast<uint8_t>(*start)]) {
      if (start++ == end) return true;
    }
    return false;
  }

  absl::StatusOr<Extent> FindRows(size_t limit, RowJudge& judge) {
    if (rows_.size() < index_.row_ends) rows_.resize(index_.row_ends);
    const bool regular = IsRegular();
    const char* const text = text_.data();
    const uint32_t* const ends = index_.ends.data();
    const uint32_t count = index_.count;
    const uint32_t field_count = field_count_;
    Row* out = rows_.data();
    Row row = {0, 0, 0};
    while (row.first_end < count && row.start < limit) {
      uint32_t last = row.first_end + field_count - 1;
      if (!regular) {
        for (last = row.first_end; text[ends[last]] == delimiter_;) ++last;
      }
      const uint32_t end = ends[last];
      const uint32_t next = end + (text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
      if (last - row.first_end + 1 == field_count && !MayBeBlank(text + row.start, text + end)) {
        *out++ = row;
      } else {
        TENON_ASSIGN_OR_RETURN(const bool keep, Judge(row.start, next, judge));
        if (keep) *out++ = row;
      }
      row = {next, last + 1, row.number + 1};
    }
    size_ = out - rows_.data();
    return Extent{row.start, row.number};
  }

  [[gnu::noinline]] absl::StatusOr<bool> Judge(size_t start, size_t end, RowJudge& judge) {
    const absl::string_view row = text_.substr(start, end - start);
    TENON_CHECK(parser_.Parse(row, /*at_end=*/true) == RowParser::Outcome::kRow);
    absl::StatusOr<bool> keep = judge.Keeps(parser_, row);
    return keep.ok() ? keep : judge.Locate(keep.status(), LineAt(start));
  }

  // Offsets must not go backwards.
  uint64_t LineAt(size_t offset) {
    counted_lines_ += CountLineEnds(text_.substr(counted_bytes_, offset - counted_bytes_));
    counted_bytes_ = offset;
    return counted_lines_;
  }

  // The text of adjacent fields, as it stands.
  void Spans(uint32_t first_field, uint32_t fields, Rows rows, Cell* out) const {
    const char* const text = text_.data();
    const uint32_t* const ends = index_.ends.data() + first_field;
    for (const Row& row : absl::MakeConstSpan(&rows_[rows.first], rows.count)) {
      const uint32_t* const first_end = ends + row.first_end;
      const uint32_t start = first_field == 0 ? row.start : first_end[-1] + 1;
      *out++ = Cell::Of(text + start, first_end[fields - 1] - start);
    }
  }

  const v1::Dialect& dialect_;
  const uint32_t field_count_;
  const char delimiter_;
  const char* const quote_;
  const bool same_as_output_;
  std::array<bool, 256> in_blank_rows_ = {};
  RowParser parser_;

  absl::string_view text_;
  FieldIndex index_;
  bool verbatim_ = false;
  std::vector<Row> rows_;
  uint32_t size_ = 0;
  uint64_t first_line_ = 0;
  size_t counted_bytes_ = 0;
  uint64_t counted_lines_ = 0;
};

}  // namespace

std::unique_ptr<RowChunk> NewIndexedChunk(const v1::Layout& layout, const v1::TextOutput& output) {
  const v1::Dialect& dialect = layout.dialect();
  if (dialect.delimiter().size() > 1 || dialect.whitespace() || dialect.space_after_delimiter() ||
      dialect.keep_blank_rows()) {
    return nullptr;
  }
  return std::make_unique<IndexedChunk>(layout, output);
}

}  // namespace tenon
