#ifndef TENON_CORE_EXPR_EVALUATOR_H_
#define TENON_CORE_EXPR_EVALUATOR_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "core/row/batch.h"
#include "tenon/v1/expr.pb.h"

namespace tenon {

// Computes a bound expression a batch at a time. Not thread-safe: each task has its own.
//
// An error about a row is FailedPrecondition, names the column and the value, and carries the row's
// Origin where the column has an `origin_slot`.
class Evaluator {
 public:
  enum class OnError : uint8_t { kFail, kKeepRow };

  // Both give InvalidArgument for an expression that is malformed or whose types do not fit.
  static absl::StatusOr<Evaluator> ForValues(const v1::Expr& expr);
  static absl::StatusOr<Evaluator> ForCondition(const v1::Expr& expr);

  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  // False if no data can make it give an error, short of a value of more than 1 GiB.
  bool can_fail() const;

  // After ForValues: each row's value as text, valid until the next call and while `batch` is.
  absl::StatusOr<const Cell*> Evaluate(const Batch& batch);

  // After ForCondition: sets `rows` to those for which the condition is true, in order.
  absl::Status Select(const Batch& batch, OnError on_error, std::vector<uint32_t>& rows);

 private:
  struct Impl;
  explicit Evaluator(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXPR_EVALUATOR_H_
