#include "rpc/certificate.h"

#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

namespace tenon {
namespace {

constexpr int kDaySeconds = 24 * 60 * 60;
constexpr int kValidDays = 3653;

template <typename T, typename Result>
auto Own(T* object, Result (*free)(T*)) {
  return std::unique_ptr<T, Result (*)(T*)>(object, free);
}

bool AddExtension(X509* certificate, int id, const std::string& value) {
  const auto extension =
      Own(X509V3_EXT_conf_nid(nullptr, nullptr, id, value.c_str()), X509_EXTENSION_free);
  return extension != nullptr && X509_add_ext(certificate, extension.get(), -1) == 1;
}

std::string Contents(BIO* memory) {
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(memory, &data));
  return {data, size};
}

auto Reader(const std::string& text) {
  return Own(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
}

}  // namespace

// gRPC's threads outlive main, and one that ends during OpenSSL's exit handler frees its state
// twice.
void StartOpenSsl() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

absl::StatusOr<KeyPair> MakeSelfSignedCertificate(const std::string& name) {
  StartOpenSsl();
  const auto key = Own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto owned = Own(X509_new(), X509_free);
  const auto subject = Own(X509_NAME_new(), X509_NAME_free);
  const auto certificate_text = Own(BIO_new(BIO_s_mem()), BIO_free);
  const auto key_text = Own(BIO_new(BIO_s_mem()), BIO_free);
  X509* const certificate = owned.get();
  const bool made =
      key != nullptr && X509_set_version(certificate, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
      X509_NAME_add_entry_by_txt(subject.get(), "CN", MBSTRING_UTF8,
                                 reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                 0) == 1 &&
      X509_set_subject_name(certificate, subject.get()) == 1 &&
      X509_set_issuer_name(certificate, subject.get()) == 1 &&
      // From yesterday, for machines whose clocks are behind.
      X509_gmtime_adj(X509_getm_notBefore(certificate), -kDaySeconds) != nullptr &&
      X509_time_adj_ex(X509_getm_notAfter(certificate), kValidDays, 0, nullptr) != nullptr &&
      X509_set_pubkey(certificate, key.get()) == 1 &&
      AddExtension(certificate, NID_subject_alt_name, "DNS:" + name) &&
      AddExtension(certificate, NID_ext_key_usage, "serverAuth,clientAuth") &&
      X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_X509(certificate_text.get(), certificate) == 1 &&
      PEM_write_bio_PrivateKey(key_text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
          1;
  if (!made) return absl::FailedPreconditionError("OpenSSL could not make a certificate");
  return KeyPair{Contents(certificate_text.get()), Contents(key_text.get())};
}

absl::Status CheckKeyPair(const KeyPair& pair) {
  StartOpenSsl();
  const auto no_password = [](char*, int, int, void*) { return 0; };
  const auto certificate = Own(
      PEM_read_bio_X509(Reader(pair.certificate).get(), nullptr, no_password, nullptr), X509_free);
  const auto key =
      Own(PEM_read_bio_PrivateKey(Reader(pair.key).get(), nullptr, no_password, nullptr),
          EVP_PKEY_free);
  if (certificate == nullptr)
    return absl::InvalidArgumentError("--tls-cert is not a PEM certificate");
  if (key == nullptr) return absl::InvalidArgumentError("--tls-key is not an unencrypted PEM key");
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return absl::InvalidArgumentError("--tls-key is not the key of --tls-cert");
  }
  return absl::OkStatus();
}

}  // namespace tenon
