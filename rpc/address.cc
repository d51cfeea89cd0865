#include "rpc/address.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace tenon {

absl::StatusOr<Address> Address::Parse(absl::string_view text, int default_port) {
  const size_t colon = text.rfind(':');
  const bool has_port = colon != absl::string_view::npos && text.back() != ']';
  const absl::string_view host = has_port ? text.substr(0, colon) : text;
  const bool is_bracketed = host.size() > 2 && host.front() == '[' && host.back() == ']';
  // Anything else could be read as another of gRPC's kinds of target.
  const bool is_host =
      std::ranges::all_of(is_bracketed ? host.substr(1, host.size() - 2) : host, [&](char c) {
        return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_' ||
               (is_bracketed && c == ':');
      });
  int port = default_port;
  if (host.empty() || !is_host || (has_port && !absl::SimpleAtoi(text.substr(colon + 1), &port)) ||
      port < 0 || port > UINT16_MAX) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(text), " is not HOST:PORT"));
  }
  return Address{std::string(host), static_cast<uint16_t>(port)};
}

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

bool Address::is_loopback() const {
  const bool is_numeric = host.find_first_not_of("0123456789.") == std::string::npos;
  return host == "localhost" || host == "[::1]" || (is_numeric && host.starts_with("127."));
}

}  // namespace tenon
