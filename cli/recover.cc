// `ikada recover`: a new cluster from the stopped survivors of an old one, which it only reads.

#include <iostream>
#include <set>

#include "base/shard_ids.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/progress.h"
#include "cli/rescue.h"
#include "cli/seeding.h"
#include "cli/survivors.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;
using dataplane::NodeSettings;
using rescue::StoppedReplica;

std::vector<NodeSettings> read_survivors(const std::vector<fs::path>& folders) {
  std::vector<NodeSettings> nodes;
  for (const fs::path& folder : folders) {
    NodeSettings node = read_stopped_node(folder);
    if (!nodes.empty() && node.cluster != nodes.front().cluster) {
      refuse(folder.string() + " is from another cluster than " + folders.front().string());
    }
    if (std::ranges::contains(nodes, node.id, &NodeSettings::id)) {
      refuse(fmt::format("node {} is named twice", node.id.value));
    }
    nodes.push_back(std::move(node));
  }
  return nodes;
}

// A new node at a survivor's address is set up like it, but never shares its files.
void inherit(const fs::path& survivor, bool same_address, client::TomlTable& options) {
  const client::TomlTable old = read_settings_file(survivor);
  for (const NodeOption& option : node_options()) {
    const bool applies = option.scope == NodeOption::Scope::kCluster ||
                         (same_address && !option.name.ends_with("_folder"));
    const client::Setting* setting = old.find(option.name);
    if (applies && setting != nullptr && options.find(option.name) == nullptr) {
      options.set(option.name, *setting);
    }
  }
}

void ask_consent() {
  flush_output();
  notice("The survivors' files will not be changed. Type yes to go on:");
  std::string answer;
  std::cin >> answer;
  if (answer != "yes") refuse("nothing was written; answer yes, or give --yes");
}

// Copies each shard from its best survivor. A shard's locks wait on rulings in other shards, and a
// new version on all the old ones, so each log is replayed twice, and only one shard is open at a
// time.
class Salvage {
 public:
  Salvage(const Survivors& survivors, const std::vector<NodeSettings>& nodes)
      : survivors_(survivors), seeding_(nodes), states_(survivors.shards()) {}

  void run() {
    for_each_shard([&](ShardId shard, StoppedReplica&, const storage::StateMachine& machine) {
      states_[shard.value] = {machine.ledger().version, machine.ledger().ticks};
      for (const auto& [txn, record] : machine.rulings().records()) rulings_[txn] = record.ruling;
    });
    seeding_.begin(states_, survivors_.last_written());
    {
      Progress progress(true);
      for_each_shard([&](ShardId shard, StoppedReplica& replica, const storage::StateMachine&) {
        settle(replica);
        replica.read_rows([&](Bytes rows) {
          seeding_.add(shard, rows);
          progress.show(seeding_.rows());
        });
      });
    }
    seeding_.finish();
    if (settled_.empty()) return;
    const auto ruled =
        std::ranges::count_if(settled_, [&](auto txn) { return rulings_.contains(txn); });
    print_line("Of {} under way across shards, {} took effect and the rest did not.",
               counted(settled_.size(), "transaction"), ruled);
  }

 private:
  void for_each_shard(auto visit) {
    for (const ShardId shard : shard_ids(survivors_.shards())) {
      const std::optional<Survivors::Source> source = survivors_.source_of(shard);
      if (!source) continue;
      StoppedReplica replica(source->node, shard, seeding_.scratch_folder());
      if (replica.store() == nullptr) refuse(replica.pages_file().damage);
      visit(shard, replica, replica.replay(source->last_entry, [&] { seeding_.heed_signals(); }));
    }
  }

  void settle(StoppedReplica& replica) {
    for (const protocol::TxnId& txn : replica.prepared()) {
      const auto found = rulings_.find(txn);
      replica.finish({txn, found != rulings_.end() ? found->second : protocol::Ruling::kAbort});
      settled_.insert(txn);
    }
  }

  const Survivors& survivors_;
  Seeding seeding_;
  std::vector<protocol::BackupState> states_;
  std::map<protocol::TxnId, protocol::Ruling> rulings_;  // an abort leaves none
  std::set<protocol::TxnId> settled_;
};

}  // namespace

void recover(const std::vector<fs::path>& folders, NewCluster cluster, bool yes) {
  const std::vector<NodeSettings> old = read_survivors(folders);
  const size_t shards = std::ranges::max(old, {}, &NodeSettings::shards).shards;
  cluster.shards = cluster.shards.value_or(shards);
  if (cluster.addresses.empty()) {
    for (const NodeSettings& node : old) cluster.addresses.push_back(to_string(node.address));
  }
  cluster.heritage.inherit = [&](Address address, client::TomlTable& settings) {
    for (size_t n = 0; n < old.size(); ++n) {
      inherit(folders[n], old[n].address == address, settings);
    }
  };
  cluster.heritage.fill = [&](const std::vector<NodeSettings>& nodes) {
    const Survivors survivors(old, shards);
    survivors.explain();
    if (!yes) ask_consent();
    Salvage(survivors, nodes).run();
  };
  init(cluster);
}

}  // namespace ikada::cli
