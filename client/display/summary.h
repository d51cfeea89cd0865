#ifndef TENON_CLIENT_DISPLAY_SUMMARY_H_
#define TENON_CLIENT_DISPLAY_SUMMARY_H_

#include <string>

#include "tenon/v1/status.pb.h"

namespace tenon {

// The few lines that tell a person what became of the rows.
std::string Summary(const v1::Report& report, double seconds);

// "0.25 s", "3 min 20 s".
std::string FormatSeconds(double seconds);

}  // namespace tenon

#endif  // TENON_CLIENT_DISPLAY_SUMMARY_H_
