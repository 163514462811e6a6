#include "tests/faults/switch.h"

#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <cstring>

#include "base/error.h"
#include "base/limits.h"

namespace ikada::faults {
namespace {

constexpr size_t kBurstFrames = 64;

// It offers no offloads, so the kernel hands over finished frames, as it would to a wire.
Descriptor open_tap() {
  Descriptor tap(open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC));
  ifreq request{};
  std::strncpy(request.ifr_name, Switch::kInterface, IFNAMSIZ - 1);
  request.ifr_flags = IFF_TAP | IFF_NO_PI;
  if (!tap.valid() || ioctl(tap.get(), TUNSETIFF, &request) != 0) {
    throw Fatal("cannot make a tap device: " + errno_text(errno));
  }
  return tap;
}

}  // namespace

Switch::Switch(const std::array<cli::NetworkNamespace, kPorts>& ends, uint64_t seed)
    : random_(seed) {
  for (size_t port = 0; port < kPorts; ++port) ends[port].visit([&] { taps_[port] = open_tap(); });
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Switch::set(const Paths& paths) {
  const std::lock_guard lock(mutex_);
  paths_ = paths;
}

void Switch::run(const std::stop_token& stop) {
  std::array<pollfd, kPorts> waits{};
  for (size_t port = 0; port < kPorts; ++port) waits[port] = {taps_[port].get(), POLLIN, 0};
  std::array<char, ETH_HLEN + kMaxMtu> frame{};
  while (!stop.stop_requested()) {
    sleep_on(waits, under_way_.empty() ? 50ms : under_way_.begin()->first - Instant::clock::now());
    const Instant now = Instant::clock::now();
    for (size_t port = 0; port < kPorts; ++port) {
      for (size_t left = waits[port].revents != 0 ? kBurstFrames : 0; left > 0; --left) {
        const ssize_t size = read(taps_[port].get(), frame.data(), frame.size());
        if (size < ETH_HLEN) break;
        forward(port, Bytes(frame.data(), size), now);
      }
    }
    while (!under_way_.empty() && under_way_.begin()->first <= now) {
      const Frame due = std::move(under_way_.extract(under_way_.begin()).mapped());
      std::ignore = write(taps_[due.port].get(), due.bytes.data(), due.bytes.size());
    }
  }
}

void Switch::forward(size_t from, Bytes frame, Instant now) {
  port_by_mac_[std::string(frame.substr(ETH_ALEN, ETH_ALEN))] = from;
  const auto known = port_by_mac_.find(frame.substr(0, ETH_ALEN));
  const std::lock_guard lock(mutex_);
  for (size_t to = 0; to < kPorts; ++to) {
    if (to == from || (known != port_by_mac_.end() && known->second != to)) continue;
    const Path& path = paths_[from][to];
    carry(path, {to, std::string(frame)}, now);
    if (random_.chance(path.duplication)) carry(path, {to, std::string(frame)}, now);
  }
}

void Switch::carry(const Path& path, Frame frame, Instant now) {
  if (frame.bytes.size() > path.max_frame_bytes || random_.chance(path.loss)) return;
  if (random_.chance(path.corruption)) {
    char& byte = frame.bytes[random_.below(frame.bytes.size())];
    byte = static_cast<char>(byte ^ 1 << random_.below(8));
  }
  under_way_.emplace(now + random_.between(0ns, path.max_delay), std::move(frame));
}

}  // namespace ikada::faults
