#include "tests/faults/operator.h"

#include <fmt/format.h>

#include "cli/exit.h"
#include "tests/sim/timeline.h"

namespace ikada::faults {
namespace {

std::string text_of(auto id) { return std::to_string(id.value); }

}  // namespace

void Operator::begin() { (this->*changes_.deal(random_))(); }

size_t Operator::any_occupied() {
  const std::vector<size_t> hosts = testbed_.occupied();
  return hosts[random_.below(hosts.size())];
}

void Operator::grow_or_shrink() {
  for (size_t host = 0; host < Testbed::kHosts; ++host) {
    if (!testbed_.hosts[host].has_node()) return admit(host, {"member", "add"});
  }
  const size_t host = any_occupied();
  leaving_ = &testbed_.hosts[host];
  launch({"member", "remove", text_of(testbed_.node_on(host))});
}

// The damaged one if there is one, since only then may another be damaged.
void Operator::replace() {
  size_t host = any_occupied();
  for (const size_t other : testbed_.occupied()) {
    if (testbed_.hosts[other].is_damaged()) host = other;
  }
  testbed_.hosts[host].wipe();
  testbed_.hosts[host].being_replaced = true;
  admit(host, {"member", "replace", text_of(testbed_.node_on(host))});
}

void Operator::move_replica() {
  const cli::Survey& shard = testbed_.survey().shards()[random_.below(testbed_.layout.shards)];
  const std::vector<Member>& members = shard.membership().members;
  const NodeId from = members[random_.below(members.size())].id;
  for (const cli::ClusterSurvey::Node& node : testbed_.survey().nodes()) {
    if (shard.membership().find(node.member.id) != nullptr) continue;
    // A node that held nothing would be no member.
    if (testbed_.survey().find(from)->shards.size() == 1) break;
    return launch({"shard", "move", text_of(shard.id()), text_of(from), text_of(node.member.id)});
  }
  grow_or_shrink();
}

void Operator::transfer_leadership() {
  launch({"leader", "transfer", text_of(testbed_.node_on(any_occupied()))});
}

void Operator::admit(size_t host, const Command& arguments) {
  joining_ = &testbed_.hosts[host];
  launch(arguments + Command{to_string(joining_->address), "--dir", joining_->folder()} +
         testbed_.node_flags());
}

void Operator::launch(const Command& arguments) {
  story_.tell(arguments[0] + " " + arguments[1], arguments[2]);
  command_ = testbed_.ikada(arguments);
  running_.emplace(command_);
}

void Operator::make_up_voters() {
  const auto is_short = [](const cli::Survey& shard) {
    return shard.membership().members.size() < 3;
  };
  tests::await("three voters in each shard", [&] {
    if (std::ranges::none_of(testbed_.survey().shards(), is_short)) return true;
    story_.tell("shard rebalance", "to three voters");
    tests::Program(testbed_.ikada({"shard", "rebalance", "--replicas=3"})).finish();
    testbed_.await_healthy();
    return false;
  });
}

bool Operator::attend() {
  if (!running_) return true;
  if (joining_ != nullptr && running_->errors().contains("ikada serve")) {
    std::exchange(joining_, nullptr)->adopt_node();
  }
  const std::optional<int> status = running_->process().wait(0s);
  if (!status) return false;
  // A refusal too may be the faults' doing, such as that a node does not answer its leader.
  using enum cli::Exit;
  if (const auto exit = static_cast<cli::Exit>(*status);
      exit == kRefused || exit == kUnavailable || exit == kUnknown) {
    story_.tell("commands run again", running_->errors());
    running_.emplace(command_);
    return false;
  }
  if (*status != 0) {
    throw sim::Violation(fmt::format("`{}` exited with {}: {}", fmt::join(command_, " "), *status,
                                     running_->errors()));
  }
  running_.reset();
  for (Host& host : testbed_.hosts) host.being_replaced = false;
  if (leaving_ != nullptr) std::exchange(leaving_, nullptr)->wipe();
  return true;
}

}  // namespace ikada::faults
