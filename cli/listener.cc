#include "cli/listener.h"

#include <netinet/in.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>

namespace ikada::cli {
namespace {

// Port 0 takes any that is free.
Expected<Listener> open_listener(Address address) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in local{AF_INET, htons(address.port), {htonl(address.ip)}};
  auto* generic = reinterpret_cast<sockaddr*>(&local);
  socklen_t size = sizeof local;
  const int yes = 1;
  if (!socket.valid() ||
      setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(socket.get(), generic, size) != 0 || listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), generic, &size) != 0) {
    return fail(errno_text(errno));
  }
  return Listener{std::move(socket), {address.ip, ntohs(local.sin_port)}};
}

}  // namespace

Expected<std::optional<Listener>> listen_at(std::optional<Address>& address, bool is_default,
                                            Service service) {
  if (!address) return std::nullopt;
  Expected<Listener> listener = open_listener(*address);
  if (!listener) {
    const std::string why =
        fmt::format("cannot serve {} at {}: {}; set {} in node.toml", service.protocol,
                    to_string(*address), listener.error().message, service.setting);
    if (!is_default) return fail(why + " to another address");
    spdlog::warn("{} to choose an address", why);
    listener = open_listener({address->ip, 0});
  }
  address.reset();
  if (!listener) return std::nullopt;
  address = listener->address;
  return *std::move(listener);
}

}  // namespace ikada::cli
