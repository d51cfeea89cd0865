#include "core/format/parsed_chunk.h"

#include <functional>
#include <vector>

#include "core/format/text_errors.h"
#include "core/format/text_window.h"
#include "core/format/utf8.h"

namespace tenon {
namespace {

constexpr size_t kMaxChunkCells = 16384;

class ParsedChunk final : public RowChunk {
 public:
  ParsedChunk(const v1::Layout& layout, uint64_t max_row_bytes)
      : field_count_(layout.field_count()),
        max_row_bytes_(max_row_bytes),
        parser_(layout.dialect()) {}

  absl::StatusOr<Extent> Read(const Text& text, RowJudge& judge) override {
    cells_.clear();
    lines_.clear();
    unescaped_.Reset();
    Extent extent;
    while (extent.bytes < std::min(text.limit, kChunkBytes) && cells_.size() < kMaxChunkCells) {
      const absl::string_view rest = text.bytes.substr(extent.bytes);
      const uint64_t line = text.first_line + extent.lines;
      const RowParser::Outcome outcome = parser_.Parse(rest, text.at_end);
      if (outcome == RowParser::Outcome::kIncomplete && rest.size() <= max_row_bytes_ + 1) break;
      if (const absl::Status fault = Check(outcome, rest); !fault.ok()) {
        return judge.Locate(fault, line);
      }
      const absl::StatusOr<bool> keep = judge.Keeps(parser_, rest);
      if (!keep.ok()) return judge.Locate(keep.status(), line);
      if (*keep) Keep(rest, line);
      extent.bytes += parser_.bytes();
      extent.lines += parser_.lines();
    }
    return extent;
  }

  uint32_t size() const override { return lines_.size(); }

  void Values(uint32_t field, Rows rows, Arena& /*arena*/, Cell* out) const override {
    const Cell* first = &cells_[size_t{rows.first} * field_count_ + field];
    for (size_t row = 0; row < rows.count; ++row) out[row] = first[row * field_count_];
  }

  void Lines(Rows rows, uint64_t* out) override {
    std::copy_n(&lines_[rows.first], rows.count, out);
  }

  bool Verbatim(uint32_t /*first_field*/, uint32_t /*fields*/, Rows /*rows*/,
                Cell* /*out*/) const override {
    return false;
  }

 private:
  absl::Status Check(RowParser::Outcome outcome, absl::string_view text) const {
    if (outcome == RowParser::Outcome::kIncomplete) return RowTooLongError(max_row_bytes_, text);
    if (outcome != RowParser::Outcome::kRow) return QuotingError(outcome, text);
    if (parser_.bytes() > max_row_bytes_) return RowTooLongError(max_row_bytes_, text);
    const std::optional<size_t> invalid = FindInvalidUtf8(text.substr(0, parser_.bytes()));
    return invalid.has_value() ? InvalidUtf8Error(text, *invalid) : absl::OkStatus();
  }

  void Keep(absl::string_view text, uint64_t line) {
    lines_.push_back(line);
    const size_t first = cells_.size();
    cells_.resize(first + field_count_);
    // Only a blank row can be kept with the wrong number of fields, and it is all null.
    if (parser_.fields().size() != field_count_) return;
    Cell* cell = &cells_[first];
    for (const absl::string_view value : parser_.fields()) {
      if (!value.empty()) {
        const bool in_text = std::less_equal()(text.data(), value.data()) &&
                             std::less()(value.data(), text.data() + text.size());
        // A long row is the chunk's last, so the parser's copy lasts long enough.
        const bool lasts = in_text || parser_.bytes() >= kChunkBytes;
        *cell = lasts ? Cell::Of(value.data(), value.size()) : unescaped_.Copy(value);
      }
      ++cell;
    }
  }

  const uint32_t field_count_;
  const uint64_t max_row_bytes_;
  RowParser parser_;

  // Row by row.
  std::vector<Cell> cells_;
  std::vector<uint64_t> lines_;
  Arena unescaped_;
};

}  // namespace

std::unique_ptr<RowChunk> NewParsedChunk(const v1::Layout& layout, uint64_t max_row_bytes) {
  return std::make_unique<ParsedChunk>(layout, max_row_bytes);
}

}  // namespace tenon
