// Ethernet frames into the DPDK port's parser, and opened datagrams into the Transport's.

#include "dataplane/dpdk/ip/frames.h"
#include "protocol/transport.h"
#include "tests/fuzz/fuzz.h"
#include "tests/sim/sim_network.h"

namespace ikada::fuzz {
namespace {

struct Sink final : protocol::Transport::Receiver {
  bool receive(Address /*from*/, Authority /*sender*/, Bytes message, Instant /*now*/) override {
    IKADA_ASSERT(std::string(message).size() <= kMaxMessageBytes);
    return true;
  }
};

void parse_ethernet(Bytes bytes) {
  // A copy of exactly this size, so that reading one byte too far is caught.
  const std::vector<char> exact(bytes.begin(), bytes.end());
  for (const bool verified : {false, true}) {
    const auto packet = dpdk::parse_frame({{exact.data(), exact.size()}, verified}, {{}, 1});
    if (const auto* udp = std::get_if<dpdk::Udp>(&packet)) {
      IKADA_ASSERT(std::string(udp->payload).size() < exact.size());
    }
  }
}

}  // namespace

void run(Bytes input) {
  parse_ethernet(input);
  constexpr Address kOwn{1, 1};
  constexpr Address kOther{2, 2};
  sim::Timeline timeline;
  sim::SimNetwork network(timeline, 1);
  sim::SimPort port(network, kOwn);
  protocol::Transport transport(port, timeline, 0);
  transport.send(kOther, Tail{std::string(4000, 'x')});  // something to be pulled
  Sink sink;
  for (const Bytes datagram : pieces_of(input)) {
    network.send({kOther, kOwn, std::string(datagram)});
    timeline.advance_to(timeline.now() + 4ms);
    network.deliver_due();
    transport.poll(sink);
    transport.flush();
  }
}

}  // namespace ikada::fuzz
