#pragma once

#include "sql/wire/channel.h"
#include "sql/wire/scram.h"

namespace ikada::sql::wire {

// What a client that has proved the password asks for.
struct Login {
  std::string database;
  std::vector<Setting> settings;
};

struct LoginRules {
  const Tls* tls = nullptr;  // offered, if there is one
  bool requires_tls = true;
  Credentials credentials;
};

// Takes a new connection through TLS, the startup message and SCRAM, unless it has only come to
// cancel a statement. Throws an Error that is fit for the client, or Stream::Hangup.
std::variant<Login, CancelRequest> log_in(Stream& stream, Channel& channel,
                                          const LoginRules& rules);

}  // namespace ikada::sql::wire
