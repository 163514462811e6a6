// Messages into datagrams and out again, a burst at a time, with neither seal nor kernel.

#include <benchmark/benchmark.h>

#include "protocol/link/packets.h"
#include "protocol/transport.h"

namespace ikada::micro {
namespace {

constexpr int64_t kBurstMessages = 32;
constexpr Address kPeer{1, 1};

// Receives the datagrams that were sent since clear(), again and again.
class Mirror final : public Port {
 public:
  size_t max_payload_bytes() const override {
    return kDefaultMtu - kIpAndUdpHeaderBytes - link::kOverheadBytes;
  }
  std::span<const Datagram> receive() override { return datagrams_; }
  void send(Address to, Bytes payload) override {
    char* start = buffers_.at(datagrams_.size()).data();
    datagrams_.push_back({to, {start, copy_bytes(start, payload)}, Authority::kPeer});
  }
  void flush() override {}
  uint64_t dropped() const override { return 0; }

  void clear() { datagrams_.clear(); }

 private:
  std::array<std::array<char, kDefaultMtu>, kBurstMessages> buffers_{};
  std::vector<Datagram> datagrams_;
};

struct Loop final : protocol::Transport::Receiver {
  explicit Loop(size_t message_bytes) : message(message_bytes, 'x') {}

  void send_burst() {
    port.clear();
    for (int64_t sent = 0; sent < kBurstMessages; ++sent) transport.send(kPeer, Tail{message});
    transport.flush();
  }

  bool receive(Address, Authority, Bytes, Instant) override {
    ++received;
    return true;
  }

  std::string message;
  SteadyClock clock;
  Mirror port;
  protocol::Transport transport{port, clock, 1};
  int64_t received = 0;
};

void pack(benchmark::State& state) {
  Loop loop(state.range(0));
  while (state.KeepRunningBatch(kBurstMessages)) loop.send_burst();
  state.SetItemsProcessed(state.iterations());
}

void unpack(benchmark::State& state) {
  Loop loop(state.range(0));
  loop.send_burst();
  while (state.KeepRunningBatch(kBurstMessages)) loop.transport.poll(loop);
  IKADA_ASSERT(loop.received == state.iterations());
  state.SetItemsProcessed(loop.received);
}

BENCHMARK(pack)->Name("frames/pack")->ArgName("bytes")->Arg(100)->Arg(1400);
BENCHMARK(unpack)->Name("frames/unpack")->ArgName("bytes")->Arg(100)->Arg(1400);

}  // namespace
}  // namespace ikada::micro
