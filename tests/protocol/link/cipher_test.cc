#include "protocol/link/cipher.h"

#include <gtest/gtest.h>
#include <malloc.h>
#include <list>

#include "base/limits.h"
#include "tests/support/sanitized.h"
#include "tests/support/seeds.h"

namespace ikada::link {
namespace {

TEST(Ciphers, SealAlikeAndRefuseAnyFlippedBit) {
  Random random(1);
  for (size_t size = 0; size <= kMaxMtu; size += 1 + size / 200) {
    Secret key;
    copy_bytes(key.bytes.data(), random_bytes(random, kSecretBytes));
    const uint64_t nonce = random.next();
    const std::string header = random_bytes(random, 16);
    const std::string plain = random_bytes(random, size);
    std::string expected(size + kTagBytes, '\0');
    openssl_cipher(key)->seal(nonce, header, plain, expected.data());

    for (const CipherMaker make : {openssl_cipher, fast_cipher}) {
      const std::unique_ptr<Cipher> cipher = make(key);
      std::string sealed(expected.size(), '\0');
      std::string opened(size, '\0');
      cipher->seal(nonce, header, plain, sealed.data());
      ASSERT_EQ(sealed, expected) << size << " bytes";
      ASSERT_TRUE(cipher->open(nonce, header, sealed, opened.data()));
      EXPECT_EQ(opened, plain);
      EXPECT_FALSE(cipher->open(nonce + 1, header, sealed, opened.data()));
      EXPECT_FALSE(cipher->open(nonce, header.substr(1), sealed, opened.data()));
      char& victim = sealed[random.below(sealed.size())];
      victim = static_cast<char>(victim ^ (1 << random.below(8)));
      EXPECT_FALSE(cipher->open(nonce, header, sealed, opened.data()));
    }
  }
}

// As a node's links come and go while their clients' sessions stay.
TEST(Ciphers, LeaveNoHolesInTheHeap) {
  if (tests::kSanitized) GTEST_SKIP() << "a sanitizer has its own heap";
  constexpr size_t kClients = 20'000;
  std::vector<std::unique_ptr<Cipher>> links(500);
  std::list<std::string> sessions;
  const size_t before = mallinfo2().arena;
  for (size_t client = 0; client < kClients; ++client) {
    links[client % links.size()] = fast_cipher({});
    sessions.emplace_back();
  }
  EXPECT_LT(mallinfo2().arena - before, kClients * 300);
}

}  // namespace
}  // namespace ikada::link
