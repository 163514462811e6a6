#include "tests/sim/sim_node.h"

#include <fmt/core.h>

namespace ikada::sim {
namespace {

// What one turn of a busy worker is taken to cost.
constexpr Duration kTurn = 5us;

}  // namespace

SimNode::SimNode(const Timeline& timeline, SimNetwork& network, dataplane::ReplicaOptions options,
                 Address at, uint64_t seed)
    : address(at),
      clock(timeline),
      disk(timeline, seed),
      timeline_(timeline),
      network_(network),
      options_(std::move(options)),
      random_(~seed) {
  dataplane::Replica::create(options_, files(), random_);
}

void SimNode::tell(const std::string& what) const {
  timeline_.tell(fmt::format("node {} {}", id().value, what));
}

protocol::Counters SimNode::counters() const {
  protocol::Counters total = past_;
  if (!running()) return total;
  total.truncations += parts().counters.truncations;
  total.checkpoints += parts().counters.checkpoints;
  total.snapshots_installed += parts().counters.snapshots_installed;
  total.repairs += parts().counters.repairs;
  return total;
}

void SimNode::survive(auto work) {
  try {
    work();
  } catch (const PowerCut&) {
    tell("loses power while it opens or closes its files");
    end_process();
    disk.cut_power();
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
  port_.emplace(network_, address, mtu);
  const link::LinkOptions link = link_options(Authority::kPeer, address, random_.next());
  survive([&] { worker_.emplace(options_, files(), *port_, link, clock, random_.next()); });
}

void SimNode::end_process() {
  past_ = counters();
  disk.abandon_operations();
  worker_.reset();
  port_.reset();
}

void SimNode::kill() {
  if (running()) tell("is killed");
  end_process();
}

void SimNode::cut_power() {
  tell("loses power");
  end_process();
  disk.cut_power();
}

void SimNode::shut_down() {
  if (!running()) return;
  tell("shuts down");
  survive([&] { worker_->replica().close(); });
  end_process();
}

void SimNode::retire() {
  if (running()) worker_->replica().retire();
}

void SimNode::wipe() {
  tell("is wiped");
  end_process();
  log.truncate(0);
  pages.truncate(0);
  log.fail_next_flush = pages.fail_next_flush = pages.misdirect_next_write = false;
  const double chance = std::exchange(disk.power_cut_while_blocked, 0);
  dataplane::Replica::create(options_, files(), random_);
  disk.power_cut_while_blocked = chance;
}

Instant SimNode::next_turn() const {
  if (!running()) return kNever;
  const Instant wanted =
      port_->has_input() ? Instant{}
                         : std::min({busy_until_, clock.when(deadline_), disk.next_completion()});
  return std::max(wanted, paused_until_);
}

void SimNode::take_turn() {
  survive([&] {
    const bool busy = worker_->poll();
    busy_until_ = busy ? timeline_.now() + kTurn : kNever;
    deadline_ = busy ? kNever : worker_->deadline();
    if (deadline_ <= clock.now()) {
      throw Violation(fmt::format("node {} has nothing to do but will not sleep", id().value));
    }
  });
}

}  // namespace ikada::sim
