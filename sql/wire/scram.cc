#include "sql/wire/scram.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>

#include "base/assert.h"
#include "sql/wire/requests.h"

namespace ikada::sql::wire {
namespace {

using link::hmac_sha256;
using link::Secret;

// The least that RFC 7677 allows. The passwords are random, so more would gain nothing.
constexpr int kIterations = 4096;

constexpr Bytes kPlain = "SCRAM-SHA-256";
constexpr Bytes kBound = "SCRAM-SHA-256-PLUS";

// The ways in which a client's first message can begin.
constexpr Bytes kBinds = "p=tls-server-end-point,,";
constexpr Bytes kCannotBind = "n,,";
constexpr Bytes kSawNoOffer = "y,,";

std::string base64(Bytes bytes) { return absl::Base64Escape({bytes.data(), bytes.size()}); }

// Takes "name=value" and any comma off the front of `text`.
std::optional<Bytes> take_attribute(Bytes& text, char name) {
  if (!text.starts_with(std::string{name, '='})) return std::nullopt;
  const size_t end = std::min(text.find(','), text.size());
  const Bytes value = text.substr(2, end - 2);
  text.remove_prefix(std::min(end + 1, text.size()));
  return value;
}

Secret salted(Bytes password, Bytes salt) {
  Secret result;
  const int done =
      PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), link::raw(salt),
                        static_cast<int>(salt.size()), kIterations, EVP_sha256(),
                        link::kSecretBytes, link::raw(result.bytes.data()));
  IKADA_ASSERT(done == 1);
  return result;
}

[[noreturn]] void malformed() { violation("malformed SCRAM message"); }

}  // namespace

Credentials::Credentials(Bytes salt, const std::vector<std::string>& passwords) : salt_(salt) {
  for (const std::string& password : passwords) {
    const Secret key = salted(password, salt);
    verifiers_.push_back({link::sha256({hmac_sha256(key, {"Client Key"}).view()}),
                          hmac_sha256(key, {"Server Key"})});
  }
}

Scram::Scram(Credentials credentials, Bytes channel, Bytes nonce)
    : credentials_(std::move(credentials)), channel_(channel), nonce_(base64(nonce)) {}

std::vector<Bytes> Scram::mechanisms() const {
  if (channel_.empty()) return {kPlain};
  return {kBound, kPlain};
}

std::string Scram::challenge(Bytes mechanism, Bytes message) {
  if (!std::ranges::contains(mechanisms(), mechanism)) {
    violation("client selected an invalid SASL authentication mechanism");
  }
  const bool bound = mechanism == kBound;
  // A client that saw no offer when one was made is talking through someone else.
  const bool rightly_unoffered = channel_.empty() && message.starts_with(kSawNoOffer);
  const Bytes header = bound ? kBinds : rightly_unoffered ? kSawNoOffer : kCannotBind;
  if (!message.starts_with(header)) violation("SCRAM channel binding negotiation error");
  binding_ = base64(std::string(header) + (bound ? channel_ : ""));

  const Bytes bare = message.substr(header.size());
  Bytes rest = bare;
  if (!take_attribute(rest, 'n')) malformed();  // the startup message's name is what counts
  const Bytes their_nonce = take_attribute(rest, 'r').value_or("");
  const auto printable = [](char c) { return c > ' ' && c <= '~'; };
  if (their_nonce.empty() || !std::ranges::all_of(their_nonce, printable)) malformed();

  nonce_.insert(0, their_nonce);
  std::string reply =
      fmt::format("r={},s={},i={}", nonce_, base64(credentials_.salt_), kIterations);
  transcript_ = fmt::format("{},{},", bare, reply);
  return reply;
}

std::optional<std::string> Scram::verify(Bytes message) const {
  constexpr Bytes kProofMark = ",p=";
  const size_t mark = message.rfind(kProofMark);
  if (mark == Bytes::npos) malformed();
  std::string proof;
  if (!absl::Base64Unescape(std::string(message.substr(mark + kProofMark.size())), &proof) ||
      proof.size() != link::kSecretBytes) {
    malformed();
  }
  const Bytes signed_part = message.substr(0, mark);
  Bytes rest = signed_part;
  if (take_attribute(rest, 'c') != binding_) violation("SCRAM channel binding check failed");
  if (take_attribute(rest, 'r') != nonce_) violation("SCRAM nonce does not match");

  for (const auto& [stored_key, server_key] : credentials_.verifiers_) {
    Secret client_key = hmac_sha256(stored_key, {transcript_, signed_part});
    std::ranges::transform(client_key.bytes, proof, client_key.bytes.begin(), std::bit_xor<char>());
    if (link::equal_in_constant_time(link::sha256({client_key.view()}).view(), stored_key.view())) {
      return "v=" + base64(hmac_sha256(server_key, {transcript_, signed_part}).view());
    }
  }
  return std::nullopt;
}

}  // namespace ikada::sql::wire
