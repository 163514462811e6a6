// A client and a node, with the fuzzer in charge of the network between them: it forwards, repeats,
// reflects, alters and invents packets. Nothing may be delivered that the other side did not send.

#include <set>

#include "tests/fuzz/fuzz.h"
#include "tests/sim/sim_link.h"

namespace ikada::fuzz {
namespace {

struct Side final : Port {
  Side(const Clock& clock, Authority role, Address at, std::vector<std::string>& wire)
      : address(at), seen(wire), sealed(*this, clock, sim::link_options(role, at, at.ip)) {}

  size_t max_payload_bytes() const override { return kDefaultMtu - kIpAndUdpHeaderBytes; }
  std::span<const Datagram> receive() override { return std::exchange(arrived, {}); }
  void send(Address /*to*/, Bytes payload) override { seen.emplace_back(payload); }
  void flush() override {}
  uint64_t dropped() const override { return 0; }

  void speak_to(const Side& other) {
    sealed.send(other.address,
                *said.insert(to_string(address) + std::to_string(said.size())).first);
  }

  void hear(const Side& other, Bytes packet) {
    const std::vector<char> exact(packet.begin(), packet.end());
    const Datagram datagram{other.address, {exact.data(), exact.size()}};
    arrived = {&datagram, 1};
    for (const Datagram& opened : sealed.receive())
      IKADA_ASSERT(other.said.contains(std::string(opened.payload)));
  }

  Address address;
  std::vector<std::string>& seen;
  std::span<const Datagram> arrived;
  std::set<std::string> said;
  link::SealedPort sealed;
};

}  // namespace

void run(Bytes input) {
  sim::Timeline timeline;
  std::vector<std::string> seen{""};
  Side client(timeline, Authority::kReadWrite, {1, 1}, seen);
  Side node(timeline, Authority::kPeer, {2, 2}, seen);
  for (const Bytes move : pieces_of(input)) {
    if (move.size() < 3) continue;
    const auto [what, which, where] = load<std::array<uint8_t, 3>>(move.begin());
    Side& actor = (what & 1) != 0 ? client : node;
    const Side& other = (what & 1) != 0 ? node : client;
    timeline.advance_to(timeline.now() + 1ms * (what >> 3));
    if ((what & 2) != 0) actor.speak_to(other);
    std::string packet = seen[seen.size() - 1 - which % seen.size()];
    const size_t offset = std::min<size_t>(where, packet.size());
    actor.hear(other, packet.replace(offset, (what & 4) != 0 ? packet.size() : move.size() - 3,
                                     move.substr(3)));
  }
}

}  // namespace ikada::fuzz
