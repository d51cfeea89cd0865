#include "core/format/renderer.h"

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tenon {
namespace {

// Most values fit in one vector of the width that every processor has.
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kStepBytes = 16;
constexpr size_t kMaxEvenBytes = 256;

std::string Padded(absl::string_view bytes) {
  return absl::StrCat(bytes, absl::string_view(kNoBytes, kPadding));
}

// Whether `value` holds `extra`, a quote, CR or LF.
inline bool HasSpecial(const Cell& value, char extra) {
  const hn::CappedTag<uint8_t, 16> d;
  size_t at = 0;
  do {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(value.data + at));
    const auto is = [&](char byte) {
      return hn::Eq(bytes, hn::Set(d, static_cast<uint8_t>(byte)));
    };
    const auto special = hn::Or(hn::Or(is(extra), is('"')), hn::Or(is('\r'), is('\n')));
    uint32_t lanes = 0;
    hn::StoreMaskBits(d, special, reinterpret_cast<uint8_t*>(&lanes));
    // Those in the padding do not count.
    if (at + __builtin_ctz(lanes | 1U << hn::Lanes(d)) <
        std::min<size_t>(value.size, at + hn::Lanes(d)))
      return true;
  } while ((at += hn::Lanes(d)) < value.size);
  return false;
}

// Passes `write` the quoted value, in pieces that are padded.
template <typename Write>
void WriteQuoted(absl::string_view value, Write write) {
  static constexpr char kQuote[1 + kPadding] = "\"";
  write({kQuote, 1});
  for (size_t quote = 0; (quote = value.find('"')) != absl::string_view::npos;) {
    write(value.substr(0, quote + 1));
    write({kQuote, 1});
    value.remove_prefix(quote + 1);
  }
  write(value);
  write({kQuote, 1});
}

}  // namespace

Renderer::Renderer(absl::string_view delimiter, absl::string_view null_text,
                   absl::Span<const uint32_t> run_columns, bool whole_rows)
    : delimiter_(Padded(delimiter)),
      delimiter_bytes_(delimiter.size()),
      quote_empty_(whole_rows && run_columns.size() == 1 && run_columns[0] == 0) {
  const std::string null_field = RenderUnpadded(null_text);
  for (const uint32_t columns : run_columns) {
    const std::string nulls =
        absl::StrJoin(std::vector<absl::string_view>(std::max(columns, 1U), null_field), delimiter);
    pieces_.push_back({columns != 0, Padded(nulls), nulls.size()});
    row_overhead_bytes_ += nulls.size() + delimiter_bytes_ + 2;
  }
}

size_t Renderer::Prepare(const Cell* const* slots, uint32_t first, uint32_t last) {
  rows_ = last - first;
  size_t bytes = row_overhead_bytes_ * rows_;
  for (Piece& piece : pieces_) {
    piece.cells = *slots++ + first;
    const absl::Span<const Cell> cells(piece.cells, rows_);
    size_t sum = 0;
    uint32_t longest = 1;
    uint32_t shortest = UINT32_MAX;
    for (const Cell& cell : cells) {
      sum += cell.size;
      longest = std::max(longest, cell.size);
      shortest = std::min(shortest, cell.size | -cell.null);
    }
    const bool is_plain = piece.is_run || !AnyMayNeedQuotes(cells);
    const size_t rounded = (longest + kStepBytes - 1) / kStepBytes * kStepBytes;
    const bool is_even = rounded <= size_t{shortest} + kPadding && rounded <= kMaxEvenBytes;
    piece.copy_bytes = is_plain && is_even ? rounded : 0;
    bytes += is_plain ? sum : 2 * sum;
  }
  return bytes;
}

bool Renderer::AnyMayNeedQuotes(absl::Span<const Cell> values) const {
  const char delimiter = delimiter_[0];
  return quote_empty_ || std::ranges::any_of(values, [&](const Cell& value) {
           return HasSpecial(value, delimiter);
         });
}

