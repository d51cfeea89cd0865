#include "core/format/renderer.h"

#include <hwy/highway.h>

#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tenon {
namespace {

// Most values fit in one vector of the width that every processor has.
namespace hn = hwy::HWY_NAMESPACE;

std::string Padded(absl::string_view bytes) {
  return absl::StrCat(bytes, absl::string_view(kNoBytes, kPadding));
}

// The offset of the first `extra`, quote, CR or LF; or at least `value.size` if there is none.
inline size_t FindSpecial(const Cell& value, char extra) {
  const hn::CappedTag<uint8_t, 16> d;
  for (size_t at = 0; at < value.size; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(value.data + at));
    const auto is = [&](char byte) {
      return hn::Eq(bytes, hn::Set(d, static_cast<uint8_t>(byte)));
    };
    const auto special = hn::Or(hn::Or(is(extra), is('"')), hn::Or(is('\r'), is('\n')));
    // Padding often holds special bytes, so the branch is on those within the value alone.
    const auto within = hn::FirstN(d, std::min<size_t>(value.size - at, hn::Lanes(d)));
    if (const intptr_t lane = hn::FindFirstTrue(d, hn::And(special, within)); lane >= 0) {
      return at + lane;
    }
  }
  return value.size;
}

char* RenderQuoted(absl::string_view value, char* to) {
  *to++ = '"';
  for (size_t quote = 0; (quote = value.find('"')) != absl::string_view::npos;) {
    to = CopyPadded(value.data(), quote + 1, to);
    *to++ = '"';
    value.remove_prefix(quote + 1);
  }
  to = CopyPadded(value.data(), value.size(), to);
  *to++ = '"';
  return to;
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

size_t Renderer::MaxBytes(const Cell* const* slots, uint32_t first, uint32_t last) const {
  size_t bytes = row_overhead_bytes_ * (last - first);
  for (size_t slot = 0; slot < pieces_.size(); ++slot) {
    size_t sum = 0;
    for (uint32_t row = first; row < last; ++row) sum += slots[slot][row].size;
    bytes += pieces_[slot].is_run ? sum : 2 * sum;
  }
  return bytes;
}

inline bool Renderer::NeedsQuotes(const Cell& value) const {
  if (value.size == 0) return quote_empty_;
  if (FindSpecial(value, delimiter_[0]) == value.size) return false;
  return delimiter_bytes_ == 1 || FindSpecial(value, '"') < value.size ||
         absl::StrContains(value.view(), absl::string_view(delimiter_.data(), delimiter_bytes_));
}

inline char* Renderer::RenderValue(const Cell& value, char* to) const {
  return NeedsQuotes(value) ? RenderQuoted(value.view(), to) : CopyPadded(value, to);
}

[[gnu::flatten]] char* Renderer::Render(const Cell* const* slots, uint32_t row, char* to) const {
  // Copies, because any store through `to` could change a member for all the compiler knows.
  const char* const delimiter = delimiter_.data();
  const size_t delimiter_bytes = delimiter_bytes_;
  for (const Piece& piece : pieces_) {
    const Cell cell = (*slots++)[row];
    if (cell.is_null()) {
      to = CopyPadded(piece.null_text.data(), piece.null_bytes, to);
    } else {
      to = piece.is_run ? CopyPadded(cell, to) : RenderValue(cell, to);
    }
    *to = *delimiter;
    to = delimiter_bytes == 1 ? to + 1 : CopyPadded(delimiter, delimiter_bytes, to);
  }
  return to - delimiter_bytes;
}

[[gnu::flatten]] char* Renderer::RenderLines(const Cell* const* slots, uint32_t first,
                                             uint32_t last, char* to) const {
  for (uint32_t row = first; row < last; ++row) {
    to = Render(slots, row, to);
    *to++ = '\n';
  }
  return to;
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
