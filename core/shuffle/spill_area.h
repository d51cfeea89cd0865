#ifndef TENON_CORE_SHUFFLE_SPILL_AREA_H_
#define TENON_CORE_SHUFFLE_SPILL_AREA_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tenon {

// Space on the scratch disk for data that dies together. Its files have no names, so nobody else
// can open them and even a killed process leaves none behind. Thread-safe.
//
// Its errors are Unavailable, since another worker's disk may do better.
class SpillArea {
 public:
  struct Place {
    int descriptor = -1;
    uint64_t offset = 0;
  };

  // Touches nothing until the first Write. `written` gets each byte added to it.
  SpillArea(std::string folder, std::shared_ptr<std::atomic<uint64_t>> written)
      : folder_(std::move(folder)), written_(std::move(written)) {}
  SpillArea(const SpillArea&) = delete;
  SpillArea& operator=(const SpillArea&) = delete;
  ~SpillArea();

  // An area on the same disk and the same account, for data with a shorter life.
  std::shared_ptr<SpillArea> NewSibling() const {
    return std::make_shared<SpillArea>(folder_, written_);
  }

  // Of all the areas of this process.
  static uint64_t BytesOnDisk();

  absl::StatusOr<Place> Write(absl::string_view bytes);
  absl::Status Read(Place place, char* to, size_t size) const;

 private:
  absl::StatusOr<Place> TakeFile();
  absl::Status DiskError(int error_number, absl::string_view action) const;

  const std::string folder_;
  const std::shared_ptr<std::atomic<uint64_t>> written_;

  std::mutex mutex_;
  // The ends of the files that no thread is writing. Writers to one file would wait for each other.
  std::vector<Place> idle_files_;
};

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_SPILL_AREA_H_
