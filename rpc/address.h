#ifndef TENON_RPC_ADDRESS_H_
#define TENON_RPC_ADDRESS_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tenon {

struct Address {
  // An IPv6 address keeps its brackets.
  std::string host;
  uint16_t port = 0;

  // Reads "HOST:PORT", or "HOST" if there is a `default_port`.
  static absl::StatusOr<Address> Parse(absl::string_view text, int default_port = -1);

  std::string ToString() const;
  bool is_loopback() const;
  // Whether it stands for every interface, and so cannot be called.
  bool is_wildcard() const { return host == "0.0.0.0" || host == "[::]"; }
};

}  // namespace tenon

#endif  // TENON_RPC_ADDRESS_H_
