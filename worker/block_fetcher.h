#ifndef TENON_WORKER_BLOCK_FETCHER_H_
#define TENON_WORKER_BLOCK_FETCHER_H_

#include <atomic>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/v1/shuffle.pb.h"

namespace tenon {

// The way to other workers' blocks. Thread-safe.
class BlockFetcher {
 public:
  // Destroying it ends the call.
  class Stream {
   public:
    virtual ~Stream() = default;

    // Gives false after the last message. Any failure is Unavailable, silence included.
    virtual absl::StatusOr<bool> Next(v1::FetchResponse& response) = 0;
  };

  virtual ~BlockFetcher() = default;

  // The stream gives up once `cancelled` is set, which must outlive it.
  virtual std::unique_ptr<Stream> Fetch(const std::string& address, const v1::FetchRequest& request,
                                        const std::atomic<bool>& cancelled) = 0;
};

}  // namespace tenon

#endif  // TENON_WORKER_BLOCK_FETCHER_H_
