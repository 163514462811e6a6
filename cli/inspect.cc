// `ikada inspect`: what a stopped node's files hold, and whether they are sound.

#include <fmt/format.h>

#include "cli/exit.h"
#include "cli/facts.h"
#include "cli/folders.h"
#include "cli/progress.h"
#include "cli/rescue.h"
#include "cli/text.h"
#include "rescue/examination.h"
#include "rescue/holdings.h"
#include "storage/rows.h"

namespace ikada::cli {
namespace {

using Facts = std::vector<Fact>;
using rescue::StoppedReplica;

void add(Facts& facts, const Facts& more) { facts.insert(facts.end(), more.begin(), more.end()); }

Facts file_facts(const std::string& prefix, const StoppedReplica::FileState& file,
                 TwinRecord::Format format) {
  return {{prefix + "_format", uint64_t{format.version}},
          {prefix + "_bytes", file.bytes},
          {prefix + "_valid_first_blocks", file.valid_first_blocks}};
}

Facts log_facts(const wal::Log& log) {
  const LogOutline& outline = log.outline();
  std::vector<std::string> members;
  for (const Member& member : outline.membership().members) {
    members.push_back(
        fmt::format("{} {} {}", member.id.value, to_string(member.address), name_of(member.seat)));
  }
  return {{"incarnation", to_hex(log.incarnation().value)},
          {"term", log.vote().term.value},
          {"voted_for", uint64_t{log.vote().candidate.value}},
          {"log_start", outline.start().index.value},
          {"last", outline.last().index.value},
          {"last_term", outline.last().term.value},
          {"commit", log.marked_commit().value},
          {"members", members}};
}

Facts checkpoint_facts(const storage::Store& store, const rescue::Examination& found) {
  const storage::Checkpoint& checkpoint = store.checkpoint();
  std::vector<std::string> keyspaces;
  for (const auto& [keyspace, usage] : found.keyspaces) {
    const bool own = keyspace == protocol::kSystemKeyspace;
    keyspaces.push_back(fmt::format("{}: {}, {}",
                                    own ? "request ids" : fmt::to_string(keyspace.value),
                                    counted(usage.keys, "key"), counted(usage.bytes, "byte")));
  }
  return {{"checkpoint", checkpoint.index.value},
          {"version", storage::ledger_in(checkpoint.state).version.value},
          {"root_page", checkpoint.root.page.page.value},
          {"tree_height", uint64_t{checkpoint.root.height}},
          {"rows", checkpoint.root.keys},
          {"keyspaces", keyspaces}};
}

void print_entry(Index index, const Entry& entry) {
  constexpr std::array kKinds{"no-op", "command", "part", "membership"};
  static_assert(kKinds.size() == static_cast<size_t>(EntryKind::kLast) + 1);
  print_line("{}\t{}\t{}\t{}", index.value, entry.term.value,
             kKinds.at(static_cast<size_t>(entry.kind)), entry.payload.size());
}

void print_key(const protocol::Row& row) {
  print_line("{}\t{}\t{}\t{}", storage::keyspace_of(row).value,
             escaped(storage::TreeKey::user_part(row.key)), row.version.value, row.value.size());
}

Facts all_facts(const dataplane::NodeSettings& node, ShardId shard, const StoppedReplica& replica,
                const rescue::Examination& found) {
  Facts facts{{"cluster", to_hex(node.cluster.value)},
              {"node", uint64_t{node.id.value}},
              {"shard", uint64_t{shard.value}}};
  if (replica.log() != nullptr) {
    add(facts, file_facts("log", replica.log_file(), wal::kFormat));
    add(facts, log_facts(*replica.log()));
  }
  if (replica.store() != nullptr) {
    add(facts, file_facts("pages", replica.pages_file(), storage::kFormat));
    facts.push_back({"pages_used", replica.store()->used_pages()});
    add(facts, checkpoint_facts(*replica.store(), found));
  }
  facts.push_back({"damage", found.damage});
  return facts;
}

struct Verdict {
  std::vector<std::string> damage;
  std::vector<ShardId> disjointed;  // whose log does not go on from the checkpoint
};

void inspect_replica(const dataplane::NodeSettings& node, ShardId shard,
                     const InspectOptions& options, Verdict& verdict) {
  StoppedReplica replica(node, shard);
  if (options.entries && replica.log() != nullptr) replica.for_each_entry(print_entry);
  const rescue::Examination found = [&] {
    Progress progress(!options.keys);
    uint64_t rows = 0;
    return rescue::examine(replica, [&](const protocol::Row& row) {
      options.keys ? print_key(row) : progress.show(++rows);
    });
  }();
  if (!options.entries && !options.keys)
    print_facts(all_facts(node, shard, replica, found), options.json);
  std::ranges::copy(found.damage, std::back_inserter(verdict.damage));
  if (!replica.joins_up()) verdict.disjointed.push_back(shard);
}

std::vector<ShardId> shards_to_inspect(const dataplane::NodeSettings& node,
                                       const InspectOptions& options) {
  std::vector<ShardId> shards = rescue::shards_held_by(node);
  if (options.shard) {
    std::erase_if(shards, [&](ShardId shard) { return shard.value != *options.shard; });
    if (shards.empty()) refuse(fmt::format("this node holds no shard {}", *options.shard));
  }
  if (options.entries && shards.size() > 1) {
    refuse("each shard has a log of its own; give --shard for one of " + shards_text(shards));
  }
  return shards;
}

}  // namespace

void inspect(const InspectOptions& options) {
  const dataplane::NodeSettings node = read_node_settings(options.folder);
  const std::vector<ShardId> shards = shards_to_inspect(node, options);
  if (shards.empty()) {
    return notice("Node {} has no files: it has never started, or holds no replica.",
                  node.id.value);
  }
  Verdict verdict;
  for (const ShardId shard : shards) {
    if (shard != shards.front() && !options.json && !options.keys) print_line("");
    inspect_replica(node, shard, options, verdict);
  }
  if (!verdict.damage.empty()) {
    throw Failure(Exit::kNo, fmt::format("{}", fmt::join(verdict.damage, "; ")));
  }
  if (verdict.disjointed.empty()) return notice("No damage was found.");
  notice(
      "No damage was found, but the log and the checkpoint of {} do not join up. The node needs "
      "its peers to catch up.",
      shards_text(verdict.disjointed));
}

}  // namespace ikada::cli
