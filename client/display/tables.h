#ifndef TENON_CLIENT_DISPLAY_TABLES_H_
#define TENON_CLIENT_DISPLAY_TABLES_H_

#include <string>
#include <vector>

#include "tenon/v1/status.pb.h"

namespace tenon {

// Jobs and workers, for people.

// "running", "committing", "succeeded", "failed" or "cancelled".
std::string StateName(const v1::JobStatus& job);

std::string JobText(const v1::JobStatus& job);
std::string JobsTable(const std::vector<v1::JobStatus>& jobs);
std::string WorkersTable(const std::vector<v1::WorkerStatus>& workers);

}  // namespace tenon

#endif  // TENON_CLIENT_DISPLAY_TABLES_H_
