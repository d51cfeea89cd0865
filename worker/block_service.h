#ifndef TENON_WORKER_BLOCK_SERVICE_H_
#define TENON_WORKER_BLOCK_SERVICE_H_

#include <grpcpp/grpcpp.h>

#include <memory>

#include "rpc/credentials.h"
#include "worker/shuffle_store.h"

namespace tenon {

// Serves the store's blocks to other workers. Both arguments must outlive it.
std::unique_ptr<grpc::Service> NewBlockService(const Credentials& credentials,
                                               const ShuffleStore& store);

}  // namespace tenon

#endif  // TENON_WORKER_BLOCK_SERVICE_H_
