#include "tests/faults/live_arena.h"

#include "client/socket.h"

namespace ikada::faults {

class LiveArena::LiveClient final : public sim::ArenaClient {
 public:
  // The cluster tells clients apart by their random numbers, so those must not repeat with a seed.
  LiveClient(const ClientSettings& settings, const client::LaneOptions& options)
      : socket_(settings),
        core_(*socket_.port, socket_.clock, socket_.nodes, options, fresh_seed()) {}

  client::Core& core() override {
    ready = true;
    return core_;
  }

  Instant next_turn() const override {
    return std::max(paused_until_, ready ? Instant{} : core_.deadline());
  }
  void take_turn() override {
    ready = false;
    if (core_.poll()) ready = true;
  }

  pollfd wait(Instant now) const {
    return {paused_until_ > now ? -1 : socket_.port->descriptor(), POLLIN, 0};
  }

  bool ready = false;

 private:
  client::Socket socket_;
  client::Core core_;
};

LiveArena::LiveArena(const Testbed& testbed, uint32_t keyspace, uint64_t seed)
    : network_(testbed.network(Testbed::kClientsPort)),
      settings_(testbed.settings()),
      keyspace_(keyspace),
      shards_(testbed.layout.shards),
      random_(seed) {
  for (const auto& node : testbed.survey().nodes()) nodes_.push_back(node.member.id);
}

LiveArena::~LiveArena() = default;

sim::ArenaClient& LiveArena::add_client(Duration timeout, uint32_t keyspace) {
  const client::LaneOptions options{timeout, Keyspace{keyspace}};
  network_.visit([&] { clients_.push_back(std::make_unique<LiveClient>(settings_, options)); });
  add(*clients_.back());
  return *clients_.back();
}

void LiveArena::step(Instant end) {
  Instant next = std::min(end, now() + 20ms);  // another thread may be what is waited for
  for (const sim::Actor* actor : actors_) next = std::min(next, actor->next_turn());
  std::vector<pollfd> waits;
  waits.reserve(clients_.size());
  for (const auto& client : clients_) waits.push_back(client->wait(now()));
  sleep_on(waits, next - now());

  for (size_t i = 0; i < waits.size(); ++i) clients_[i]->ready |= waits[i].revents != 0;
  for (sim::Actor* actor : actors_) {
    if (actor->next_turn() <= now()) actor->take_turn();
  }
}

}  // namespace ikada::faults
