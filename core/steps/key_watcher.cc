#include "core/steps/key_watcher.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/row/batch_builder.h"
#include "core/row/hash.h"

namespace tenon {
namespace {

constexpr size_t kMaxSamples = 512;
constexpr uint64_t kFirstStride = 32;
// A key is reported if it has one in this many of a task's samples, and at least kMinHits.
constexpr size_t kFrequentShare = 20;
constexpr size_t kMinHits = 4;
constexpr size_t kShownBytes = 60;

class KeyWatcher final : public Operator {
 public:
  KeyWatcher(const v1::Step::WatchKeys& step, v1::Counts::JoinSide& counts,
             std::unique_ptr<Operator> next)
      : step_(step), counts_(counts), next_(std::move(next)) {}

  absl::Status Push(const Batch& batch) override {
    const Cell* keys = batch.slots[step_.key()];
    for (; next_sample_ < seen_ + batch.rows; ChooseNextSample())
      Sample(batch, next_sample_ - seen_);
    seen_ += batch.rows;

    uint32_t nulls = 0;
    for (uint32_t row = 0; row < batch.rows; ++row) nulls += keys[row].null;
    if (nulls == 0) return next_->Push(batch);
    counts_.set_null_keys(counts_.null_keys() + nulls);
    if (!step_.drop_nulls()) return next_->Push(batch);

    rows_.clear();
    for (uint32_t row = 0; row < batch.rows; ++row) {
      if (!keys[row].is_null()) rows_.push_back(row);
    }
    return rows_.empty() ? absl::OkStatus() : next_->Push(kept_.Select(batch, rows_));
  }

  absl::Status Finish() override {
    std::ranges::sort(samples_, {}, &KeySample::hash);
    for (size_t first = 0, end = 0; first < samples_.size(); first = end) {
      while (end < samples_.size() && samples_[end].hash == samples_[first].hash) ++end;
      const size_t hits = end - first;
      if (samples_[first].parts.empty()) continue;
      if (hits < kMinHits || hits * kFrequentShare < samples_.size()) continue;
      std::string shown;
      for (const std::string& part : samples_[first].parts) {
        absl::StrAppend(&shown, shown.empty() ? "\"" : ", \"", Excerpt(part, kShownBytes), "\"");
      }
      (*counts_.mutable_frequent_keys())[shown] += seen_ * hits / samples_.size();
    }
    return next_->Finish();
  }

 private:
  struct KeySample {
    uint64_t hash = 0;
    // Empty for a null key.
    std::vector<std::string> parts;
  };

  void Sample(const Batch& batch, uint32_t row) {
    KeySample& sample = samples_.emplace_back();
    const Cell& key = batch.slots[step_.key()][row];
    if (key.is_null()) return;
    sample.hash = HashBytes(key.view());
    for (const uint32_t slot : step_.parts()) {
      sample.parts.emplace_back(batch.slots[slot][row].view().substr(0, 2 * kShownBytes));
    }
  }

  // One row of each stride, at an irregular place, since keys often repeat with a fixed period.
  void ChooseNextSample() {
    if (samples_.size() == kMaxSamples) {
      for (size_t i = 1; i < kMaxSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i]);
      samples_.resize(kMaxSamples / 2);
      stride_ *= 2;
    }
    next_sample_ = samples_.size() * stride_ + HashBytes("", next_sample_) % stride_;
  }

  const v1::Step::WatchKeys& step_;
  v1::Counts::JoinSide& counts_;
  const std::unique_ptr<Operator> next_;

  uint64_t seen_ = 0;
  uint64_t next_sample_ = 0;
  uint64_t stride_ = kFirstStride;
  std::vector<KeySample> samples_;
  std::vector<uint32_t> rows_;
  BatchBuilder kept_;
};

}  // namespace

std::unique_ptr<Operator> NewKeyWatcher(const v1::Step::WatchKeys& step,
                                        v1::Counts::JoinSide& counts,
                                        std::unique_ptr<Operator> next) {
  return std::make_unique<KeyWatcher>(step, counts, std::move(next));
}

}  // namespace tenon
