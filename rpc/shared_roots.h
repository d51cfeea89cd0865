#ifndef TENON_RPC_SHARED_ROOTS_H_
#define TENON_RPC_SHARED_ROOTS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/v1/worker_service.pb.h"

namespace tenon {

// A first check that a worker sees the coordinator's files. It writes nothing, so roots may be
// read-only. Each job's staging folder is a second check, and a certain one.

void DescribeRoots(const std::vector<std::string>& roots, v1::WorkerMessage::Hello& hello);

// FailedPrecondition, with the reason, if the worker shares none of `roots` or has another folder
// at the path of one.
absl::Status CheckRoots(const std::vector<std::string>& roots,
                        const v1::WorkerMessage::Hello& hello);

}  // namespace tenon

#endif  // TENON_RPC_SHARED_ROOTS_H_
