#ifndef TENON_TESTS_SUPPORT_RANDOM_H_
#define TENON_TESTS_SUPPORT_RANDOM_H_

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>

namespace tenon {

// The same choices from the same seed, with any standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // From 0 to `bound` - 1.
  uint64_t Below(uint64_t bound) { return engine_() % bound; }
  bool OneIn(uint64_t times) { return Below(times) == 0; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// How many seeds a property test should try.
inline uint64_t SeedCount(uint64_t quick) {
  return std::getenv("TENON_LONG_TESTS") != nullptr ? 20 * quick : quick;
}

}  // namespace tenon

#endif  // TENON_TESTS_SUPPORT_RANDOM_H_
