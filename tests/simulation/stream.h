#ifndef TENON_TESTS_SIMULATION_STREAM_H_
#define TENON_TESTS_SIMULATION_STREAM_H_

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <utility>

#include "tests/simulation/world.h"

namespace tenon::simulation {

// One call from a worker to the coordinator. Messages arrive in order, or not at all.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum End : uint8_t { kCoordinator, kWorker };

  explicit Stream(World& world) : world_(world) {}

  // A message is what its arrival does.
  void Send(End to, std::function<void()> message) {
    arrivals_[to] = std::max(arrivals_[to], world_.now() + world_.UpTo(kLatency));
    world_.At(arrivals_[to], [self = shared_from_this(), message = std::move(message)] {
      self->is_dead_ ? self->world_.Note("message lost") : message();
    });
  }

  void Delay(End to, absl::Duration delay) {
    arrivals_[to] = std::max(arrivals_[to], world_.now() + delay);
  }

  // Loses everything from now on, and tells neither end.
  void Silence() { is_dead_ = true; }

  // Tells one end that the call is over, unless it has been told before.
  void Close(End end, absl::Duration delay = kLatency) {
    Silence();
    world_.After(world_.UpTo(delay), [self = shared_from_this(), end] {
      if (const auto tell = std::exchange(self->on_close[end], nullptr)) tell();
    });
  }

  void Break() {
    Close(kCoordinator);
    Close(kWorker);
  }

  // By end. They must not own the stream.
  std::array<std::function<void()>, 2> on_close;

 private:
  static constexpr absl::Duration kLatency = absl::Milliseconds(20);

  World& world_;
  std::array<absl::Time, 2> arrivals_;
  bool is_dead_ = false;
};

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_STREAM_H_
