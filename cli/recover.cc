// `ikada recover`: a new cluster from the stopped survivors of an old one, which it only reads.

#include <fmt/format.h>
#include <sys/stat.h>

#include <deque>
#include <iostream>

#include "cli/exit.h"
#include "cli/facts.h"
#include "cli/folders.h"
#include "cli/progress.h"
#include "cli/rescue.h"
#include "cli/seeding.h"
#include "cli/text.h"
#include "rescue/examination.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;
using dataplane::NodeSettings;

std::vector<NodeSettings> read_survivors(const std::vector<fs::path>& folders) {
  std::vector<NodeSettings> nodes;
  for (const fs::path& folder : folders) {
    NodeSettings node = read_node_settings(folder);
    if (!nodes.empty() && node.cluster != nodes.front().cluster) {
      refuse(folder.string() + " is from another cluster than " + folders.front().string());
    }
    if (std::ranges::count(nodes, node.id, &NodeSettings::id) > 0) {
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

// Zero if it has no log.
uint64_t last_written(const NodeSettings& node) {
  struct stat facts{};
  return stat((node.log_folder / "log").c_str(), &facts) == 0 ? facts.st_mtim.tv_sec : 0;
}

// The survivors, locked and examined, and the one to go on from.
class Survivors {
 public:
  explicit Survivors(std::vector<NodeSettings> nodes) : nodes_(std::move(nodes)) {
    Progress progress(true);
    uint64_t rows = 0;
    for (const NodeSettings& node : nodes_) {
      found_.push_back(rescue::examine(replicas_.emplace_back(node),
                                       [&](const protocol::Row&) { progress.show(++rows); }));
    }
    rescue::drop_replaced_entries(found_);
    best_ = rescue::most_advanced(found_);
  }

  // Refuses if none is of use.
  void explain() const {
    for (size_t n = 0; n < nodes_.size(); ++n) describe(n);
    if (!best_) refuse("no survivor holds sound data; restore a backup with `ikada restore`");
    const Index reach = last_entry();
    const Index committed = std::ranges::max(found_, {}, &rescue::Examination::committed).committed;
    print_line("\nThe new cluster will hold what node {} has, up to entry {}.", best().id.value,
               reach.value);
    if (reach < committed) {
      print_line("- LOST: entries {} to {}, which were committed.", reach.value + 1,
                 committed.value);
    }
    explain_absent_voters();
    if (reach > committed) {
      print_line("- Entries {} to {} take effect, though they may never have been acknowledged.",
                 committed.value + 1, reach.value);
    }
    print_line("- It has a new identity and new keys, so every client needs its new settings.");
    print_line("- The old nodes must stay down: two clusters would each take writes.\n");
  }

  const NodeSettings& best() const { return nodes_[*best_]; }
  Index last_entry() const { return found_[*best_].reach->index; }

 private:
  void describe(size_t n) const {
    const rescue::Examination& found = found_[n];
    const uint64_t written = last_written(nodes_[n]);
    print_line("Node {} {}{}.", nodes_[n].id.value,
               found.reach ? fmt::format("reaches entry {}", found.reach->index.value)
                           : "has no data that can be used",
               written > 0 ? "; its log was last written at " + utc_text(written) : "");
    for (const std::string& damage : found.damage) print_line("  {}", damage);
  }

  // Every acknowledged write is on a majority, so any majority has them all.
  void explain_absent_voters() const {
    const wal::Log* log = replicas_[*best_].log();
    const Membership membership = log != nullptr ? log->outline().membership() : Membership{};
    std::vector<uint32_t> absent;
    size_t present = 0;
    for (const Member& member : membership.members) {
      if (!member.votes()) continue;
      is_whole(member) ? void(++present) : absent.push_back(member.id.value);
    }
    if (present > absent.size() && (!membership.joint() || absent.empty())) {
      return print_line("- These are a majority, so nothing is lost. They could just be started.");
    }
    print_line(
        "- MAY BE LOST: acknowledged writes that reached only {}.",
        absent.empty() ? "other nodes" : fmt::format("node {}", fmt::join(absent, " and node ")));
  }

  bool is_whole(const Member& member) const {
    const size_t n = std::ranges::find(nodes_, member.id, &NodeSettings::id) - nodes_.begin();
    return n < nodes_.size() && found_[n].damage.empty() && replicas_[n].joins_up() &&
           replicas_[n].log()->incarnation() == member.incarnation;
  }

  std::vector<NodeSettings> nodes_;
  std::deque<rescue::StoppedReplica> replicas_;
  std::vector<rescue::Examination> found_;
  std::optional<size_t> best_;
};

void ask_consent() {
  flush_output();
  notice("The survivors' files will not be changed. Type yes to go on:");
  std::string answer;
  std::cin >> answer;
  if (answer != "yes") refuse("nothing was written; answer yes, or give --yes");
}

void copy_data(const NodeSettings& survivor, Index last, const std::vector<NodeSettings>& nodes) {
  Seeding seeding(nodes);
  rescue::StoppedReplica replica(survivor, seeding.scratch_folder());
  if (replica.store() == nullptr) refuse(replica.pages_file().damage);
  const storage::Ledger ledger = replica.replay(last, [&] { seeding.heed_signals(); });
  seeding.begin(ledger.version, ledger.ticks, last_written(survivor));
  {
    Progress progress(true);
    replica.read_rows([&](Bytes rows) {
      seeding.add(rows);
      progress.show(seeding.rows());
    });
  }
  seeding.finish();
}

}  // namespace

void recover(const RescueOptions& options, NewCluster cluster) {
  const std::vector<NodeSettings> old = read_survivors(options.folders);
  if (cluster.addresses.empty()) {
    for (const NodeSettings& node : old) cluster.addresses.push_back(to_string(node.address));
  }
  cluster.heritage.inherit = [&](Address address, client::TomlTable& settings) {
    for (size_t n = 0; n < old.size(); ++n) {
      inherit(options.folders[n], old[n].address == address, settings);
    }
  };
  cluster.heritage.fill = [&](const std::vector<NodeSettings>& nodes) {
    const Survivors survivors(old);
    survivors.explain();
    if (!options.yes) ask_consent();
    copy_data(survivors.best(), survivors.last_entry(), nodes);
  };
  init(cluster);
}

}  // namespace ikada::cli
