#pragma once

// The server's side of SCRAM-SHA-256 (RFC 5802 and 7677), with channel binding (RFC 5929).

#include <string>
#include <vector>

#include "protocol/link/crypto.h"

namespace ikada::sql::wire {

// What it takes to check any one of some passwords. They are ASCII, so none needs normalizing.
class Credentials {
 public:
  Credentials(Bytes salt, const std::vector<std::string>& passwords);

 private:
  friend class Scram;

  struct Verifier {
    link::Secret stored_key;
    link::Secret server_key;
  };

  std::string salt_;
  std::vector<Verifier> verifiers_;
};

// One exchange. It throws an Error if the client breaks the protocol.
class Scram {
 public:
  // `channel` is the hash of the server's certificate, or empty without TLS. `nonce` is random.
  Scram(Credentials credentials, Bytes channel, Bytes nonce);

  std::vector<Bytes> mechanisms() const;

  // From the client's first message to the server's.
  std::string challenge(Bytes mechanism, Bytes message);

  // From the client's final message to the server's, or to nothing if the password is wrong.
  std::optional<std::string> verify(Bytes message) const;

 private:
  Credentials credentials_;
  std::string channel_;
  std::string nonce_;
  std::string binding_;     // what the final message must say of the channel
  std::string transcript_;  // both first messages
};

}  // namespace ikada::sql::wire
