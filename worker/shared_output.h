#ifndef TENON_WORKER_SHARED_OUTPUT_H_
#define TENON_WORKER_SHARED_OUTPUT_H_

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/task_context.h"
#include "core/storage/storage.h"

namespace tenon {

// One file or stream that the tasks of a job write in turn. Thread-safe.
//
// What is written cannot be taken back, so a split's rows go out only once it is known to start
// where the split before it ended. Until then its task holds them, and waits when it can hold no
// more. The task whose turn it is never waits, and needs no memory.
class SharedOutput {
 public:
  // One attempt's way to the output. Close passes the turn on.
  class Turn final : public WritableFile {
   public:
    Turn(const TaskContext& context, SharedOutput& output, uint64_t number)
        : context_(context), output_(output), number_(number) {}

    // For a split: where it guessed that its rows start, and where they ended.
    void set_guessed_start(uint64_t offset) { guessed_start_ = offset; }
    void set_end(uint64_t offset) { end_ = offset; }

    absl::Status Wait();

    absl::Status Append(absl::string_view bytes) override;
    absl::Status Close() override;

   private:
    struct Held {
      Buffer buffer;
      size_t bytes;
    };

    // Waits for the turn and writes what is held. Aborted if the guess was wrong.
    absl::Status Take();
    bool IsUp() const { return output_.turn_ == number_; }

    const TaskContext& context_;
    SharedOutput& output_;
    const uint64_t number_;
    std::optional<uint64_t> guessed_start_;
    uint64_t end_ = 0;
    bool taken_ = false;
    std::vector<Held> held_;
    uint64_t held_bytes_ = 0;
  };

  // The header waits for the first rows, so a job that fails early writes nothing.
  SharedOutput(std::unique_ptr<WritableFile> file, std::string header)
      : file_(std::move(file)), header_(std::move(header)) {}

  // Call after the last turn.
  absl::Status Close();

 private:
  absl::Status Write(absl::string_view bytes);

  // Only the holder of the turn touches these.
  const std::unique_ptr<WritableFile> file_;
  std::string header_;
  uint64_t previous_end_ = 0;

  std::mutex mutex_;
  std::condition_variable turn_passed_;
  uint64_t turn_ = 0;
};

}  // namespace tenon

#endif  // TENON_WORKER_SHARED_OUTPUT_H_
