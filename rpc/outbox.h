#ifndef TENON_RPC_OUTBOX_H_
#define TENON_RPC_OUTBOX_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace tenon {

// Writes to a stream on a thread of its own, so that nobody else waits for a slow peer.
// Thread-safe.
template <typename Message>
class Outbox {
 public:
  // `write` gives false once the stream has ended.
  explicit Outbox(std::function<bool(const Message&)> write)
      : write_(std::move(write)), thread_([this] { Run(); }) {}

  // Drops what is unsent. The stream must have ended, or be about to take the current message.
  ~Outbox() {
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  void Send(Message message) {
    const std::lock_guard lock(mutex_);
    if (!closed_) queue_.push_back(std::move(message));
    changed_.notify_one();
  }

 private:
  void Run() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closed_ || !queue_.empty(); });
      if (closed_) return;
      const Message message = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      const bool written = write_(message);
      lock.lock();
      closed_ |= !written;
    }
  }

  const std::function<bool(const Message&)> write_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> queue_;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace tenon

#endif  // TENON_RPC_OUTBOX_H_
