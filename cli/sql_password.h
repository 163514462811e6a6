#pragma once

// The password of SQL's one role. It follows from the admin key, which can read and write every
// table anyway. So it is in no file of its own, every node has it, and `ikada key` rotates it.

#include <fmt/format.h>

#include "protocol/link/keys.h"

namespace ikada::cli {

// 128 bits in hexadecimal, which say nothing of the key.
inline std::string sql_password(const link::Key& admin_key) {
  const link::Secret hash = link::hmac_sha256(admin_key.secret(), {"ikada sql password"});
  const std::span digits(link::raw(hash.view()), link::kSecretBytes / 2);
  return fmt::format("{:02x}", fmt::join(digits, ""));
}

}  // namespace ikada::cli