inline bool Renderer::NeedsQuotes(const Cell& value) const {
  if (value.size == 0) return quote_empty_;
  if (!HasSpecial(value, delimiter_[0])) return false;
  return delimiter_bytes_ == 1 || HasSpecial(value, '"') ||
         absl::StrContains(value.view(), absl::string_view(delimiter_.data(), delimiter_bytes_));
}

inline char* Renderer::RenderValue(const Cell& value, char* to) const {
  if (!NeedsQuotes(value)) return CopyPadded(value, to);
  WriteQuoted(value.view(),
              [&](absl::string_view piece) { to = CopyPadded(piece.data(), piece.size(), to); });
  return to;
}

[[gnu::noinline]] char* Renderer::RenderCell(const Piece& piece, const Cell& cell, char* to) const {
  if (cell.is_null()) return CopyPadded(piece.null_text.data(), piece.null_bytes, to);
  return piece.is_run ? CopyPadded(cell, to) : RenderValue(cell, to);
}

template <typename OnRow>
char* Renderer::RenderRows(char* to, OnRow on_row) const {
  // Copies, because any store through `to` could change a member for all the compiler knows.
  const char* const delimiter = delimiter_.data();
  const char first_byte = *delimiter;
  const size_t delimiter_bytes = delimiter_bytes_;
  const absl::Span<const Piece> pieces = pieces_;
  for (uint32_t row = 0, rows = rows_; row < rows; ++row) {
    char* const start = to;
    for (const Piece& piece : pieces) {
      const Cell& cell = piece.cells[row];
      const size_t copy_bytes = piece.copy_bytes;
      if (copy_bytes != 0 && !cell.is_null()) [[likely]] {
        const char* const from = cell.data;
        char* const end = to + cell.size;
        size_t at = 0;
        do {
          std::memmove(to + at, from + at, kStepBytes);
        } while ((at += kStepBytes) < copy_bytes);
        to = end;
      } else {
        to = RenderCell(piece, cell, to);
      }
      *to++ = first_byte;
      if (delimiter_bytes != 1) [[unlikely]] {
        to = CopyPadded(delimiter, delimiter_bytes, to - 1);
      }
    }
    to -= delimiter_bytes;
    on_row(start, to);
    *to++ = '\n';
  }
  return to;
}

char* Renderer::RenderLines(char* to) const {
  return RenderRows(to, [](const char*, const char*) {});
}

char* Renderer::RenderRuns(char* to, Cell* rows) const {
  return RenderRows(
      to, [&](const char* start, const char* end) { *rows++ = Cell::Of(start, end - start); });
}

void Renderer::StreamLine(absl::FunctionRef<void(absl::string_view)> write) const {
  for (const Piece& piece : pieces_) {
    const Cell& cell = piece.cells[0];
    if (cell.is_null()) {
      write({piece.null_text.data(), piece.null_bytes});
    } else if (piece.is_run || !NeedsQuotes(cell)) {
      write(cell.view());
    } else {
      WriteQuoted(cell.view(), write);
    }
    write(&piece == &pieces_.back() ? "\n"
                                    : absl::string_view(delimiter_.data(), delimiter_bytes_));
  }
}

std::string Renderer::RenderUnpadded(absl::string_view value) const {
  const std::string padded = Padded(value);
  std::string text(2 * padded.size(), '\0');
  text.resize(RenderValue(Cell::Of(padded.data(), value.size()), text.data()) - text.data());
  return text;
}

std::string Renderer::Line(absl::string_view delimiter, absl::Span<const std::string> values) {
  const Renderer renderer(delimiter, "", {0}, /*whole_rows=*/values.size() == 1);
  const auto render = [&](std::string* out, const std::string& value) {
    *out += renderer.RenderUnpadded(value);
  };
  return absl::StrJoin(values, delimiter, render) + "\n";
}

}  // namespace tenon
