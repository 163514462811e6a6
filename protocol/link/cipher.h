#pragma once

#include <memory>

#include "protocol/link/crypto.h"

namespace ikada::link {

constexpr size_t kTagBytes = 16;

// AES-256-GCM under one key, whose schedule is computed once.
class Cipher {
 public:
  virtual ~Cipher() = default;

  // Writes `plain` encrypted, then the tag. Returns the end. A nonce must never be used twice.
  char* seal(uint64_t nonce, Bytes associated, Bytes plain, char* to) {
    encrypt(iv_of(nonce), associated, plain, to);
    return to + plain.size() + kTagBytes;
  }

  // Writes kTagBytes fewer bytes than `sealed` has. They mean nothing unless it returns true.
  [[nodiscard]] bool open(uint64_t nonce, Bytes associated, Bytes sealed, char* to) {
    return sealed.size() >= kTagBytes &&
           decrypt(iv_of(nonce), associated, sealed.substr(0, sealed.size() - kTagBytes),
                   load<Tag>(sealed.end() - kTagBytes), to);
  }

 protected:
  using Iv = std::array<char, 12>;
  using Tag = std::array<char, kTagBytes>;

 private:
  // Four zeros, then the nonce big-endian (Noise, section 12.4).
  static Iv iv_of(uint64_t nonce) {
    Iv iv{};
    store(&iv[4], std::byteswap(nonce));
    return iv;
  }

  virtual void encrypt(Iv iv, Bytes associated, Bytes plain, char* to) = 0;
  virtual bool decrypt(Iv iv, Bytes associated, Bytes text, Tag tag, char* to) = 0;
};

using CipherMaker = std::unique_ptr<Cipher> (*)(const Secret& key);

// Needs only libcrypto, so it is the client library's.
std::unique_ptr<Cipher> openssl_cipher(const Secret& key);

// The same bytes in under a third of the time, for the programs that link ikada_fast_cipher.
std::unique_ptr<Cipher> fast_cipher(const Secret& key);

}  // namespace ikada::link
