#include "client/socket.h"

#include "base/limits.h"

namespace ikada::client {
namespace {

template <class T>
T value_or_throw(Expected<T> result) {
  if (!result) throw SettingsError(result.error().message);
  return *std::move(result);
}

}  // namespace

Socket::Socket(const ClientSettings& settings) {
  if (settings.nodes.empty()) throw SettingsError("the settings name no node");
  if (settings.mtu < kMinMtu || settings.mtu > kMaxMtu) {
    throw SettingsError("the MTU must be from " + std::to_string(kMinMtu) + " to " +
                        std::to_string(kMaxMtu));
  }
  if (settings.timeout <= Duration::zero() || settings.timeout > 24h) {
    throw SettingsError("the timeout must be above zero and at most a day");
  }
  for (const std::string& node : settings.nodes)
    nodes.push_back(value_or_throw(parse_address(node)));
  port = value_or_throw(UdpPort::open({}, settings.mtu));
}

void Socket::wait(Instant until) const {
  pollfd readable{port->descriptor(), POLLIN, 0};
  const Instant now = clock.now();
  if (until > now) sleep_on({&readable, 1}, until - now);
}

}  // namespace ikada::client
