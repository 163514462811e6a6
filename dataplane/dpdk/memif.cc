#include "dataplane/dpdk/memif.h"

#include <rte_log.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <filesystem>

#include "base/io/descriptor.h"
#include "dataplane/dpdk/device_text.h"

namespace ikada::dpdk {
namespace {

bool refuses_calls(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor caller(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  return connect(caller.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno == ECONNREFUSED;
}

}  // namespace

bool is_memif(const std::string& device) { return device.starts_with("net_memif"); }

bool is_memif_client(const std::string& device) {
  return is_memif(device) && argument(device, "role") != "server";
}

// The driver does not tell, but it closes its socket as soon as a call has ended.
bool is_calling_memif_server(const std::string& device) {
  const std::string given = argument(device, "socket");
  const std::string path = given.empty() ? "/run/memif.sock" : given;
  std::error_code ignored;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    sockaddr_un peer{};
    socklen_t size = sizeof peer;
    if (getpeername(std::stoi(open.path().filename()), reinterpret_cast<sockaddr*>(&peer), &size) ==
            0 &&
        peer.sun_family == AF_UNIX &&
        std::string_view(peer.sun_path, sizeof peer.sun_path).contains(path)) {
      return true;
    }
  }
  return false;
}

void remove_dead_memif_socket(const std::string& device) {
  if (is_memif_client(device) || argument(device, "socket-abstract") != "no") return;
  const std::string path = argument(device, "socket");
  std::error_code ignored;
  if (std::filesystem::is_socket(path, ignored) && refuses_calls(path)) {
    std::filesystem::remove(path, ignored);
  }
}

void silence_memif() { rte_log_set_level_pattern("pmd.net.memif", RTE_LOG_CRIT); }

}  // namespace ikada::dpdk
