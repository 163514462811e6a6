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
