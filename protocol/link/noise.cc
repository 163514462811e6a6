#include "protocol/link/noise.h"

namespace ikada::link {
namespace {

constexpr Bytes kProtocolName = "Noise_NNpsk0_25519_AESGCM_SHA256";
static_assert(kProtocolName.size() == kSecretBytes, "so it is its own hash");

// Section 4.3.
template <size_t kOutputs>
std::array<Secret, kOutputs> hkdf(const Secret& chaining_key, Bytes material) {
  const Secret key = hmac_sha256(chaining_key, {material});
  std::array<Secret, kOutputs> outputs;
  Bytes previous;
  for (uint8_t number = 1; Secret & output : outputs) {
    output = hmac_sha256(key, {previous, bytes_of(number)});
    previous = output.view();
    ++number;
  }
  return outputs;
}

}  // namespace

Transcript::Transcript(Bytes prologue, const Secret& preshared_key) {
  copy_bytes(hash_.bytes.data(), kProtocolName);
  const auto [chaining_key, hashed, key] = hkdf<3>(hash_, preshared_key.view());
  chaining_key_ = chaining_key;
  key_ = key;
  mix_hash(prologue);
  mix_hash(hashed.view());
}

// With a pre-shared key, an ephemeral key is mixed into both (section 9.2).
void Transcript::mix_ephemeral(Bytes public_key) {
  mix_hash(public_key);
  mix_key(public_key);
}

void Transcript::mix_key(Bytes material) {
  const auto [chaining_key, key] = hkdf<2>(chaining_key_, material);
  chaining_key_ = chaining_key;
  key_ = key;
}

std::string Transcript::encrypt(Bytes payload) {
  std::string sealed(payload.size() + kTagBytes, 0);
  openssl_cipher(key_)->seal(0, hash_.view(), payload, sealed.data());
  mix_hash(sealed);
  return sealed;
}

std::optional<std::string> Transcript::decrypt(Bytes sealed) {
  std::string payload(sealed.size() - kTagBytes, 0);
  if (!openssl_cipher(key_)->open(0, hash_.view(), sealed, payload.data())) return std::nullopt;
  mix_hash(sealed);
  return payload;
}

TrafficKeys Transcript::split(bool initiator) const {
  const auto [forth, back] = hkdf<2>(chaining_key_, {});
  return initiator ? TrafficKeys{forth, back, hash_} : TrafficKeys{back, forth, hash_};
}

Initiator::Initiator(Bytes prologue, const Secret& preshared_key, const Secret& ephemeral,
                     Bytes payload)
    : transcript_(prologue, preshared_key),
      ephemeral_(ephemeral),
      first_message_(ephemeral_.public_key()) {
  transcript_.mix_ephemeral(ephemeral_.public_key());
  first_message_ += transcript_.encrypt(payload);
}

std::optional<Agreement> Initiator::finish(Bytes second_message) const {
  if (second_message.size() < kNoiseBytes) return std::nullopt;
  const Bytes theirs = second_message.substr(0, kSecretBytes);
  const std::optional<Secret> shared = ephemeral_.agree(theirs);
  if (!shared) return std::nullopt;

  Transcript transcript = transcript_;
  transcript.mix_ephemeral(theirs);
  transcript.mix_key(shared->view());
  std::optional<std::string> payload = transcript.decrypt(second_message.substr(kSecretBytes));
  if (!payload) return std::nullopt;
  return Agreement{transcript.split(true), *std::move(payload)};
}

std::optional<Response> respond(Bytes prologue, const Secret& preshared_key,
                                const Secret& ephemeral, Bytes first_message, Bytes payload) {
  if (first_message.size() < kNoiseBytes) return std::nullopt;
  const Bytes theirs = first_message.substr(0, kSecretBytes);
  Transcript transcript(prologue, preshared_key);
  transcript.mix_ephemeral(theirs);
  std::optional<std::string> their_payload = transcript.decrypt(first_message.substr(kSecretBytes));
  if (!their_payload) return std::nullopt;

  const KeyPair ours(ephemeral);
  const std::optional<Secret> shared = ours.agree(theirs);
  if (!shared) return std::nullopt;
  transcript.mix_ephemeral(ours.public_key());
  transcript.mix_key(shared->view());
  std::string second_message = std::string(ours.public_key()) + transcript.encrypt(payload);
  return Response{{transcript.split(false), *std::move(their_payload)}, std::move(second_message)};
}

}  // namespace ikada::link
