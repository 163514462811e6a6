#include "protocol/link/crypto.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/assert.h"
#include "protocol/link/cipher.h"

namespace ikada::link {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// With valid arguments, these calls fail only if OpenSSL is broken or memory has run out.
void must(int result) { IKADA_ASSERT(result == 1); }

template <class T>
Owned<T> own(T* object, void (*release)(T*)) {
  IKADA_ASSERT(object != nullptr);
  return {object, release};
}

// Looking an algorithm up takes a lock and costs more than using it, so each is looked up once.
const EVP_MD* sha256_algorithm() {
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return kAlgorithm;
}

const EVP_CIPHER* gcm_algorithm() {
  static const EVP_CIPHER* const kAlgorithm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  return kAlgorithm;
}

Owned<EVP_MAC_CTX> new_hmac() {
  const auto algorithm = own(EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
  auto context = own(EVP_MAC_CTX_new(algorithm.get()), EVP_MAC_CTX_free);
  auto digest = std::to_array("SHA256");
  const std::array parameters{
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  must(EVP_MAC_CTX_set_params(context.get(), parameters.data()));
  return context;
}

std::array<OSSL_PARAM, 2> tag_parameter(char* tag) {
  return {OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, kTagBytes),
          OSSL_PARAM_construct_end()};
}

class OpensslCipher final : public Cipher {
 public:
  explicit OpensslCipher(const Secret& key) {
    must(EVP_EncryptInit_ex2(context_.get(), gcm_algorithm(), raw(key.view()), nullptr, nullptr));
  }

 private:
  void encrypt(Iv iv, Bytes associated, Bytes plain, char* to) override {
    transform(true, iv, associated, plain, to);
    char* tag = to + plain.size();
    int written = 0;
    must(EVP_EncryptFinal_ex(context_.get(), raw(tag), &written));
    must(EVP_CIPHER_CTX_get_params(context_.get(), tag_parameter(tag).data()));
  }

  bool decrypt(Iv iv, Bytes associated, Bytes text, Tag tag, char* to) override {
    transform(false, iv, associated, text, to);
    must(EVP_CIPHER_CTX_set_params(context_.get(), tag_parameter(tag.data()).data()));
    int written = 0;
    return EVP_DecryptFinal_ex(context_.get(), raw(tag.data()), &written) == 1;
  }

  void transform(bool encrypt, Iv iv, Bytes associated, Bytes input, char* to) {
    must(EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, raw(iv.data()), encrypt ? 1 : 0,
                            nullptr));
    int written = 0;
    must(EVP_CipherUpdate(context_.get(), nullptr, &written, raw(associated),
                          static_cast<int>(associated.size())));
    must(EVP_CipherUpdate(context_.get(), raw(to), &written, raw(input),
                          static_cast<int>(input.size())));
  }

  Owned<EVP_CIPHER_CTX> context_ = own(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
};

}  // namespace

Secret::~Secret() { OPENSSL_cleanse(bytes.data(), bytes.size()); }

Secret system_entropy() {
  Secret secret;
  must(RAND_priv_bytes(raw(secret.bytes.data()), kSecretBytes));
  return secret;
}

Secret sha256(std::initializer_list<Bytes> parts) {
  const auto context = own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  must(EVP_DigestInit_ex2(context.get(), sha256_algorithm(), nullptr));
  for (const Bytes part : parts) must(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  Secret hash;
  must(EVP_DigestFinal_ex(context.get(), raw(hash.bytes.data()), nullptr));
  return hash;
}

Secret hmac_sha256(const Secret& key, std::initializer_list<Bytes> parts) {
  thread_local const Owned<EVP_MAC_CTX> kContext = new_hmac();
  must(EVP_MAC_init(kContext.get(), raw(key.view()), kSecretBytes, nullptr));
  for (const Bytes part : parts) must(EVP_MAC_update(kContext.get(), raw(part), part.size()));
  Secret mac;
  must(EVP_MAC_final(kContext.get(), raw(mac.bytes.data()), nullptr, kSecretBytes));
  return mac;
}

bool equal_in_constant_time(Bytes left, Bytes right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::unique_ptr<Cipher> openssl_cipher(const Secret& key) {
  return std::make_unique<OpensslCipher>(key);
}

KeyPair::KeyPair(const Secret& private_key)
    : pair_(own(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, raw(private_key.view()),
                                             kSecretBytes),
                EVP_PKEY_free)) {
  size_t size = kSecretBytes;
  must(EVP_PKEY_get_raw_public_key(pair_.get(), raw(public_key_.bytes.data()), &size));
}

std::optional<Secret> KeyPair::agree(Bytes their_public_key) const {
  const auto theirs = own(EVP_PKEY_new(), EVP_PKEY_free);
  must(EVP_PKEY_copy_parameters(theirs.get(), pair_.get()));
  must(EVP_PKEY_set1_encoded_public_key(theirs.get(), raw(their_public_key),
                                        their_public_key.size()));
  const auto context = own(EVP_PKEY_CTX_new(pair_.get(), nullptr), EVP_PKEY_CTX_free);
  must(EVP_PKEY_derive_init(context.get()));
  must(EVP_PKEY_derive_set_peer_ex(context.get(), theirs.get(), 0));
  Secret shared;
  size_t size = kSecretBytes;
  if (EVP_PKEY_derive(context.get(), raw(shared.bytes.data()), &size) == 1) return shared;
  ERR_clear_error();  // the program that embeds a client may use OpenSSL too
  return std::nullopt;
}

}  // namespace ikada::link
