#pragma once

// Noise_NNpsk0_25519_AESGCM_SHA256, from revision 34 of the Noise specification:
//
//   -> psk, e
//   <- e, ee

#include <string>

#include "protocol/link/cipher.h"

namespace ikada::link {

// What a handshake message adds to its payload: a public key and a tag.
constexpr size_t kNoiseBytes = kSecretBytes + kTagBytes;

// What a finished handshake leaves one side with.
struct TrafficKeys {
  Secret sending;
  Secret receiving;
  Secret handshake_hash;
};

// The specification's SymmetricState (section 5.2). In this pattern each key seals one payload.
class Transcript {
 public:
  Transcript(Bytes prologue, const Secret& preshared_key);

  void mix_ephemeral(Bytes public_key);
  void mix_key(Bytes material);
  std::string encrypt(Bytes payload);
  std::optional<std::string> decrypt(Bytes sealed);
  TrafficKeys split(bool initiator) const;

 private:
  void mix_hash(Bytes data) { hash_ = sha256({hash_.view(), data}); }

  Secret chaining_key_;
  Secret hash_;
  Secret key_;
};

// One side's view of a finished handshake.
struct Agreement {
  TrafficKeys keys;
  std::string their_payload;
};

class Initiator {
 public:
  Initiator(Bytes prologue, const Secret& preshared_key, const Secret& ephemeral,
            Bytes payload = {});

  const std::string& first_message() const { return first_message_; }

  // A message that does not verify changes nothing, so the true one may still follow.
  std::optional<Agreement> finish(Bytes second_message) const;

 private:
  Transcript transcript_;
  KeyPair ephemeral_;
  std::string first_message_;
};

struct Response {
  Agreement agreement;
  std::string second_message;
};

// The responder's whole part. Nothing if `first_message` does not verify.
std::optional<Response> respond(Bytes prologue, const Secret& preshared_key,
                                const Secret& ephemeral, Bytes first_message, Bytes payload = {});

}  // namespace ikada::link
