#include "worker/pipeline.h"

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/format/text_writer.h"
#include "core/join/prober.h"
#include "core/plan/footprint.h"
#include "core/steps/expression_steps.h"
#include "core/steps/key_watcher.h"
#include "core/steps/routing.h"

namespace tenon {
namespace {

// The map-side join. Which of the table's rows matched is left for the remainder stage to add up.
class BroadcastProbe final : public Operator {
 public:
  BroadcastProbe(Attempt& attempt, const v1::JoinInput& input, const JoinRules& rules,
                 const HashTable& table, Marks marks, std::unique_ptr<Operator> next)
      : attempt_(attempt),
        input_(input),
        table_(table),
        marks_(std::move(marks)),
        next_(std::move(next)),
        output_(rules, *next_),
        prober_(table, marks_, input.side(), {rules.pairs, rules.alone[input.side()]}, output_) {}

  absl::Status Push(const Batch& batch) override { return prober_.Probe(batch); }

  absl::Status Finish() override {
    attempt_.AddMatched(input_.join(), input_.side(), prober_.matched_rows());
    const auto shuffle = attempt_.Write(attempt_.dataflow().joins(input_.join()).marks());
    std::string scratch;
    for (uint32_t shard = 0; shard < table_.shards(); ++shard) {
      const absl::string_view bits =
          marks_.Encode(table_.first_row(shard), table_.first_row(shard + 1), scratch);
      if (!bits.empty()) TENON_RETURN_IF_ERROR(shuffle->Add(shard, bits));
    }
    TENON_RETURN_IF_ERROR(shuffle->Finish());
    return next_->Finish();
  }

 private:
  Attempt& attempt_;
  const v1::JoinInput& input_;
  const HashTable& table_;
  Marks marks_;
  const std::unique_ptr<Operator> next_;
  JoinOutput output_;
  Prober prober_;
};

absl::StatusOr<std::unique_ptr<Operator>> BuildProbe(Attempt& attempt, const v1::JoinInput& input) {
  const JoinRules rules = JoinRules::Of(attempt.dataflow(), input.join());
  Broadcast& broadcast = attempt.tables.broadcast(input.join());
  // Other tasks wait for this one to load the table, so it must not wait for them over a large row.
  const TaskContext loading = {attempt.context.pool, attempt.context.budget,
                               attempt.context.cancelled};
  TENON_RETURN_IF_ERROR(broadcast.Prepare(
      loading, *attempt.Read(loading, attempt.task().broadcasts().at(input.join())),
      rules.widths[OtherSide(input.side())]));
  const HashTable& table = broadcast.table();
  TENON_ASSIGN_OR_RETURN(Marks marks,
                         Marks::Create(attempt.context.pool, table.first_row(table.shards())));
  TENON_ASSIGN_OR_RETURN(std::unique_ptr<Operator> next,
                         BuildPipeline(attempt, attempt.dataflow().joins(input.join()).then()));
  return std::make_unique<BroadcastProbe>(attempt, input, rules, table, std::move(marks),
                                          std::move(next));
}

absl::StatusOr<std::unique_ptr<Operator>> BuildSink(Attempt& attempt,
                                                    const v1::Pipeline& pipeline) {
  const v1::Dataflow& dataflow = attempt.dataflow();
  if (pipeline.has_write()) {
    return NewTextWriter(attempt.context, dataflow.output(), pipeline.write(), *attempt.output,
                         *attempt.counts().mutable_output());
  }
  if (pipeline.has_shuffle()) return attempt.Write(pipeline.shuffle());
  const v1::JoinInput& input = pipeline.join();
  if (IsStreamed(dataflow, input)) return BuildProbe(attempt, input);
  return attempt.Write(dataflow.joins(input.join()).sides(input.side()).shuffle());
}

absl::StatusOr<std::unique_ptr<Operator>> BuildStep(Attempt& attempt, const v1::Step& step,
                                                    std::unique_ptr<Operator> next) {
  const auto counts_of = [&](const v1::JoinInput& input) {
    return &attempt.CountsOf(input.join(), input.side());
  };
  if (step.has_watch_keys()) {
    return NewKeyWatcher(step.watch_keys(), *counts_of(step.watch_keys().input()), std::move(next));
  }
  const v1::Step::Filter& filter = step.filter();
  return NewFilter(attempt.context.pool, filter.condition(),
                   filter.has_ahead_of() ? counts_of(filter.ahead_of()) : nullptr, std::move(next));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Operator>> BuildPipeline(Attempt& attempt,
                                                        const v1::Pipeline& pipeline) {
  TENON_ASSIGN_OR_RETURN(std::unique_ptr<Operator> first, BuildSink(attempt, pipeline));
  first = NewSlotPicker(pipeline.slots(), std::move(first));
  // From the last step back. Adjacent computations make one operator.
  for (int end = pipeline.steps_size(), begin = end; end > 0; end = begin) {
    while (begin > 0 && pipeline.steps(begin - 1).has_compute()) --begin;
    if (begin == end) {
      TENON_ASSIGN_OR_RETURN(first, BuildStep(attempt, pipeline.steps(--begin), std::move(first)));
      continue;
    }
    std::vector<const v1::Expr*> exprs;
    for (int step = begin; step < end; ++step) exprs.push_back(&pipeline.steps(step).compute());
    TENON_ASSIGN_OR_RETURN(first, NewCompute(attempt.context.pool, exprs, std::move(first)));
  }
  return first;
}

}  // namespace tenon
