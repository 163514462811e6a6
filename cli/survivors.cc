#include "cli/survivors.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/shard_ids.h"
#include "cli/exit.h"
#include "cli/facts.h"
#include "cli/progress.h"
#include "cli/text.h"
#include "rescue/holdings.h"

namespace ikada::cli {
namespace {

using dataplane::FileKind;
using dataplane::NodeSettings;
using rescue::Examination;

// Zero if it has no such log.
uint64_t log_written_at(const NodeSettings& node, ShardId shard) {
  struct stat facts{};
  const bool there = stat(path_of(node, {FileKind::kLog, shard}).c_str(), &facts) == 0;
  return there ? facts.st_mtim.tv_sec : 0;
}

}  // namespace

Survivors::Survivors(std::vector<NodeSettings> nodes, size_t shards) : nodes_(std::move(nodes)) {
  for (const ShardId id : shard_ids(shards)) shards_.push_back({id});
  Progress progress(true);
  uint64_t rows = 0;
  for (const NodeSettings& node : nodes_) {
    bool locked = false;
    for (const ShardId id : rescue::shards_held_by(node)) {
      const std::filesystem::path pages = path_of(node, {FileKind::kPages, id});
      if (id.value >= shards) {
        refuse(fmt::format("{} is of shard {}, but no survivor's identity.toml tells of so many",
                           pages.string(), id.value));
      }
      if (exists(pages) && !std::exchange(locked, true)) locks_.emplace_back(pages, "");
      rescue::StoppedReplica replica(node, id);
      shards_[id.value].holders.push_back(&node);
      shards_[id.value].found.push_back(
          rescue::examine(replica, [&](const protocol::Row&) { progress.show(++rows); }));
    }
  }
  for (Shard& shard : shards_) {
    rescue::drop_replaced_entries(shard.found);
    shard.best = rescue::most_advanced(shard.found);
  }
}

std::optional<Survivors::Source> Survivors::source_of(ShardId id) const {
  const Shard& shard = shards_[id.value];
  if (!shard.best) return std::nullopt;
  return Source{*shard.holders[*shard.best], shard.found[*shard.best].reach->index};
}

uint64_t Survivors::last_written() const {
  uint64_t latest = 0;
  for (const Shard& shard : shards_) {
    for (const auto* node : shard.holders)
      latest = std::max(latest, log_written_at(*node, shard.id));
  }
  return latest;
}

void Survivors::explain() const {
  const bool any = std::ranges::any_of(shards_, [](const Shard& s) { return s.best.has_value(); });
  if (shards_.size() > 1) {
    explain_several();
  } else {
    describe_holders(shards_.front(), "");
    if (any) print_line(""), explain_choice(shards_.front(), "");
  }
  if (!any) refuse("no survivor holds sound data; restore a backup with `ikada restore`");
  print_line("- It has a new identity and new keys, so every client needs its new settings.");
  print_line("- The old nodes must stay down: two clusters would each take writes.\n");
}

void Survivors::explain_several() const {
  std::vector<ShardId> lost;
  std::vector<ShardId> doubtful;
  for (const Shard& shard : shards_) {
    print_line("Shard {}:", shard.id.value);
    describe_holders(shard, "  ");
    if (!shard.best) {
      print_line("  No survivor holds sound data of it.");
      lost.push_back(shard.id);
    } else if (!explain_choice(shard, "  ")) {
      doubtful.push_back(shard.id);
    }
  }
  print_line("\nOf the new cluster as a whole:");
  if (!lost.empty()) print_line("- LOST: every key of {}.", shards_text(lost));
  if (!doubtful.empty()) print_line("- MAY BE LOST: the last writes to {}.", shards_text(doubtful));
  if (lost.empty() && doubtful.empty()) {
    print_line("- Nothing is lost, and every transaction is whole.");
  } else {
    print_line("- MAY BE HALF APPLIED: transactions across shards of which a part is lost.");
  }
  print_line(
      "- A transaction that is under way ends as its home shard ruled. No key stays locked.");
}

void Survivors::describe_holders(const Shard& shard, std::string_view indent) {
  for (size_t n = 0; n < shard.holders.size(); ++n) {
    const Examination& found = shard.found[n];
    const uint64_t written = log_written_at(*shard.holders[n], shard.id);
    print_line("{}Node {} {}{}.", indent, shard.holders[n]->id.value,
               found.reach ? fmt::format("reaches entry {}", found.reach->index.value)
                           : "has no data that can be used",
               written > 0 ? "; its log was last written at " + utc_text(written) : "");
    for (const std::string& damage : found.damage) print_line("{}  {}", indent, damage);
  }
}

// Returns whether nothing that was acknowledged can be lost.
bool Survivors::explain_choice(const Shard& shard, std::string_view indent) {
  const Index reach = shard.found[*shard.best].reach->index;
  const Index committed = std::ranges::max(shard.found, {}, &Examination::committed).committed;
  print_line("{}The new cluster will hold what node {} has, up to entry {}.", indent,
             shard.holders[*shard.best]->id.value, reach.value);
  if (reach < committed) {
    print_line("{}- LOST: entries {} to {}, which were committed.", indent, reach.value + 1,
               committed.value);
  }
  const bool majority = explain_absent_voters(shard, indent);
  if (reach > committed) {
    print_line("{}- Entries {} to {} take effect, though they may never have been acknowledged.",
               indent, committed.value + 1, reach.value);
  }
  return majority && reach >= committed;
}

// Every acknowledged write is on a majority, so any majority has them all.
bool Survivors::explain_absent_voters(const Shard& shard, std::string_view indent) {
  const std::optional<LogOutline>& log = shard.found[*shard.best].log;
  const Membership membership = log ? log->membership() : Membership{};
  const auto is_whole = [&](const Member& member) {
    return std::ranges::contains(shard.found, member.incarnation, &Examination::whole_as);
  };
  std::vector<uint32_t> absent;
  size_t present = 0;
  for (const Member& member : membership.members) {
    if (!member.votes()) continue;
    is_whole(member) ? void(++present) : absent.push_back(member.id.value);
  }
  if (present > absent.size() && (!membership.joint() || absent.empty())) {
    print_line("{}- These are a majority, so nothing is lost. They could just be started.", indent);
    return true;
  }
  print_line(
      "{}- MAY BE LOST: acknowledged writes that reached only {}.", indent,
      absent.empty() ? "other nodes" : fmt::format("node {}", fmt::join(absent, " and node ")));
  return false;
}

}  // namespace ikada::cli
