#include "tests/sim/nemesis.h"

#include <fmt/core.h>

#include "tests/sim/damage.h"

namespace ikada::sim {
namespace {

constexpr size_t kMostNodes = 9;
constexpr size_t kMostShardedNodes = 6;

using dataplane::FileKind;

// Changes whenever the node does something delicate.
uint64_t delicate_acts(const SimNode& node) {
  uint64_t acts = 0;
  node.held().for_each([&](ShardId shard) {
    if (!node.holds(shard)) return;
    const dataplane::Parts& parts = node.parts(shard);
    const Vote vote = parts.log.vote();
    const bool voted = parts.log.vote_is_durable() && vote.candidate && vote.candidate != node.id();
    acts += parts.counters.truncations + parts.counters.snapshots_installed +
            (voted ? vote.term.value << 32 : 0);
  });
  return acts;
}

}  // namespace

Nemesis::Nemesis(Cluster& cluster, Operator& admin, bool leases)
    : cluster_(cluster),
      admin_(admin),
      random_(cluster.random.next()),
      leases_(leases),
      founders_(cluster.nodes().size()),
      mean_pause_(random_.between(30ms, 400ms)),
      next_fault_(cluster.timeline.now() + random_.between(0ms, 500ms)) {
  std::vector<Fault> menu{
      &Nemesis::change_weather,     &Nemesis::partition,  &Nemesis::isolate_leader,
      &Nemesis::cut_one_way,        &Nemesis::crash,      &Nemesis::crash_all,
      &Nemesis::crash_new_leaders,  &Nemesis::pause,      &Nemesis::restart_gracefully,
      &Nemesis::replay_old_packets, &Nemesis::skew_clock, &Nemesis::slow_disk,
      &Nemesis::hang_disk,          &Nemesis::fill_disk,  &Nemesis::fail_flush,
      &Nemesis::change_membership,  &Nemesis::move_node,  &Nemesis::transfer_leadership,
      &Nemesis::set_ambush};
  const size_t replicas = cluster.options().replicas;
  if ((replicas > 0 ? replicas : founders_) >= 3 && random_.chance(0.6)) {
    victim_ = any_node().id();
    menu.insert(menu.end(), {&Nemesis::damage_log, &Nemesis::damage_pages});
    if (random_.chance(0.3)) menu.push_back(&Nemesis::wipe);
  }
  faults_ = {&Nemesis::verify};
  for (const Fault fault : menu) {
    if (random_.chance(0.4)) faults_.insert(faults_.end(), random_.between(1, 4), fault);
  }
  if (random_.chance(0.5)) change_weather();
  const double chance = random_.chance(0.3) ? 0.005 : 0;
  for (SimNode& node : cluster.nodes()) node.disk.power_cut_while_blocked = chance;
  if (cluster.sharded()) keep_moving_replicas(random_.between(50ms, 500ms));
  cluster.add(*this);
}

Instant Nemesis::next_turn() const {
  if (ambushed() != nullptr) return {};
  return agenda_.empty() ? next_fault_ : std::min(next_fault_, agenda_.begin()->first);
}

void Nemesis::take_turn() {
  const Instant now = cluster_.timeline.now();
  check_stops();
  while (!agenda_.empty() && agenda_.begin()->first <= now)
    agenda_.extract(agenda_.begin()).mapped()();
  if (SimNode* node = ambushed()) {
    ambush_.erase(node->id());
    later(random_.between(0us, 100us), [this, node] { strike(*node, random_.between(0ms, 5ms)); });
  }
  if (now < next_fault_) return;
  next_fault_ = now + random_.between(0ms, 2 * mean_pause_);
  shard_ = any_shard();
  if (SimNode& node = any_node(); random_.chance(0.3)) node.start();
  (this->*faults_[random_.below(faults_.size())])();
}

void Nemesis::check_stops() {
  for (const SimNode& node : cluster_.nodes()) {
    const std::string& reason = node.stop_reason();
    const auto says = [&](Bytes words) { return reason.contains(words); };
    const bool excused = node.id() == victim_ && (says("was wiped") || says("no healthy peer"));
    const bool cannot_make_files = node.was_wiped() && (says("no space") || says("No space"));
    if (!reason.empty() && !excused && !cannot_make_files && !says("Input/output error")) {
      throw Violation(fmt::format("node {} stopped: {}", node.id().value, reason));
    }
  }
}

void Nemesis::stop() {
  check_stops();
  cluster_.timeline.tell("the faults stop");
  next_fault_ = kNever;
  agenda_.clear();
  ambush_.clear();
  cluster_.network.weather = {};
  cluster_.network.heal();
  for (SimNode& node : cluster_.nodes()) {
    node.clock.set_rate(1);
    node.pause_until({});
    node.disk.max_latency = 200us;
    node.disk.full = false;
    node.disk.power_cut_while_blocked = 0;
    node.folders.for_each_file([](SimFile& file) {
      file.hung = file.misdirect_next_write = file.fail_next_flush = false;
    });
    if (node.running() && node.worker().retiring()) node.shut_down();
    node.start();
  }
}

// Often the leader, to whom faults matter most.
SimNode& Nemesis::any_node() {
  SimNode* leader = cluster_.leader(shard_);
  if (leader != nullptr && random_.chance(0.4)) return *leader;
  return cluster_.nodes()[random_.below(cluster_.nodes().size())];
}

ShardId Nemesis::any_shard() { return cluster_.shards()[random_.below(cluster_.shards().size())]; }

SimFile& Nemesis::file_of(SimNode& node, FileKind kind) const {
  return node.folders.file({kind, shard_});
}

Duration Nemesis::any_span() {
  return random_.between(0ms, std::array<Duration, 3>{10ms, 400ms, 1500ms}[random_.below(3)]);
}

void Nemesis::later(Duration delay, std::function<void()> action) {
  agenda_.emplace(cluster_.timeline.now() + delay,
                  [this, shard = shard_, action = std::move(action)] {
                    shard_ = shard;
                    action();
                  });
}

void Nemesis::tell(const SimNode& node, const std::string& what) const {
  cluster_.timeline.tell(fmt::format("node {}{}", node.id().value, what));
}

void Nemesis::change_weather() {
  const auto maybe = [&](double most) {
    return random_.chance(0.5) ? 0 : most * static_cast<double>(random_.below(100)) / 100;
  };
  const Weather weather{.max_delay = std::array<Duration, 3>{20us, 500us, 20ms}[random_.below(3)],
                        .loss = maybe(0.25),
                        .duplication = maybe(0.2),
                        .long_delay = maybe(0.05),
                        .replay = maybe(0.1),
                        .corruption = maybe(0.02)};
  cluster_.network.weather = weather;
  cluster_.timeline.tell(fmt::format("the network loses {:.0f}% and delays by up to {} us",
                                     100 * weather.loss, weather.max_delay / 1us));
}

void Nemesis::heal_later() {
  later(any_span(), [this] {
    cluster_.timeline.tell("the network heals");
    cluster_.network.heal();
  });
}

void Nemesis::partition() {
  const uint64_t sides = random_.next();
  for (const SimNode& from : cluster_.nodes()) {
    if ((sides >> from.id().value & 1) != 0) tell(from, " is on the far side of a partition");
    for (const SimNode& to : cluster_.nodes()) {
      const bool apart = ((sides >> from.id().value ^ sides >> to.id().value) & 1) != 0;
      if (apart) cluster_.network.cut(from.address.ip, to.address.ip);
    }
  }
  heal_later();
}

void Nemesis::isolate_leader() {
  const SimNode* leader = cluster_.leader(shard_);
  if (leader == nullptr) return;
  tell(*leader, " is cut off from the other nodes");
  cluster_.isolate(leader->address);
  heal_later();
}

void Nemesis::cut_one_way() {
  const SimNode& from = any_node();
  const SimNode& to = any_node();
  tell(from, fmt::format(" cannot reach node {}", to.id().value));
  cluster_.network.cut(from.address.ip, to.address.ip);
  heal_later();
}

void Nemesis::replay_old_packets() {
  cluster_.timeline.tell("old packets arrive again");
  cluster_.network.replay_history();
}

void Nemesis::strike(SimNode& node, Duration downtime) {
  if (random_.chance(0.7)) {
    node.cut_power();
  } else {
    node.kill();
  }
  if (cluster_.sharded() && random_.chance(0.3))
    node.workers = static_cast<uint16_t>(random_.between(1, 3));
  later(downtime, [&node] { node.start(); });
}

void Nemesis::crash() { strike(any_node(), any_span()); }

void Nemesis::crash_all() {
  for (SimNode& node : cluster_.nodes()) strike(node, random_.between(0ms, 200ms));
}

void Nemesis::crash_new_leaders() {
  SimNode* leader = cluster_.leader(shard_);
  if (leader == nullptr) return;
  stalk_leader(leader->parts(shard_).raft.term(), 3);
  strike(*leader, random_.between(0ms, 400ms));
}

// The moments just after an election are where Raft is subtle, and chance alone seldom hits them.
void Nemesis::stalk_leader(Term after, unsigned strikes) {
  if (strikes == 0) return;
  later(random_.between(0ms, 2ms), [this, after, strikes] {
    SimNode* leader = cluster_.leader(shard_);
    if (leader == nullptr || leader->parts(shard_).raft.term() <= after)
      return stalk_leader(after, strikes);
    stalk_leader(leader->parts(shard_).raft.term(), strikes - 1);
    strike(*leader, random_.between(0ms, 400ms));
  });
}

void Nemesis::set_ambush() {
  for (const SimNode& node : cluster_.nodes()) {
    if (node.running()) ambush_[node.id()] = delicate_acts(node);
  }
  isolate_leader();
}

SimNode* Nemesis::ambushed() const {
  for (const auto& [id, acts] : ambush_) {
    SimNode& node = cluster_.node(id);
    if (node.running() && delicate_acts(node) > acts) return &node;
  }
  return nullptr;
}

void Nemesis::restart_gracefully() {
  SimNode& node = any_node();
  node.retire();
  later(random_.between(0ms, 50ms), [this, &node] {
    node.shut_down();
    later(any_span(), [&node] { node.start(); });
  });
}

// Leases trust clocks to keep running and to keep roughly in step. Nothing else may.
void Nemesis::pause() {
  SimNode& node = any_node();
  const Duration span = any_span();
  const bool frozen = !leases_ && random_.chance(0.5);
  tell(node, fmt::format(" pauses for {} ms{}", span / 1ms, frozen ? ", and its clock too" : ""));
  node.pause_until(cluster_.timeline.now() + span);
  if (!frozen) return;
  node.clock.set_rate(0);
  later(span, [&node] { node.clock.set_rate(1); });
}

void Nemesis::skew_clock() {
  SimNode& node = any_node();
  const uint64_t percent = leases_ ? random_.between(96, 104) : random_.between(40, 250);
  tell(node, fmt::format("'s clock runs at {}%", percent));
  node.clock.set_rate(static_cast<double>(percent) / 100);
}

void Nemesis::slow_disk() {
  SimNode& node = any_node();
  node.disk.max_latency = std::array<Duration, 3>{200us, 5ms, 40ms}[random_.below(3)];
  tell(node, fmt::format("'s disk takes up to {} us", node.disk.max_latency / 1us));
}

void Nemesis::hang_disk() {
  SimNode& node = any_node();
  SimFile& file = file_of(node, random_.chance(0.7) ? FileKind::kLog : FileKind::kPages);
  tell(node, "'s " + file.name() + " file hangs");
  file.hung = true;
  later(any_span(), [&file] { file.hung = false; });
}

void Nemesis::fill_disk() {
  SimNode& node = any_node();
  tell(node, "'s disk fills up");
  node.disk.full = true;
  later(2 * any_span(), [&node] { node.disk.full = false; });
}

void Nemesis::fail_flush() {
  SimNode& node = any_node();
  file_of(node, random_.chance(0.5) ? FileKind::kLog : FileKind::kPages).fail_next_flush = true;
  later(any_span(), [&node] { node.start(); });
}

void Nemesis::damage_log() {
  SimNode& node = cluster_.node(victim_);
  if (!node.folders.exists({FileKind::kStarted, shard_})) return;
  SimFile& log = file_of(node, FileKind::kLog);
  const std::vector<BatchPlace> batches = marked_batches(log);
  if (batches.empty()) return;
  const size_t age = random_.below(std::min<size_t>(batches.size(), random_.chance(0.7) ? 8 : 100));
  const BatchPlace& batch = batches[batches.size() - 1 - age];
  tell(node, fmt::format("'s {} is damaged at entry {}", log.name(), batch.last.value));
  damage(log, batch.offset, batch.bytes, random_);
  if (random_.chance(0.5)) strike(node, any_span());
}

void Nemesis::damage_pages() {
  SimNode& node = cluster_.node(victim_);
  if (!node.folders.exists({FileKind::kStarted, shard_})) return;
  SimFile& file = file_of(node, FileKind::kPages);
  tell(node, "'s " + file.name() + " file is damaged");
  file.misdirect_next_write = random_.chance(0.3);
  const std::vector<uint64_t> pages = written_pages(file);
  for (uint64_t count = random_.below(4); count > 0 && !pages.empty(); --count) {
    const uint64_t superblock = random_.below(TwinRecord::kBlocks) * kBlockBytes;
    const uint64_t offset = random_.chance(0.2) ? superblock : pages[random_.below(pages.size())];
    damage(file, offset, kBlockBytes, random_);
  }
}

void Nemesis::wipe() {
  SimNode& node = cluster_.node(victim_);
  node.wipe();
  later(any_span(), [&node] { node.start(); });
}

void Nemesis::change_membership() {
  std::vector<Member> target = admin_.members(shard_);
  if (target.empty()) return;
  if (!cluster_.sharded() && cluster_.nodes().size() < kMostNodes && random_.chance(0.4)) {
    SimNode& joiner = cluster_.add_joiner();
    joiner.start();
    if (!joiner.running()) return;
    target.push_back(Operator::as_member(joiner, Seat::kLearner));
    later(random_.between(5ms, 200ms), [this] { change_membership(); });
    return admin_.change_membership(target, shard_);
  }
  for (Member& member : target) {
    member.address = cluster_.node(member.id).address;
    if (random_.chance(0.8)) member.seat = Seat::kVoter;
  }
  const std::ptrdiff_t fewest_voters = victim_ ? 3 : 1;
  for (uint64_t removals = random_.below(3); removals > 0; --removals) {
    if (std::ranges::count_if(target, &Member::votes) <= fewest_voters) break;
    target.erase(target.begin() + static_cast<ptrdiff_t>(random_.below(target.size())));
  }
  admin_.change_membership(target, shard_);
  if (random_.chance(0.3)) later(random_.between(0ms, 1ms), [this] { crash_new_leaders(); });
}

void Nemesis::keep_moving_replicas(Duration mean_pause) {
  shard_ = any_shard();
  later(random_.between(0ms, 2 * mean_pause), [this, mean_pause] {
    move_replica();
    keep_moving_replicas(mean_pause);
  });
}

// Some requests are for a membership long past, as one that was delayed would be.
void Nemesis::move_replica() {
  if (cluster_.nodes().size() < kMostShardedNodes && random_.chance(0.1))
    cluster_.add_joiner().start();
  SimNode& node = cluster_.nodes()[random_.below(cluster_.nodes().size())];
  const Membership& committed = cluster_.safety(shard_).membership();
  std::vector<Index>& asked = asked_for_[shard_];
  asked.push_back(committed.index);
  admin_.add_replica(node, random_.chance(0.8) ? asked.back() : asked[random_.below(asked.size())],
                     shard_);
  if (random_.chance(0.2)) {
    const double chance = std::exchange(node.disk.power_cut_while_blocked, 0.15);
    later(1ms, [&node, chance] {
      node.disk.power_cut_while_blocked = std::min(chance, 0.005);
      node.start();
    });
  }
  later(random_.between(0ms, 20ms), [this, &node] {
    std::vector<Member> target = admin_.members(shard_);
    if (!node.holds(shard_) || std::ranges::contains(target, node.id(), &Member::id))
      return change_membership();
    target.push_back(Operator::as_member(node, Seat::kLearner, shard_));
    admin_.change_membership(target, shard_);
    later(random_.between(5ms, 200ms), [this] { change_membership(); });
  });
}

// Only one node ever moves, and only while clients know of others that can tell them where to.
void Nemesis::move_node() {
  std::vector<Member> target = admin_.members(shard_);
  const auto is_other_founder = [&](const Member& member) {
    return member.id > NodeId{1} && member.id.value <= founders_;
  };
  if (std::ranges::count_if(target, is_other_founder) < 2) return;
  SimNode& node = cluster_.nodes().front();
  node.kill();
  node.address = cluster_.new_address();
  tell(node, " moves to " + to_string(node.address));
  later(any_span(), [&node] { node.start(); });
  for (Member& member : target) member.address = cluster_.node(member.id).address;
  admin_.change_membership(target, shard_);
}

void Nemesis::transfer_leadership() { admin_.transfer_leadership(any_node().id(), shard_); }

void Nemesis::verify() { admin_.verify(); }

}  // namespace ikada::sim
