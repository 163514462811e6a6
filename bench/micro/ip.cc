// The DPDK port's Ethernet, IPv4 and UDP, with the UDP checksum done here or left to the device.

#include <benchmark/benchmark.h>

#include "base/assert.h"
#include "base/limits.h"
#include "dataplane/dpdk/ip/frames.h"

namespace ikada::micro {
namespace {

using namespace dpdk;

constexpr Host kSender{{2, 0, 0, 0, 0, 1}, 0x0a000001};
constexpr Host kReceiver{{2, 0, 0, 0, 0, 2}, 0x0a000002};

// Holds the last frame that was queued.
class OneFrameNic final : public Nic {
 public:
  explicit OneFrameNic(bool offloads) : offloads_(offloads) {}

  Mac mac() const override { return kSender.mac; }
  Offload offload() const override { return offloads_ ? Offload::kUdpChecksum : Offload::kNone; }
  std::span<const Frame> receive() override { return {&frame_, 1}; }
  MutableBytes append(size_t frame_bytes, Offload) override {
    frame_ = {{buffer_.data(), frame_bytes}, offloads_};
    return {buffer_.data(), frame_bytes};
  }
  void flush() override {}
  uint64_t dropped() const override { return 0; }

  void send(Bytes payload) {
    const bool queued = append_udp(*this, kSender.mac, kReceiver.mac,
                                   {{kSender.ip, 7400}, {kReceiver.ip, 7400}, payload});
    IKADA_ASSERT(queued);
  }

 private:
  bool offloads_;
  std::array<char, kMaxMtu> buffer_{};
  Frame frame_;
};

void build(benchmark::State& state) {
  const std::string payload(state.range(0), 'x');
  OneFrameNic nic(state.range(1) != 0);
  while (state.KeepRunning()) nic.send(payload);
  state.SetItemsProcessed(state.iterations());
}

void parse(benchmark::State& state) {
  OneFrameNic nic(state.range(1) != 0);
  nic.send(std::string(state.range(0), 'x'));
  while (state.KeepRunning()) {
    IKADA_ASSERT(std::holds_alternative<Udp>(parse_frame(nic.receive().front(), kReceiver)));
  }
  state.SetItemsProcessed(state.iterations());
}

void every_case(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"bytes", "offload"})->ArgsProduct({{100, 1400}, {0, 1}});
}

BENCHMARK(build)->Name("ip/build")->Apply(every_case);
BENCHMARK(parse)->Name("ip/parse")->Apply(every_case);

}  // namespace
}  // namespace ikada::micro
