#pragma once

// The primitives of the sealed link. Only crypto.cc sees OpenSSL.

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>

#include "base/bytes.h"

struct evp_pkey_st;

namespace ikada::link {

constexpr size_t kSecretBytes = 32;

// A key or a hash. It is wiped when it dies.
struct Secret {
  ~Secret();
  Bytes view() const { return {bytes.data(), bytes.size()}; }

  std::array<char, kSecretBytes> bytes{};
};

// Draws unpredictable bytes. The simulator puts a seeded source in its place.
using Entropy = std::function<Secret()>;
Secret system_entropy();

// Both take the concatenation of `parts`.
Secret sha256(std::initializer_list<Bytes> parts);
Secret hmac_sha256(const Secret& key, std::initializer_list<Bytes> parts);

bool equal_in_constant_time(Bytes left, Bytes right);

// Bytes as C libraries take them.
inline const unsigned char* raw(Bytes bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
inline unsigned char* raw(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

// An X25519 key pair.
class KeyPair {
 public:
  explicit KeyPair(const Secret& private_key);

  Bytes public_key() const { return public_key_.view(); }

  // Nothing if `their_public_key` is a point of small order.
  std::optional<Secret> agree(Bytes their_public_key) const;

 private:
  std::unique_ptr<evp_pkey_st, void (*)(evp_pkey_st*)> pair_;
  Secret public_key_;
};

}  // namespace ikada::link
