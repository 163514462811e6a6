#include "sql/wire/login.h"

#include "sql/types/formats.h"
#include "sql/wire/role.h"

namespace ikada::sql::wire {
namespace {

constexpr char kAccepted = 'S';
constexpr char kDeclined = 'N';

void answer(Stream& stream, char verdict) {
  stream.output() += verdict;
  stream.flush();
}

// A client may ask for each kind of encryption once, until it has got one.
Opening negotiate_encryption(Stream& stream, Channel& channel, const Tls* tls) {
  bool asked_for_ssl = false;
  bool asked_for_gss = false;
  for (;;) {
    Opening opening = parse_opening(channel.receive_opening());
    const bool ssl = std::holds_alternative<SslRequest>(opening);
    if (!ssl && !std::holds_alternative<GssRequest>(opening)) return opening;
    if (std::exchange(ssl ? asked_for_ssl : asked_for_gss, true) || stream.encrypted())
      return opening;

    // Anyone on the path could have put it there, and it would pass as encrypted.
    if (stream.has_unread()) violation("received unencrypted data after a request for encryption");
    const bool accepted = ssl && tls != nullptr;
    answer(stream, accepted ? kAccepted : kDeclined);
    if (accepted) stream.start_tls(*tls);
  }
}

// Returns the user's name.
std::string read_startup(const Startup& startup, Login& login, Replies& reply) {
  std::string user;
  std::vector<Bytes> extensions;
  for (const auto& [name, value] : startup.parameters) {
    if (name == "user") {
      user = value;
    } else if (name == "database") {
      login.database = value;
    } else if (name == "options") {
      const std::vector<Setting> weaker = parse_options(value);
      login.settings.insert(login.settings.begin(), weaker.begin(), weaker.end());
    } else if (name == "replication") {
      if (value == "database" || is_true(from_text(value, Type::kBool)))
        unsupported("a replication connection");
    } else if (name.starts_with("_pq_.")) {
      extensions.push_back(name);
    } else {
      login.settings.push_back({std::string(name), std::string(value)});
    }
  }
  if (user.empty()) throw Error(state::kBadAuthorization, "the startup message names no user");
  if (login.database.empty()) login.database = user;
  if (startup.minor_version > 0 || !extensions.empty()) reply.negotiate_version(extensions);
  return user;
}

void authenticate(Channel& channel, Scram scram, const std::string& user) {
  channel.reply().offer_sasl(scram.mechanisms());
  channel.flush();
  const auto [mechanism, first] = parse_sasl_initial_response(channel.receive_sasl_response());
  channel.reply().continue_sasl(scram.challenge(mechanism, first));
  channel.flush();
  const std::optional<std::string> signature = scram.verify(channel.receive_sasl_response());
  if (!signature || user != kRole) {
    throw Error(state::kBadPassword, "password authentication failed for user " + in_quotes(user),
                "`ikada sql-url` prints the user and the password.");
  }
  channel.reply().accept_login(*signature);
}

}  // namespace

std::variant<Login, CancelRequest> log_in(Stream& stream, Channel& channel,
                                          const LoginRules& rules) {
  const Opening opening = negotiate_encryption(stream, channel, rules.tls);
  // Drivers send these in the clear, whatever their sessions use.
  if (const auto* cancel = std::get_if<CancelRequest>(&opening)) return *cancel;
  const auto* startup = std::get_if<Startup>(&opening);
  if (startup == nullptr) violation("expected a startup message");
  if (rules.requires_tls && !stream.encrypted()) {
    throw Error(state::kBadAuthorization,
                "TLS is required anywhere but loopback; connect with sslmode=require");
  }
  Login login;
  const std::string user = read_startup(*startup, login, channel.reply());
  const Bytes binding = stream.encrypted() ? rules.tls->channel_binding() : "";
  authenticate(channel, Scram(rules.credentials, binding, link::system_entropy().view()), user);
  return login;
}

}  // namespace ikada::sql::wire
