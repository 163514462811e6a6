#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "base/io/port.h"
#include "protocol/link/crypto.h"

namespace ikada::link {

// Names a key in public.
using KeyId = Id<struct KeyTag, uint64_t>;

inline constexpr std::array kRoles{Authority::kPeer, Authority::kAdmin, Authority::kReadWrite,
                                   Authority::kReadOnly};

// A node tells a stranger nothing, not even what is wrong, so a client can only list the causes.
constexpr std::string_view kNoAnswer =
    "no node answered; either the nodes are not running, or a firewall drops UDP, or the settings "
    "have a wrong or withdrawn key, another cluster's id, or addresses that are not the nodes' own";

std::string_view name_of(Authority role);
[[nodiscard]] Expected<Authority> parse_role(std::string_view name);

// A pre-shared key, and the authority that it gives whoever holds it.
class Key {
 public:
  Key(Authority role, const Secret& secret);

  // The text is the role's name, a colon and 64 hexadecimal digits. No error repeats it.
  [[nodiscard]] static Expected<Key> parse(std::string_view text);
  std::string text() const;

  Authority role() const { return role_; }
  KeyId id() const { return id_; }
  const Secret& secret() const { return secret_; }
  const Secret& stamp_key() const { return stamp_key_; }

  bool operator==(const Key& other) const { return id_ == other.id_; }

 private:
  Authority role_;
  Secret secret_;
  Secret stamp_key_;
  KeyId id_;
};

// The keys that are valid. Of a role's keys the first is the one in use.
using Keyring = std::vector<Key>;

const Key* find_key(const Keyring& keys, KeyId id);
const Key* key_in_use(const Keyring& keys, Authority role);

// One new key for each role.
Keyring new_keyring(const Entropy& entropy);

}  // namespace ikada::link
