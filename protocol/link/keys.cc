#include "protocol/link/keys.h"

#include <algorithm>
#include <boost/algorithm/hex.hpp>

namespace ikada::link {
namespace {

KeyId id_of(Authority role, const Secret& secret) {
  return load<KeyId>(hmac_sha256(secret, {"ikada key id", bytes_of(role)}).bytes.data());
}

const Key* find_by(const Keyring& keys, auto wanted, auto property) {
  const auto found = std::ranges::find(keys, wanted, property);
  return found != keys.end() ? &*found : nullptr;
}

}  // namespace

std::string_view name_of(Authority role) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"none", "read-only", "read-write", "admin", "peer"});
  return kNames.at(static_cast<size_t>(role));
}

Expected<Authority> parse_role(std::string_view name) {
  const auto* role = std::ranges::find(kRoles, name, name_of);
  if (role == kRoles.end()) return fail("a role is peer, admin, read-write or read-only");
  return *role;
}

Key::Key(Authority role, const Secret& secret)
    : role_(role),
      secret_(secret),
      stamp_key_(hmac_sha256(secret, {"ikada stamp"})),
      id_(id_of(role, secret)) {}

Expected<Key> Key::parse(std::string_view text) {
  const size_t colon = text.find(':');
  const Expected<Authority> role = parse_role(text.substr(0, colon));
  const std::string_view digits = text.substr(colon + 1);
  if (!role || digits.size() != 2 * kSecretBytes ||
      digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    return fail("a key is a role, a colon and 64 hexadecimal digits, as `ikada init` writes it");
  }
  Secret secret;
  boost::algorithm::unhex(digits, secret.bytes.begin());
  return Key(*role, secret);
}

std::string Key::text() const {
  std::string text = std::string(name_of(role_)) + ':';
  boost::algorithm::hex_lower(secret_.bytes, std::back_inserter(text));
  return text;
}

const Key* find_key(const Keyring& keys, KeyId id) { return find_by(keys, id, &Key::id); }

const Key* key_in_use(const Keyring& keys, Authority role) {
  return find_by(keys, role, &Key::role);
}

Keyring new_keyring(const Entropy& entropy) {
  Keyring keys;
  for (const Authority role : kRoles) keys.emplace_back(role, entropy());
  return keys;
}

}  // namespace ikada::link
