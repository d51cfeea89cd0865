#include "core/steps/expression_steps.h"

#include <set>
#include <vector>

#include "core/base/status.h"
#include "core/expr/evaluator.h"
#include "core/expr/syntax.h"
#include "core/row/batch_builder.h"

namespace tenon {
namespace {

// A join can repeat one long value in every row of a batch, and an expression would copy them all.
constexpr size_t kMaxInputBytes = size_t{256} << 10;

class ExpressionStep : public Operator {
 public:
  ExpressionStep(MemoryPool& pool, v1::Expr expr, Evaluator evaluator,
                 std::unique_ptr<Operator> next)
      : pool_(pool), evaluator_(std::move(evaluator)), next_(std::move(next)) {
    for (const v1::Expr::Column* column : ColumnsOf(expr)) input_slots_.insert(column->slot());
  }

  absl::Status Push(const Batch& batch) final {
    const size_t input_bytes = InputBytes(batch);
    if (input_bytes <= kMaxInputBytes) {
      const Buffer released_after_use = std::move(room_for_copy_);
      return Apply(batch);
    }
    if (batch.rows == 1) {
      // The evaluator keeps its result until the next batch.
      room_for_copy_ = Buffer();
      TENON_ASSIGN_OR_RETURN(room_for_copy_, pool_.SetAside(input_bytes));
      return Apply(batch);
    }
    Batch half = {batch.rows / 2, batch.slots};
    TENON_RETURN_IF_ERROR(Push(half));
    for (const Cell*& cells : half.slots) cells += half.rows;
    half.rows = batch.rows - half.rows;
    return Push(half);
  }

  absl::Status Finish() final { return next_->Finish(); }

 protected:
  virtual absl::Status Apply(const Batch& batch) = 0;

  Evaluator& evaluator() { return evaluator_; }
  Operator& next() { return *next_; }

 private:
  size_t InputBytes(const Batch& batch) const {
    size_t bytes = 0;
    for (const uint32_t slot : input_slots_) {
      for (const Cell& cell : absl::MakeConstSpan(batch.slots[slot], batch.rows))
        bytes += cell.size;
    }
    return bytes;
  }

  MemoryPool& pool_;
  Buffer room_for_copy_;
  Evaluator evaluator_;
  const std::unique_ptr<Operator> next_;
  std::set<uint32_t> input_slots_;
};

class Filter final : public ExpressionStep {
 public:
  Filter(MemoryPool& pool, const v1::Expr& condition, Evaluator evaluator,
         v1::Counts::JoinSide* ahead_of_join, std::unique_ptr<Operator> next)
      : ExpressionStep(pool, condition, std::move(evaluator), std::move(next)),
        counts_(ahead_of_join) {}

 private:
  absl::Status Apply(const Batch& batch) override {
    TENON_RETURN_IF_ERROR(evaluator().Select(
        batch, counts_ != nullptr ? Evaluator::OnError::kKeepRow : Evaluator::OnError::kFail,
        rows_));
    if (counts_ != nullptr) counts_->set_filtered(counts_->filtered() + batch.rows - rows_.size());
    if (rows_.empty()) return absl::OkStatus();
    return next().Push(rows_.size() == batch.rows ? batch : kept_.Select(batch, rows_));
  }

  v1::Counts::JoinSide* const counts_;
  std::vector<uint32_t> rows_;
  BatchBuilder kept_;
};

class Compute final : public ExpressionStep {
 public:
  using ExpressionStep::ExpressionStep;

 private:
  absl::Status Apply(const Batch& batch) override {
    TENON_ASSIGN_OR_RETURN(const Cell* values, evaluator().Evaluate(batch));
    widened_ = batch;
    widened_.slots.push_back(values);
    return next().Push(widened_);
  }

  Batch widened_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Operator>> NewFilter(MemoryPool& pool, const v1::Expr& condition,
                                                    v1::Counts::JoinSide* ahead_of_join,
                                                    std::unique_ptr<Operator> next) {
  TENON_ASSIGN_OR_RETURN(Evaluator evaluator, Evaluator::ForCondition(condition));
  return std::make_unique<Filter>(pool, condition, std::move(evaluator), ahead_of_join,
                                  std::move(next));
}

absl::StatusOr<std::unique_ptr<Operator>> NewCompute(MemoryPool& pool, const v1::Expr& expr,
                                                     std::unique_ptr<Operator> next) {
  TENON_ASSIGN_OR_RETURN(Evaluator evaluator, Evaluator::ForValues(expr));
  return std::make_unique<Compute>(pool, expr, std::move(evaluator), std::move(next));
}

}  // namespace tenon
