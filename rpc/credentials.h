#ifndef TENON_RPC_CREDENTIALS_H_
#define TENON_RPC_CREDENTIALS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace tenon {

// Where a process finds its token and certificates. An empty path means the file of the usual name
// in `config_folder`.
struct CredentialOptions {
  // Empty: $XDG_CONFIG_HOME/tenon, or ~/.config/tenon.
  std::string config_folder;
  // Takes the place of the token file in `config_folder`.
  std::string token;
  std::string token_file;
  std::string certificate_file;
  std::string key_file;
  // Empty: the certificate itself, which is self-signed unless the user supplies it.
  std::string authority_file;
  // Certificates name the cluster and not a host, because workers' addresses change.
  std::string cluster_name = "tenon";
  bool no_tls = false;
  // Servers ask callers for a certificate too, and callers show theirs.
  bool mutual_tls = false;
};

struct Credentials {
  std::string token;
  bool use_tls = true;
  bool mutual_tls = false;
  std::string cluster_name;
  // In PEM. A client has the first two only for mutual TLS.
  std::string certificate;
  std::string key;
  std::string authority;
  // Where the first two came from.
  std::string certificate_file;
  std::string key_file;
  // What jobs must not be able to read.
  std::vector<std::string> private_paths;
};

enum class Role : uint8_t { kClient, kServer };

// Waits up to `patience` for missing files, which a coordinator may be making just now.
absl::StatusOr<Credentials> LoadCredentials(const CredentialOptions& options, Role role,
                                            absl::Duration patience);

// Makes the token and the certificate in the configuration folder, for the user's eyes only, unless
// they exist or the options name others. Returns the folder.
absl::StatusOr<std::string> MakeMissingCredentials(const CredentialOptions& options);

// Takes the same time wherever they differ.
bool IsSameToken(absl::string_view a, absl::string_view b);

}  // namespace tenon

#endif  // TENON_RPC_CREDENTIALS_H_
