#include "core/steps/routing.h"

#include "core/base/status.h"

namespace tenon {
namespace {

class SlotPicker final : public Operator {
 public:
  SlotPicker(absl::Span<const uint32_t> slots, std::unique_ptr<Operator> next)
      : slots_(slots.begin(), slots.end()), next_(std::move(next)) {}

  absl::Status Push(const Batch& batch) override {
    picked_.rows = batch.rows;
    picked_.slots.clear();
    for (const uint32_t slot : slots_) picked_.slots.push_back(batch.slots[slot]);
    return next_->Push(picked_);
  }

  absl::Status Finish() override { return next_->Finish(); }

 private:
  const std::vector<uint32_t> slots_;
  const std::unique_ptr<Operator> next_;
  Batch picked_;
};

class Fork final : public Operator {
 public:
  explicit Fork(std::vector<std::unique_ptr<Operator>> branches) : branches_(std::move(branches)) {}

  absl::Status Push(const Batch& batch) override {
    for (const auto& branch : branches_) TENON_RETURN_IF_ERROR(branch->Push(batch));
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    for (const auto& branch : branches_) TENON_RETURN_IF_ERROR(branch->Finish());
    return absl::OkStatus();
  }

 private:
  const std::vector<std::unique_ptr<Operator>> branches_;
};

}  // namespace

std::unique_ptr<Operator> NewSlotPicker(absl::Span<const uint32_t> slots,
                                        std::unique_ptr<Operator> next) {
  return std::make_unique<SlotPicker>(slots, std::move(next));
}

std::unique_ptr<Operator> NewFork(std::vector<std::unique_ptr<Operator>> branches) {
  return std::make_unique<Fork>(std::move(branches));
}

}  // namespace tenon
