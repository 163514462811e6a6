#include <fmt/format.h>

#include "base/random.h"
#include "base/shard_ids.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/json.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

// A guess at the time that a digest takes. A wrong one only costs a repeat.
constexpr Duration kFirstPatience = 2s;
constexpr Duration kPatiencePerKey = 2us;

// Gathers the digests of one shard's members from one survey after another.
class Collector {
 public:
  Collector(Cluster& cluster, Duration silence_limit)
      : cluster_(cluster), silence_limit_(silence_limit) {}

  // Returns whether every member that still answers has digested one and the same request, or
  // none can for want of a leader.
  bool collect(const Survey& survey) {
    const Instant now = Instant::clock::now();
    members_ = survey.membership().members;
    for (const Member& member : members_) record(member.id, survey.of(member), now);
    if (survey.has_leader() || !led_at_) led_at_ = now;
    if (now - *led_at_ >= silence_limit_) return true;
    if (survey.has_leader() && now >= next_request_) request(survey, now);

    const Comparison best = result();
    return std::ranges::all_of(best.digests, [&](const auto& entry) {
      return entry.second || now - last_heard_.at(entry.first) >= silence_limit_;
    });
  }

  // For the request that the most members have digested.
  Comparison result() const {
    const auto& best = std::ranges::max_element(by_nonce_, {}, [](const auto& r) {
                         return r.second.size();
                       })->second;
    Comparison comparison;
    for (const Member& member : members_) {
      auto& digest = comparison.digests[member.id];
      if (best.contains(member.id)) digest = best.at(member.id);
    }
    return comparison;
  }

 private:
  void record(NodeId node, const protocol::ReplicaStatus* status, Instant now) {
    last_heard_.try_emplace(node, now);
    if (status == nullptr) return;
    last_heard_[node] = now;
    const auto round = by_nonce_.find(status->digest.nonce);
    if (round != by_nonce_.end()) round->second[node] = status->digest;
  }

  // A request can be lost, or skipped by a replica that restores a snapshot, and neither can be
  // told from a slow digest. Doubling the wait lets a store of any size finish one.
  void request(const Survey& survey, Instant now) {
    const auto keys = static_cast<int64_t>(survey.leader().keys);
    patience_ = std::max(2 * patience_, kFirstPatience + keys * kPatiencePerKey);
    next_request_ = now + patience_;
    const uint64_t nonce = fresh_seed();
    by_nonce_.try_emplace(nonce);
    cluster_.request_digests(survey, nonce);
  }

  Cluster& cluster_;
  Duration silence_limit_;
  Duration patience_{};
  Instant next_request_;
  std::optional<Instant> led_at_;
  std::vector<Member> members_;
  std::map<NodeId, Instant> last_heard_;
  std::map<uint64_t, std::map<NodeId, protocol::Digest>> by_nonce_{{fresh_seed(), {}}};
};

Table::value_type columns_of(const std::optional<protocol::Digest>& digest) {
  if (!digest) return {"-", "-", "not compared"};
  return {std::to_string(digest->index.value), std::to_string(digest->keys), to_hex(digest->hash)};
}

Table table_of(const Comparison& only) {
  Table table{{"NODE", "INDEX", "KEYS", "HASH"}};
  for (const auto& [node, digest] : only.digests) {
    table.push_back(columns_of(digest));
    table.back().insert(table.back().begin(), std::to_string(node.value));
  }
  return table;
}

// The nodes that agree share a row.
Table table_of(const std::vector<Comparison>& by_shard) {
  Table table{{"SHARD", "NODES", "INDEX", "KEYS", "HASH"}};
  for (size_t shard = 0; shard < by_shard.size(); ++shard) {
    std::map<Table::value_type, std::vector<uint32_t>> groups;
    for (const auto& [node, digest] : by_shard[shard].digests) {
      groups[columns_of(digest)].push_back(node.value);
    }
    for (const auto& [columns, nodes] : groups) {
      table.push_back({std::to_string(shard), fmt::format("{}", fmt::join(nodes, " "))});
      std::ranges::copy(columns, std::back_inserter(table.back()));
    }
  }
  return table;
}

// Such as " in shard 3", or nothing if there is only one.
std::string where(const std::vector<Comparison>& by_shard, auto holds) {
  std::vector<ShardId> shards;
  for (const ShardId id : shard_ids(by_shard.size())) {
    if (std::invoke(holds, by_shard[id.value])) shards.push_back(id);
  }
  return by_shard.size() > 1 ? " in " + shards_text(shards) : "";
}

void conclude(const std::vector<Comparison>& by_shard, bool in_time) {
  if (std::ranges::any_of(by_shard, &Comparison::differs)) {
    throw Failure(Exit::kNo, "the replicas differ" + where(by_shard, &Comparison::differs));
  }
  if (std::ranges::all_of(by_shard, &Comparison::complete)) return;
  throw Failure(Exit::kUnavailable,
                fmt::format("not a pass: a replica {}{}",
                            in_time ? "does not answer" : "did not finish in time",
                            where(by_shard, std::not_fn(&Comparison::complete))));
}

}  // namespace

void verify(const ClientOptions& options) {
  const ClientSettings settings = options.admin_settings();
  Cluster cluster(settings);
  const Duration silence_limit = std::min(settings.timeout, ClientSettings().timeout);
  std::map<ShardId, Collector> collectors;
  std::set<ShardId> finished;
  const bool in_time = repeat_until(options.patient_deadline(), [&] {
    const ClusterSurvey survey = cluster.survey_all_with_any_leader();
    for (const Survey& shard : survey.shards()) {
      Collector& own = collectors.try_emplace(shard.id(), cluster, silence_limit).first->second;
      if (!finished.contains(shard.id()) && own.collect(shard)) finished.insert(shard.id());
    }
    return finished.size() == collectors.size();
  });

  std::vector<Comparison> by_shard;
  by_shard.reserve(collectors.size());
  for (const auto& [shard, collector] : collectors) by_shard.push_back(collector.result());
  if (options.json) {
    print_comparisons_json(by_shard);
  } else {
    print_table(by_shard.size() > 1 ? table_of(by_shard) : table_of(by_shard.front()));
  }
  conclude(by_shard, in_time);
  if (!options.json) print_line("\nAll replicas are equal.");
}

}  // namespace ikada::cli
