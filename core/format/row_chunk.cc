#include "core/format/row_chunk.h"

#include "core/format/text_errors.h"
#include "core/row/origin.h"

namespace tenon {

absl::StatusOr<bool> RowJudge::Keeps(const RowParser& parser, absl::string_view text) {
  const v1::Dialect& dialect = layout_.dialect();
  if (parser.is_blank()) {
    if (!dialect.keep_blank_rows()) counts_.set_blank_rows(counts_.blank_rows() + 1);
    return dialect.keep_blank_rows();
  }
  if (parser.fields().size() == layout_.field_count()) return true;
  if (!dialect.skip_bad_rows()) return WrongFieldCountError(layout_, parser.fields().size(), text);
  counts_.set_bad_rows(counts_.bad_rows() + 1);
  return false;
}

absl::Status RowJudge::Locate(const absl::Status& error, uint64_t line) const {
  return WithOrigin(error, Origin(split_, line));
}

}  // namespace tenon
