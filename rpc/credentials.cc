#include "rpc/credentials.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/machine.h"
#include "core/base/random_id.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/descriptor.h"
#include "core/storage/file_steps.h"
#include "core/storage/paths.h"
#include "rpc/certificate.h"

namespace tenon {
namespace {

constexpr size_t kTokenBytes = 32;

// The options with every path filled in.
CredentialOptions WithDefaults(CredentialOptions options) {
  const auto fill = [](std::string& path, const std::string& usual) {
    if (path.empty()) path = usual;
  };
  fill(options.config_folder, UserFolder("XDG_CONFIG_HOME", ".config"));
  if (options.token.empty()) fill(options.token_file, JoinPath(options.config_folder, "token"));
  fill(options.certificate_file, JoinPath(options.config_folder, "cert.pem"));
  fill(options.key_file, JoinPath(options.config_folder, "key.pem"));
  fill(options.authority_file, options.certificate_file);
  return options;
}

absl::StatusOr<std::string> ReadSoon(const std::string& path, absl::Time deadline,
                                     absl::string_view remedy) {
  while (!Examine(path) && absl::Now() < deadline) absl::SleepFor(absl::Milliseconds(20));
  absl::StatusOr<std::string> contents = ReadSmallFile(path);
  if (contents.ok()) return contents;
  return absl::FailedPreconditionError(absl::StrCat(
      contents.status().message(),
      "\n  A coordinator makes it on its first start. On another machine, copy it from there, or ",
      remedy, "."));
}

std::array<unsigned char, SHA256_DIGEST_LENGTH> Digest(absl::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest = {};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return digest;
}

}  // namespace

absl::StatusOr<Credentials> LoadCredentials(const CredentialOptions& options, Role role,
                                            absl::Duration patience) {
  const CredentialOptions paths = WithDefaults(options);
  const absl::Time deadline = absl::Now() + patience;
  Credentials credentials = {.token = paths.token,
                             .use_tls = !paths.no_tls,
                             .mutual_tls = paths.mutual_tls,
                             .cluster_name = paths.cluster_name,
                             .certificate_file = paths.certificate_file,
                             .key_file = paths.key_file};
  for (const std::string& path : {paths.config_folder, paths.token_file, paths.key_file}) {
    if (!path.empty()) credentials.private_paths.push_back(std::filesystem::absolute(path));
  }

  if (!paths.token_file.empty()) {
    TENON_ASSIGN_OR_RETURN(credentials.token, ReadSoon(paths.token_file, deadline,
                                                       "set TENON_TOKEN or pass --token-file"));
  }
  absl::StripAsciiWhitespace(&credentials.token);
  if (credentials.token.empty() || !std::ranges::all_of(credentials.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token must be one word of printable ASCII");
  }
  if (paths.no_tls) {
    if (!paths.mutual_tls) return credentials;
    return absl::InvalidArgumentError("--no-tls and --mutual-tls exclude each other");
  }

  TENON_ASSIGN_OR_RETURN(credentials.authority,
                         ReadSoon(paths.authority_file, deadline, "pass --tls-ca"));
  if (role == Role::kServer || paths.mutual_tls) {
    TENON_ASSIGN_OR_RETURN(credentials.certificate,
                           ReadSoon(paths.certificate_file, deadline, "pass --tls-cert"));
    TENON_ASSIGN_OR_RETURN(credentials.key, ReadSoon(paths.key_file, deadline, "pass --tls-key"));
    TENON_RETURN_IF_ERROR(CheckKeyPair({credentials.certificate, credentials.key}));
  }
  return credentials;
}

absl::StatusOr<std::string> MakeMissingCredentials(const CredentialOptions& options) {
  const CredentialOptions paths = WithDefaults(options);
  const auto lacks_token = [&] {
    return options.token.empty() && options.token_file.empty() && !Examine(paths.token_file);
  };
  const auto lacks_certificate = [&] {
    return !options.no_tls && options.certificate_file.empty() && options.key_file.empty() &&
           !Examine(paths.certificate_file);
  };
  if (!lacks_token() && !lacks_certificate()) return paths.config_folder;

  TENON_RETURN_IF_ERROR(MakePrivateFolder(paths.config_folder));
  // Two coordinators that start together must not each supply half of a key pair.
  TENON_ASSIGN_OR_RETURN(const Descriptor folder, Descriptor::Open(paths.config_folder, O_RDONLY));
  flock(folder.number(), LOCK_EX);
  if (lacks_token()) {
    TENON_RETURN_IF_ERROR(WriteSmallFile(paths.token_file, RandomHex(kTokenBytes) + "\n", 0600));
  }
  if (lacks_certificate()) {
    TENON_ASSIGN_OR_RETURN(const KeyPair pair, MakeSelfSignedCertificate(paths.cluster_name));
    TENON_RETURN_IF_ERROR(WriteSmallFile(paths.key_file, pair.key, 0600));
    TENON_RETURN_IF_ERROR(WriteSmallFile(paths.certificate_file, pair.certificate, 0644));
  }
  return paths.config_folder;
}

bool IsSameToken(absl::string_view a, absl::string_view b) {
  // Digests, so that not even the length shows.
  return CRYPTO_memcmp(Digest(a).data(), Digest(b).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace tenon
