#ifndef TENON_TESTS_SUPPORT_STATUS_MATCHERS_H_
#define TENON_TESTS_SUPPORT_STATUS_MATCHERS_H_

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "core/base/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a Status or StatusOr with this code and a message that contains `text`.
MATCHER_P2(FailsWith, code, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return status.code() == code &&
         std::string(status.message()).find(std::string(text)) != std::string::npos;
}

#define EXPECT_OK(expression) EXPECT_EQ(::tenon::StatusOf(expression), absl::OkStatus())
#define ASSERT_OK(expression) ASSERT_EQ(::tenon::StatusOf(expression), absl::OkStatus())

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSERT_OK_AND_ASSIGN(target, expression)            \
  auto TENON_PASTE(tenon_result_, __LINE__) = (expression); \
  ASSERT_OK(TENON_PASTE(tenon_result_, __LINE__));          \
  target = *std::move(TENON_PASTE(tenon_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tenon

#endif  // TENON_TESTS_SUPPORT_STATUS_MATCHERS_H_
