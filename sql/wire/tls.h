#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/bytes.h"
#include "base/error.h"

struct ssl_ctx_st;
struct ssl_st;

namespace ikada::sql::wire {

using TlsSession = std::unique_ptr<ssl_st, void (*)(ssl_st*)>;

// The server's certificate and key, and its rules: TLS 1.2 or later, with no resumption.
class Tls {
 public:
  // Both are PEM files, and the key has no passphrase.
  [[nodiscard]] static Expected<Tls> load(const std::filesystem::path& chain,
                                          const std::filesystem::path& private_key);

  // With a new key. A client can trust it only through channel binding.
  static Tls self_signed();

  // The server's end, before its handshake.
  TlsSession session_on(int socket) const;

  // The certificate's tls-server-end-point hash. Empty if its kind of signature has none.
  Bytes channel_binding() const { return channel_binding_; }

 private:
  Tls();
  void hash_certificate();

  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
  std::string channel_binding_;
};

}  // namespace ikada::sql::wire
