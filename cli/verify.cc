#include "base/random.h"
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

// Gathers the members' digests from one survey after another.
class Collector {
 public:
  Collector(client::Admin& admin, Duration silence_limit)
      : admin_(admin), silence_limit_(silence_limit) {}

  // Returns whether every member that still answers has digested one and the same request.
  bool collect(const Survey& survey) {
    const Instant now = Instant::clock::now();
    members_ = survey.membership().members;
    for (const Member& member : members_) record(member.id, survey.of(member), now);
    if (now >= next_request_) request(survey, now);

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
    admin_.request_digests(survey.leader_address(), nonce);
  }

  client::Admin& admin_;
  Duration silence_limit_;
  Duration patience_{};
  Instant next_request_;
  std::vector<Member> members_;
  std::map<NodeId, Instant> last_heard_;
  std::map<uint64_t, std::map<NodeId, protocol::Digest>> by_nonce_;
};

void print_comparison(const Comparison& comparison) {
  std::vector<std::vector<std::string>> rows{{"NODE", "INDEX", "KEYS", "HASH"}};
  for (const auto& [node, digest] : comparison.digests) {
    const std::string id = std::to_string(node.value);
    if (digest) {
      rows.push_back({id, std::to_string(digest->index.value), std::to_string(digest->keys),
                      to_hex(digest->hash)});
    } else {
      rows.push_back({id, "-", "-", "not compared"});
    }
  }
  print_table(rows);
  if (comparison.complete() && !comparison.differs()) print_line("\nAll replicas are equal.");
}

}  // namespace

void verify(const ClientOptions& options) {
  const ClientSettings settings = options.admin_settings();
  Cluster cluster(settings);
  Collector collector(cluster.admin(), std::min(settings.timeout, ClientSettings().timeout));
  const bool in_time = cluster.await_with_leader(
      options.patient_deadline(), [&](const Survey& survey) { return collector.collect(survey); });

  const Comparison comparison = collector.result();
  options.json ? print_comparison_json(comparison) : print_comparison(comparison);
  if (comparison.differs()) throw Failure(Exit::kNo, "the replicas differ");
  if (!comparison.complete()) {
    throw Failure(Exit::kUnavailable, in_time ? "not a pass: a replica does not answer"
                                              : "not a pass: a replica did not finish in time");
  }
}

}  // namespace ikada::cli
