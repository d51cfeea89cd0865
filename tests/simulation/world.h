#ifndef TENON_TESTS_SIMULATION_WORLD_H_
#define TENON_TESTS_SIMULATION_WORLD_H_

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace tenon::simulation {

// How often each fault fired, and each rare path was taken. The keys are literals.
using Tally = std::map<absl::string_view, uint64_t>;

// The same seed gives the same numbers with any standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Below(uint64_t limit) { return engine_() % limit; }
  uint64_t Between(uint64_t least, uint64_t most) { return least + Below(most - least + 1); }
  bool Chance(uint64_t percent) { return Below(100) < percent; }
  absl::Duration UpTo(absl::Duration most) {
    return absl::Microseconds(Between(0, absl::ToInt64Microseconds(most)));
  }

 private:
  std::mt19937_64 engine_;
};

// The clock, the luck and the verdict of one run.
class World : public Dice {
 public:
  using Dice::Dice;

  absl::Time now() const { return now_; }

  // Events with equal times happen in the order in which they were added.
  void At(absl::Time time, std::function<void()> event) { events_.emplace(time, std::move(event)); }
  void After(absl::Duration delay, std::function<void()> event) {
    At(now_ + delay, std::move(event));
  }

  // Runs the next event. There must be one.
  void Step() {
    const auto next = events_.extract(events_.begin());
    now_ = next.key();
    next.mapped()();
  }

  void Note(absl::string_view what, bool has_happened = true) {
    if (has_happened) ++tally_[what];
  }
  const Tally& tally() const { return tally_; }

  // Returns `holds`. The first rule that does not hold ends the run.
  template <typename... Words>
  bool Require(bool holds, const Words&... complaint) {
    if (!holds && violation_.empty()) violation_ = absl::StrCat(complaint...);
    return holds;
  }
  const std::string& violation() const { return violation_; }

 private:
  absl::Time now_ = absl::UnixEpoch();
  std::multimap<absl::Time, std::function<void()>> events_;
  Tally tally_;
  std::string violation_;
};

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_WORLD_H_
