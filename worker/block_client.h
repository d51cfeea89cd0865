#ifndef TENON_WORKER_BLOCK_CLIENT_H_
#define TENON_WORKER_BLOCK_CLIENT_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "rpc/credentials.h"
#include "worker/block_fetcher.h"

namespace tenon {

// Fetches over gRPC, keeping one connection to each worker. A fetch fails when it has waited
// `patience_ms` for one message. Both arguments must outlive it.
std::unique_ptr<BlockFetcher> NewBlockClient(const Credentials& credentials,
                                             const std::atomic<int64_t>& patience_ms);

}  // namespace tenon

#endif  // TENON_WORKER_BLOCK_CLIENT_H_
