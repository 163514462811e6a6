// Intel's multi-buffer crypto library uses the wide AES instructions, which OpenSSL 3.0 does not,
// and has no parameter lookups on its path. It exists only for x86.

#include "protocol/link/cipher.h"

#ifdef __x86_64__

#include <intel-ipsec-mb.h>

#include <cstring>

#include "base/assert.h"

namespace ikada::link {
namespace {

// Its table of the functions that suit this processor.
const IMB_MGR& library() {
  static const IMB_MGR* const kManager = [] {
    IMB_MGR* manager = alloc_mb_mgr(0);
    IKADA_ASSERT(manager != nullptr);
    init_mb_mgr_auto(manager, nullptr);
    IKADA_ASSERT(imb_get_errno(manager) == 0);
    return manager;
  }();
  return *kManager;
}

constexpr size_t kScheduleAlignment = 64;

size_t padding_before(const char* room) {
  return -reinterpret_cast<uintptr_t>(room) % kScheduleAlignment;
}

class MultiBufferCipher final : public Cipher {
 public:
  explicit MultiBufferCipher(const Secret& key) {
    library_.gcm256_pre(key.bytes.data(), &schedule_);
  }
  MultiBufferCipher(const MultiBufferCipher&) = delete;
  ~MultiBufferCipher() override { explicit_bzero(&schedule_, sizeof schedule_); }

 private:
  void encrypt(Iv iv, Bytes associated, Bytes plain, char* to) override {
    run(library_.gcm256_enc, iv, associated, plain, to, to + plain.size());
  }

  bool decrypt(Iv iv, Bytes associated, Bytes text, Tag tag, char* to) override {
    // Were the library to refuse its arguments and write nothing, this would not match.
    Tag computed = tag;
    computed[0] = static_cast<char>(~computed[0]);
    run(library_.gcm256_dec, iv, associated, text, to, computed.data());
    return equal_in_constant_time(bytes_of(computed), bytes_of(tag));
  }

  void run(aes_gcm_enc_dec_t function, Iv iv, Bytes associated, Bytes input, char* to, char* tag) {
    gcm_context_data scratch;
    function(&schedule_, &scratch, raw(to), raw(input), input.size(), raw(iv.data()),
             raw(associated), associated.size(), raw(tag), kTagBytes);
  }

  const IMB_MGR& library_ = library();
  // Aligned by hand. glibc seldom finds a freed block fit for the next aligned one, so as clients
  // came and went, the heap would grow by a cipher for each.
  std::array<char, sizeof(gcm_key_data) + kScheduleAlignment> room_;
  gcm_key_data& schedule_ = *new (room_.data() + padding_before(room_.data())) gcm_key_data{};
};

}  // namespace

std::unique_ptr<Cipher> fast_cipher(const Secret& key) {
  // Debian builds the library without its emulation, and some virtual processors lack these.
  if (!__builtin_cpu_supports("aes") || !__builtin_cpu_supports("pclmul") ||
      !__builtin_cpu_supports("sse4.2"))
    return openssl_cipher(key);
  return std::make_unique<MultiBufferCipher>(key);
}

}  // namespace ikada::link

#else

std::unique_ptr<ikada::link::Cipher> ikada::link::fast_cipher(const Secret& key) {
  return openssl_cipher(key);
}

#endif
