#ifndef TENON_CORE_EXPR_ORDER_H_
#define TENON_CORE_EXPR_ORDER_H_

#include <cstddef>

#include "absl/strings/string_view.h"
#include "core/expr/number_text.h"
#include "core/row/cell.h"

// The one order of values: numbers of any length by value, then other text by bytes, then null.

namespace tenon {

// Negative, zero or positive. "01" equals "1".
int CompareValues(absl::string_view a, absl::string_view b);
int CompareNumbers(const NumberText& a, const NumberText& b);

// The most that the functions below write for a value of `size` bytes.
inline size_t MaxSortKeyBytes(size_t size) { return 2 * size + 12; }

// Writes bytes that order as the value does, and are equal for equal values. Returns their end.
char* WriteNumberKey(const NumberText& number, char* to);

// Writes bytes that order as the value does, with ties between numbers broken by their bytes. No
// key is a prefix of another. Returns their end. `to` is padded.
char* WriteSortKey(const Cell& value, char* to);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_ORDER_H_
