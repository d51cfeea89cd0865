#ifndef TENON_RPC_CERTIFICATE_H_
#define TENON_RPC_CERTIFICATE_H_

#include <string>

#include "absl/status/statusor.h"

namespace tenon {

// Both in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;
};

// Must come before any other use of OpenSSL, gRPC's included. The functions here call it
// themselves.
void StartOpenSsl();

// A P-256 certificate for the DNS name `name`, good for servers and clients for ten years.
absl::StatusOr<KeyPair> MakeSelfSignedCertificate(const std::string& name);

// Says what is wrong with a pair, where gRPC would only fail to listen.
absl::Status CheckKeyPair(const KeyPair& pair);

}  // namespace tenon

#endif  // TENON_RPC_CERTIFICATE_H_
