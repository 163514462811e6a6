#include "tests/sim/sim_node.h"

#include <fmt/core.h>

namespace ikada::sim {
namespace {

// What one turn of a busy worker is taken to cost.
constexpr Duration kTurn = 5us;

}  // namespace

SimNode::SimNode(const Timeline& timeline, SimNetwork& network, dataplane::WorkerOptions options,
                 uint64_t seed)
    : address(options.base),
      workers(options.count),
      clock(timeline),
      disk(timeline, seed),
      timeline_(timeline),
      network_(network),
      options_(std::move(options)),
      random_(~seed) {}

SimNode::Thread::Thread(SimNode& node, const dataplane::WorkerOptions& options)
    : port(node.network_, options.address(), node.mtu),
      worker(options, node.folders, port,
             link_options(Authority::kPeer, options.address(), node.random_.next()), node.clock,
             node.random_.next()) {}

ShardSet SimNode::visited() const {
  ShardSet shards;
  for (const Thread& thread : threads_) shards.add(thread.worker.visited());
  return shards;
}

ShardSet SimNode::held() const {
  ShardSet shards;
  for (const Thread& thread : threads_) shards.add(thread.worker.tenants().held());
  return shards;
}

std::string SimNode::name(ShardId shard) const {
  return options_.shards() == 1 ? fmt::format("node {}", id().value)
                                : fmt::format("shard {} on node {}", shard.value, id().value);
}

void SimNode::tell(const std::string& what) const {
  timeline_.tell(fmt::format("node {} {}", id().value, what));
}

protocol::Counters SimNode::counters() const {
  protocol::Counters total = past_;
  for (const Thread& thread : threads_) {
    const dataplane::Tenants& tenants = thread.worker.tenants();
    tenants.held().for_each([&](ShardId shard) {
      const protocol::Counters& own = tenants.find(shard)->counters();
      total.truncations += own.truncations;
      total.checkpoints += own.checkpoints;
      total.snapshots_installed += own.snapshots_installed;
      total.repairs += own.repairs;
    });
  }
  return total;
}

void SimNode::survive(auto work) {
  try {
    work();
  } catch (const PowerCut&) {
    tell("loses power while it opens or closes its files");
    end_process();
    disk.cut_power();
    folders.cut_power(random_);
  } catch (const Fatal& fatal) {
    stop_reason_ = fatal.what();
    tell("stops: " + stop_reason_);
    end_process();
  }
}

void SimNode::start() {
  if (running()) return;
  tell("starts");
  ++starts_;
  stop_reason_.clear();
  busy_until_ = paused_until_ = {};
  options_.base = address;
  options_.count = workers;
  survive([&] {
    for (options_.index = 0; options_.index < workers; ++options_.index)
      threads_.emplace_back(*this, options_);
  });
}

void SimNode::end_process() {
  past_ = counters();
  disk.abandon_operations();
  threads_.clear();
}

void SimNode::kill() {
  if (running()) tell("is killed");
  end_process();
}

void SimNode::cut_power() {
  tell("loses power");
  end_process();
  disk.cut_power();
  folders.cut_power(random_);
}

void SimNode::shut_down() {
  if (!running()) return;
  tell("shuts down");
  survive([&] {
    for (Thread& thread : threads_) thread.worker.close();
  });
  end_process();
}

void SimNode::retire() {
  for (Thread& thread : threads_) thread.worker.retire();
}

void SimNode::wipe() {
  tell("is wiped");
  end_process();
  folders.wipe();
  was_wiped_ = true;
}

Instant SimNode::next_turn() const {
  if (!running()) return kNever;
  const auto has_input = [](const Thread& thread) { return thread.port.has_input(); };
  const Instant wanted =
      std::ranges::any_of(threads_, has_input)
          ? Instant{}
          : std::min({busy_until_, clock.when(deadline_), disk.next_completion()});
  return std::max(wanted, paused_until_);
}

void SimNode::take_turn() {
  survive([&] {
    bool busy = false;
    for (Thread& thread : threads_) busy |= thread.worker.poll();
    busy_until_ = busy ? timeline_.now() + kTurn : kNever;
    deadline_ = kNever;
    if (busy) return;
    for (const Thread& thread : threads_) deadline_ = std::min(deadline_, thread.worker.deadline());
    if (deadline_ <= clock.now()) {
      throw Violation(fmt::format("node {} has nothing to do but will not sleep", id().value));
    }
  });
}

}  // namespace ikada::sim
