#include "sql/wire/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include "base/assert.h"
#include "protocol/link/crypto.h"

namespace ikada::sql::wire {
namespace {

// RFC 5280's date for a certificate that has no end. This one lasts as long as the process.
constexpr const char* kNoExpiry = "99991231235959Z";

// With valid arguments, these calls fail only if OpenSSL is broken or memory has run out.
void must(long result) { IKADA_ASSERT(result > 0); }

// Empties OpenSSL's queue of errors, of which the first is the cause of the others.
std::unexpected<ikada::Error> unusable(const std::string& what, const std::filesystem::path& file) {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(code);
  const std::string why = ERR_SYSTEM_ERROR(code) ? errno_text(ERR_GET_REASON(code))
                          : reason != nullptr    ? reason
                                                 : "it is not valid";
  return fail("cannot use " + file.string() + " as " + what + ": " + why);
}

}  // namespace

Tls::Tls() : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  IKADA_ASSERT(context != nullptr);
  must(SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION));
  must(SSL_CTX_set_num_tickets(context, 0));
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context,
                      SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
  // Messages have lengths, so nothing can be cut off unseen; and a last one can still be sent.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_read_ahead(context, 1);
  // By default OpenSSL would ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
}

Expected<Tls> Tls::load(const std::filesystem::path& chain,
                        const std::filesystem::path& private_key) {
  Tls tls;
  SSL_CTX* context = tls.context_.get();
  if (SSL_CTX_use_certificate_chain_file(context, chain.c_str()) != 1) {
    return unusable("a PEM certificate", chain);
  }
  if (SSL_CTX_use_PrivateKey_file(context, private_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return unusable("the certificate's PEM key, without a passphrase", private_key);
  }
  tls.hash_certificate();
  return tls;
}

Tls Tls::self_signed() {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> owner(X509_new(), X509_free);
  IKADA_ASSERT(key != nullptr && owner != nullptr);
  X509* certificate = owner.get();
  X509_NAME* name = X509_get_subject_name(certificate);
  must(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, link::raw(Bytes("ikada")), -1, -1, 0));
  must(X509_set_issuer_name(certificate, name));
  must(ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1));
  IKADA_ASSERT(X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != nullptr);
  must(ASN1_TIME_set_string(X509_getm_notAfter(certificate), kNoExpiry));
  must(X509_set_pubkey(certificate, key.get()));
  must(X509_sign(certificate, key.get(), EVP_sha256()));

  Tls tls;
  must(SSL_CTX_use_certificate(tls.context_.get(), certificate));
  must(SSL_CTX_use_PrivateKey(tls.context_.get(), key.get()));
  tls.hash_certificate();
  return tls;
}

// RFC 5929, section 4.1: with the hash of its own signature, but none weaker than SHA-256.
void Tls::hash_certificate() {
  X509* certificate = SSL_CTX_get0_certificate(context_.get());
  int algorithm = NID_undef;
  X509_get_signature_info(certificate, &algorithm, nullptr, nullptr, nullptr);
  if (algorithm == NID_md5 || algorithm == NID_sha1) algorithm = NID_sha256;
  const EVP_MD* digest = EVP_get_digestbynid(algorithm);
  if (digest == nullptr) return;
  channel_binding_.resize(EVP_MD_get_size(digest));
  must(X509_digest(certificate, digest, link::raw(channel_binding_.data()), nullptr));
}

TlsSession Tls::session_on(int socket) const {
  TlsSession session(SSL_new(context_.get()), SSL_free);
  IKADA_ASSERT(session != nullptr);
  must(SSL_set_fd(session.get(), socket));
  SSL_set_accept_state(session.get());
  return session;
}

}  // namespace ikada::sql::wire
