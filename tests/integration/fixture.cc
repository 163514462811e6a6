#include "tests/integration/fixture.h"

#include <algorithm>
#include <csignal>

#include "bench/dataset.h"
#include "bench/loading.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "tests/support/sanitized.h"

namespace ikada::tests {

void ClusterTest::TearDown() {
  if (!HasFailure()) return;
  for (const Program& node : started_) std::cerr << "--- a node's log\n" << node.errors();
}

Command ClusterTest::small_node() const {
  return {"--memory-mib", std::to_string(memory_mib_), "--log-mib",
          std::to_string(dataplane::kMinLogBytes / kMiB)};
}

void ClusterTest::init(uint32_t nodes, const Command& flags, Wire wire) {
  founders_ = nodes;
  Command command = Command{"init", folder_.path()} + flags +
                    (has_two_workers(wire)
                         ? Command{"--shards=4", "--workers=2", "--memory-mib=160", "--log-mib=32"}
                         : small_node());
  if (is_dpdk(wire)) {
    network_.emplace();
    command = command + Command{"--dpdk-no-huge-pages", "--dpdk-device",
                                cli::VirtualNetwork::node_flags().at("dpdk.device").front()};
  }
  for (NodeId node{1}; node.value <= nodes; ++node.value) {
    if (network_) network_->add_host(node);
    command = command + Command{"--node", to_string(address(node))};
  }
  const Ended ended = run_ikada(command);
  if (ended.status != 0) throw std::runtime_error(ended.errors);
}

void ClusterTest::launch(uint32_t nodes, const Command& flags, Wire wire) {
  init(nodes, flags, wire);
  start_all();
  await_healthy();
}

Program& ClusterTest::start(NodeId node) {
  const Command serve = built("ikada") + Command{"serve", folder(node)};
  running_[node] = &started_.emplace_back(network_ ? network_->host_of(node).inside(serve) : serve);
  return started_.back();
}

void ClusterTest::start_all() {
  for (uint32_t id = 1; id <= founders_; ++id) start({id});
}

void ClusterTest::kill(NodeId node) {
  running_.at(node)->process().signal(SIGKILL);
  EXPECT_EQ(running_.at(node)->finish().status, 128 + SIGKILL) << "it had ended by itself";
}

Ended ClusterTest::terminate(NodeId node) {
  running_.at(node)->process().signal(SIGTERM);
  return running_.at(node)->finish();
}

fs::path ClusterTest::folder(NodeId node) const { return cli::node_folder(folder_.path(), node); }

Address ClusterTest::address(NodeId node) const {
  return network_ ? Address{cli::VirtualNetwork::kBaseIp + node.value, 7400}
                  : own_address(node.value);
}

Command ClusterTest::ikada_command(const Command& arguments) const {
  Command command = built("ikada") + Command{"--config", config()};
  if (!std::ranges::contains(arguments, "--timeout")) {
    command = command + Command{"--timeout", std::to_string(kPatience / 2s)};
  }
  return (network_ ? network_->clients().inside(command) : command) + arguments;
}

Ended ClusterTest::ikada(const Command& arguments, const std::string& input) {
  return Program(ikada_command(arguments), input).finish();
}

Ended ClusterTest::admit(NodeId node, const Command& arguments) {
  Program command(ikada_command(Command{"member"} + arguments + small_node()));
  await("the new folder",
        [&] { return command.errors().contains("ikada serve") || command.process().wait(0s); });
  start(node);
  return command.finish();
}

void ClusterTest::among_clients(const std::function<void()>& work) const {
  network_ ? network_->clients().visit(work) : work();
}

ClientSettings ClusterTest::settings() const {
  ClientSettings patient = ClientSettings::from_file(config());
  patient.timeout = kPatience / 2;
  return patient;
}

Client ClusterTest::client() {
  std::optional<Client> made;
  among_clients([&] { made.emplace(settings()); });
  return *std::move(made);
}

cli::ClusterSurvey ClusterTest::await_shards(
    const std::string& what, const std::function<bool(const cli::ClusterSurvey&)>& reached) {
  cli::ClusterSurvey found({});
  among_clients([&] {
    cli::Cluster cluster(settings());
    await(what, [&] { return reached(found = cluster.survey_all()); });
  });
  return found;
}

cli::Survey ClusterTest::await_survey(const std::string& what, const cli::Cluster::Test& reached) {
  return await_shards(what, [&](const auto& all) { return reached(all[ShardId{}]); })[ShardId{}];
}

NodeId ClusterTest::leader() {
  return await_survey("a leader", &cli::Survey::has_leader).leader().node;
}

protocol::ReplicaStatus ClusterTest::status_of(NodeId node) {
  const auto answers = [&](const cli::Survey& found) { return found.at(address(node)) != nullptr; };
  return *await_survey("a node's status", answers).at(address(node));
}

std::vector<uint32_t> ClusterTest::voters() {
  const cli::Survey settled = await_survey("a settled membership", &cli::Survey::settled);
  std::vector<uint32_t> ids;
  for (const Member& member : settled.membership().members) {
    if (member.votes()) ids.push_back(member.id.value);
  }
  return ids;
}

void ClusterTest::await_healthy() {
  const cli::ClusterSurvey before = await_shards("leaders", [](const cli::ClusterSurvey& all) {
    return std::ranges::all_of(all.shards(), &cli::Survey::settled);
  });
  const auto is_healthy = [&](const cli::Survey& shard) {
    const auto caught_up = [&](const Member& member) {
      return shard.of(member)->applied >= before[shard.id()].leader().commit;
    };
    return shard.healthy() && std::ranges::all_of(shard.membership().members, caught_up);
  };
  await_shards("every member to be healthy", [&](const cli::ClusterSurvey& all) {
    return std::ranges::all_of(all.shards(), is_healthy);
  });
}

void ClusterTest::fill(uint64_t keys, size_t value_bytes) {
  among_clients([&] { bench::load(settings(), {.keys = keys, .value_bytes = value_bytes}); });
}

void ClusterTest::expect_filled(NodeId node, uint64_t keys, size_t value_bytes) {
  bench::Dataset dataset(value_bytes);
  uint64_t matching = 0;
  for_each_row(node, "key:", [&](const BasicRow<std::string>& row) {
    if (row.key == dataset.key(matching) && row.value == dataset.value(matching)) ++matching;
  });
  EXPECT_EQ(matching, keys) << "on node " << node.value;
}

void ClusterTest::expect_within_memory(NodeId node) {
  const std::string status = read_file("/proc/" + std::to_string(process_id(node)) + "/status");
  const std::string field = "VmHWM:";
  const size_t peak_kib = std::stoul(status.substr(status.find(field) + field.size()));
  RecordProperty("peak KiB of node " + id_of(node), std::to_string(peak_kib));
  EXPECT_TRUE(kSanitized || peak_kib * kKiB <= memory_mib_ * kMiB) << peak_kib << " KiB";
}

void ClusterTest::for_each_row(NodeId node, const std::string& prefix,
                               const cli::RowVisitor& visit) {
  Client reader = client();
  const cli::ClusterSurvey cluster = await_shards("a leader", &cli::ClusterSurvey::has_any_leader);
  std::vector<KeyValue> rows;
  await("a whole scan", [&] {
    rows.clear();
    try {
      cli::for_each_row(reader.cursor(KeyRange::with_prefix(prefix), {}, {.from = node.value}),
                        [&](const KeyValue& row) { rows.push_back(row); });
    } catch (const cli::Failure&) {
      if (!cluster.sharded()) throw;
      return false;  // a snapshot ends with a replica that moves
    }
    return true;
  });
  std::ranges::for_each(rows, visit);
}

void ClusterTest::expect_everywhere(Writer& writer) {
  const std::set<std::string> acknowledged = writer.finish();
  // No node need hold every shard. Node 0 is whoever leads, and `verify` vouches for the others.
  const bool sharded = await_shards("a map", &cli::ClusterSurvey::has_any_leader).sharded();
  for (const uint32_t id : sharded ? std::vector<uint32_t>{0} : voters()) {
    std::set<std::string> lost = acknowledged;
    for_each_row({id}, Writer::kPrefix, [&](const BasicRow<std::string>& row) {
      if (row.value == row.key) lost.erase(row.key);
    });
    EXPECT_THAT(lost, testing::IsEmpty()) << "on node " << id;
  }
  EXPECT_THAT(ikada({"verify"}), succeeds());
}

::testing::Matcher<Ended> stops_with(const std::string& reason) {
  return AnyOf(exits(2, reason), exits(3, reason));
}

}  // namespace ikada::tests
