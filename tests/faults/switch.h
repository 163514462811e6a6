#pragma once

#include <array>
#include <map>
#include <mutex>
#include <thread>

#include "base/random.h"
#include "cli/virtual_network.h"

namespace ikada::faults {

// What becomes of the frames that go from one port to another.
struct Path {
  double loss = 0;
  double duplication = 0;
  double corruption = 0;
  Duration max_delay{};  // each frame draws its own, so they overtake each other
  size_t max_frame_bytes = SIZE_MAX;
};

// An Ethernet switch that misbehaves on demand. It runs on a thread of its own, and each port is a
// tap device in some network namespace, so it needs no netem or firewall in the kernel.
class Switch {
 public:
  static constexpr size_t kPorts = 5;
  static constexpr const char* kInterface = "eth0";
  using Paths = std::array<std::array<Path, kPorts>, kPorts>;  // by source, then destination

  Switch(const std::array<cli::NetworkNamespace, kPorts>& ends, uint64_t seed);

  void set(const Paths& paths);

 private:
  struct Frame {
    size_t port;
    std::string bytes;
  };

  void run(const std::stop_token& stop);
  void forward(size_t from, Bytes frame, Instant now);
  void carry(const Path& path, Frame frame, Instant now);

  std::array<Descriptor, kPorts> taps_;
  Random random_;
  std::map<std::string, size_t, std::less<>> port_by_mac_;
  std::multimap<Instant, Frame> under_way_;
  std::mutex mutex_;  // guards the paths
  Paths paths_{};
  std::jthread thread_;
};

}  // namespace ikada::faults
