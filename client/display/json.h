#ifndef TENON_CLIENT_DISPLAY_JSON_H_
#define TENON_CLIENT_DISPLAY_JSON_H_

#include <string>
#include <vector>

#include "tenon/v1/status.pb.h"

namespace tenon {

// For scripts. Unlike protobuf's own JSON, these write 64-bit counts as numbers. None ends in a
// line feed.

std::string ReportJson(const v1::Report& report, double seconds);
std::string JobJson(const v1::JobStatus& job);
std::string JobsJson(const std::vector<v1::JobStatus>& jobs);
std::string WorkersJson(const std::vector<v1::WorkerStatus>& workers);

}  // namespace tenon

#endif  // TENON_CLIENT_DISPLAY_JSON_H_
