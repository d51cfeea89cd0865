#include "core/steps/expression_steps.h"

#include <map>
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
// About what an evaluator holds, however small its batches.
constexpr size_t kEvaluatorBytes = size_t{4} << 10;

// Cuts batches down until what the expressions make of them takes little memory.
class ExpressionStep : public Operator {
 public:
  ExpressionStep(MemoryPool& pool, const std::vector<const v1::Expr*>& exprs,
                 std::unique_ptr<Operator> next)
      : pool_(pool), max_rows_(BatchRowsFor(exprs.size())), next_(std::move(next)) {
    for (const v1::Expr* expr : exprs) {
      v1::Expr copy = *expr;
      std::set<uint32_t> slots;
      for (const v1::Expr::Column* column : ColumnsOf(copy)) slots.insert(column->slot());
      for (const uint32_t slot : slots) ++readers_of_slot_[slot];
    }
  }

  absl::Status Push(const Batch& batch) final {
    const size_t input_bytes = InputBytes(batch);
    if (input_bytes <= kMaxInputBytes && batch.rows <= max_rows_) {
      const Buffer released_after_use = std::move(room_for_copies_);
      return Apply(batch);
    }
    if (batch.rows == 1) {
      // An evaluator keeps its result until the next batch.
      room_for_copies_ = Buffer();
      TENON_ASSIGN_OR_RETURN(room_for_copies_, pool_.SetAside(input_bytes));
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

  Operator& next() { return *next_; }

 private:
  size_t InputBytes(const Batch& batch) const {
    size_t bytes = 0;
    for (const auto& [slot, readers] : readers_of_slot_) {
      // The others are this step's own results.
      if (slot >= batch.slots.size()) break;
      for (const Cell& cell : absl::MakeConstSpan(batch.slots[slot], batch.rows))
        bytes += readers * cell.size;
    }
    return bytes;
  }

  MemoryPool& pool_;
  const uint32_t max_rows_;
  const std::unique_ptr<Operator> next_;
  std::map<uint32_t, size_t> readers_of_slot_;
  Buffer room_for_copies_;
};

class Filter final : public ExpressionStep {
 public:
  Filter(MemoryPool& pool, const v1::Expr& condition, Evaluator evaluator,
         v1::Counts::JoinSide* ahead_of_join, std::unique_ptr<Operator> next)
      : ExpressionStep(pool, {&condition}, std::move(next)),
        evaluator_(std::move(evaluator)),
        counts_(ahead_of_join) {}

 private:
  absl::Status Apply(const Batch& batch) override {
    TENON_RETURN_IF_ERROR(evaluator_.Select(
        batch, counts_ != nullptr ? Evaluator::OnError::kKeepRow : Evaluator::OnError::kFail,
        rows_));
    if (counts_ != nullptr) counts_->set_filtered(counts_->filtered() + batch.rows - rows_.size());
    if (rows_.empty()) return absl::OkStatus();
    return next().Push(rows_.size() == batch.rows ? batch : kept_.Select(batch, rows_));
  }

  Evaluator evaluator_;
  v1::Counts::JoinSide* const counts_;
  std::vector<uint32_t> rows_;
  BatchBuilder kept_;
};

class Compute final : public ExpressionStep {
 public:
  Compute(MemoryPool& pool, const std::vector<const v1::Expr*>& exprs, Buffer room,
          std::vector<Evaluator> evaluators, std::unique_ptr<Operator> next)
      : ExpressionStep(pool, exprs, std::move(next)),
        room_for_evaluators_(std::move(room)),
        evaluators_(std::move(evaluators)) {}

 private:
  absl::Status Apply(const Batch& batch) override {
    widened_ = batch;
    for (Evaluator& evaluator : evaluators_) {
      TENON_ASSIGN_OR_RETURN(const Cell* values, evaluator.Evaluate(widened_));
      widened_.slots.push_back(values);
    }
    return next().Push(widened_);
  }

  const Buffer room_for_evaluators_;
  std::vector<Evaluator> evaluators_;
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

absl::StatusOr<std::unique_ptr<Operator>> NewCompute(MemoryPool& pool,
                                                     const std::vector<const v1::Expr*>& exprs,
                                                     std::unique_ptr<Operator> next) {
  TENON_ASSIGN_OR_RETURN(Buffer room, pool.SetAside(exprs.size() * kEvaluatorBytes));
  std::vector<Evaluator> evaluators;
  for (const v1::Expr* expr : exprs) {
    TENON_ASSIGN_OR_RETURN(Evaluator evaluator, Evaluator::ForValues(*expr));
    evaluators.push_back(std::move(evaluator));
  }
  return std::make_unique<Compute>(pool, exprs, std::move(room), std::move(evaluators),
                                   std::move(next));
}

}  // namespace tenon
