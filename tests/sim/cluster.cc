#include "tests/sim/cluster.h"

#include "base/shard_ids.h"

namespace ikada::sim {

dataplane::ReplicaOptions small_options() {
  return {
      .id = {.cluster = kClusterId},
      .log = {.segment_bytes = 64 * kKiB, .max_batch_bytes = 8 * kKiB, .ring_bytes = 256 * kKiB},
      .store = {.pool_bytes = 512 * kKiB, .spare_bytes = 1 * kMiB},
      .log_bytes = 256 * kKiB,
      .max_unapplied_bytes = 64 * kKiB,
      .window_bytes = 32 * kKiB,
      .snapshot_chunk_bytes = 8 * kKiB,
      .disk_patience = 500ms,
      .repair_patience = 2s};
}

SimClient::SimClient(const Timeline& timeline, SimNetwork& network, Address at,
                     std::vector<Address> nodes, Duration timeout, uint64_t seed)
    : address(at),
      port_(network, timeline, link_options(Authority::kReadWrite, at, ~seed)),
      core_(port_.sealed, timeline, std::move(nodes), {.timeout = timeout}, seed) {}

Instant SimClient::next_turn() const {
  return std::max(paused_until_, touched_ || port_.wire.has_input() ? Instant{} : core_.deadline());
}

void SimClient::take_turn() {
  touched_ = false;
  core_.poll();
}

Caller::Caller(Cluster& cluster, Authority role)
    : port_(cluster.network, cluster.timeline,
            link_options(role, cluster.new_address(), cluster.random.next())),
      transport_(port_.sealed, cluster.timeline, cluster.random.next()) {
  cluster.add(*this);
}

Instant Caller::next_turn() const {
  return port_.wire.has_input() ? Instant{} : transport_.deadline();
}

void Caller::take_turn() {
  transport_.poll(*this);
  transport_.flush();
}

bool Caller::receive(Address /*from*/, Authority /*sender*/, Bytes message, Instant /*now*/) {
  last_reply_ = message;
  return true;
}

Cluster::Cluster(uint64_t seed, size_t founders, dataplane::WorkerOptions options)
    : random(seed), network(timeline, random.next()), options_(std::move(options)) {
  for (const ShardId shard : shard_ids(options_.shards())) {
    shards_.push_back(shard);
    safeties_.emplace_back(timeline, shard);
  }
  std::vector<Member> members;
  for (uint32_t id = 1; id <= founders; ++id) members.push_back({NodeId{id}, new_address()});
  for (const Member& member : members) add_node(member.address, members);
}

SimNode& Cluster::add_node(Address at, std::vector<Member> founders) {
  dataplane::WorkerOptions options = options_;
  options.base = at;
  options.replica.id.node = {static_cast<uint32_t>(nodes_.size() + 1)};
  options.replica.founders = std::move(founders);
  return nodes_.emplace_back(timeline, network, std::move(options), random.next());
}

SimNode& Cluster::add_joiner() { return add_node(new_address(), {}); }

SimClient& Cluster::add_client(Duration timeout) {
  std::vector<Address> addresses;
  addresses.reserve(nodes_.size());
  for (const SimNode& node : nodes_) addresses.push_back(node.address);
  add(clients_.emplace_back(timeline, network, new_address(), addresses, timeout, random.next()));
  return clients_.back();
}

SimNode* Cluster::leader(ShardId shard) {
  SimNode* newest = nullptr;
  for (SimNode& node : nodes_) {
    if (!node.leads(shard)) continue;
    if (newest == nullptr || node.parts(shard).raft.term() > newest->parts(shard).raft.term())
      newest = &node;
  }
  return newest;
}

void Cluster::start_all() {
  for (SimNode& node : nodes_) node.start();
}

void Cluster::isolate(Address host) {
  for (const SimNode& node : nodes_) {
    network.cut(host.ip, node.address.ip);
    network.cut(node.address.ip, host.ip);
  }
}

void Cluster::step(Instant end) {
  Instant next = std::min(end, network.next_delivery());
  for (const SimNode& node : nodes_) next = std::min(next, node.next_turn());
  for (const Actor* actor : actors_) next = std::min(next, actor->next_turn());
  // Time always moves, so that two parties that keep each other busy cannot stop it.
  timeline.advance_to(std::max(next, timeline.now() + 1us));

  network.deliver_due();
  for (SimNode& node : nodes_) {
    if (node.next_turn() > timeline.now()) continue;
    if (node.just_started()) {
      for (Safety& safety : safeties_) safety.observe_start(node);
    }
    node.take_turn();
    node.visited().for_each([&](ShardId shard) { safeties_[shard.value].observe(node); });
  }
  for (Actor* actor : actors_) {
    if (actor->next_turn() <= timeline.now()) actor->take_turn();
  }
}

void Cluster::run_for(Duration span) {
  for (const Instant end = timeline.now() + span; timeline.now() < end;) step(end);
}

}  // namespace ikada::sim
