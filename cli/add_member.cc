// `member add` and `member replace`. Each step first looks at what is done already, so that running
// an interrupted command again resumes it.

#include <algorithm>

#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/key_files.h"
#include "cli/members.h"
#include "cli/mover.h"
#include "cli/text.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

// With one shard, a new node is one more voter. With several it takes over a share of the replicas,
// unless the others all hold every shard and are a count that one more improves.
size_t voters_with(const ClusterSurvey& survey, NodeId newcomer) {
  NodeSet others;
  for (const ClusterSurvey::Node& node : survey.nodes()) {
    if (node.member.votes() && node.member.id != newcomer) others.insert(node.member.id);
  }
  const bool everywhere = std::ranges::all_of(survey.layout(), [&](const Holders& shard) {
    return std::ranges::includes(shard.voters, others);
  });
  const bool improves =
      others.size() == 1 || (others.size() % 2 == 0 && others.size() < kMaxVoters);
  return !survey.sharded() || (everywhere && improves) ? others.size() + 1 : survey.replicas();
}

class Admission {
 public:
  Admission(const ClientOptions& options, const NewMember& request)
      : options_(options),
        request_(request),
        settings_(options.admin_settings()),
        deadline_(options.patient_deadline()),
        cluster_(settings_) {}

  void run() {
    const ClusterSurvey before = cluster_.survey_all_with_leaders();
    check_ever_a_member(before, request_.replaces);
    address_ = request_.address.empty() ? member_of(before, request_.replaces).member.address
                                        : client::node_address({request_.address, "ADDRESS"});
    cluster_.watch(address_);
    const NodeId id = find_or_start(cluster_.survey_all_with_leaders());

    const ClusterSurvey survey = cluster_.survey_all_with_leaders();
    Mover mover(cluster_, survey, deadline_);
    mover.introduce({id, address_});
    if (request_.learner) {
      for (const Survey& shard : survey.shards()) mover.copy_to_learner(shard.id(), id);
      notice("Node {} has joined as a learner.", id.value);
    } else if (request_.replaces) {
      mover.carry_out(succession(survey, id, mover));
      notice("Node {} is now in place of node {}.", id.value, request_.replaces.value);
    } else {
      mover.carry_out(share_for(survey, id));
      notice("Node {} is now a voter.", id.value);
    }
    report_members(options_, cluster_);
  }

 private:
  fs::path folder_for(NodeId id) const {
    if (!request_.folder.empty()) return request_.folder;
    return node_folder(fs::path(options_.config).parent_path(), id);
  }

  // Whether an earlier run of this command wrote the folder for `member`.
  bool prepared_before(const Member& member) const {
    const fs::path folder = folder_for(member.id);
    if (!holds_node(folder)) return false;
    const dataplane::NodeSettings node = read_node(folder);
    return node.cluster.value == settings_.cluster && node.id == member.id &&
           node.address == member.address && node.founders.empty();
  }

  NodeId find_or_start(const ClusterSurvey& survey) {
    if (const Member* known = member_at(survey, address_, request_.replaces)) {
      // An idle node that is taken in has no folder from here to be known by.
      const bool takes_share = survey.sharded() && !request_.replaces && !request_.learner;
      const bool interrupted =
          !known->votes() || prepared_before(*known) || (takes_share && survey.answers(*known));
      if (!interrupted) refuse_taken_address(*known);
      check_voters(survey, known->id);
      return known->id;
    }
    check_room(survey);
    // The only shard does not take back a node that it has removed.
    for (const Member& idle : survey.idle_nodes()) {
      const bool usable = survey.sharded() || survey.spare_nodes().contains(idle.id);
      if (idle.address == address_ && usable) return idle.id;
    }
    const Member newcomer{{survey.newest_id().value + 1}, address_};
    prepare_folder(newcomer, survey.shards().size());
    await_start(newcomer);
    return newcomer.id;
  }

  void check_room(const ClusterSurvey& survey) const {
    if (request_.replaces) {
      const Member& old = member_of(survey, request_.replaces).member;
      if (old.address == address_ && survey.answers(old)) {
        refuse(
            fmt::format("node {} still runs at {}; stop it, or give the new node another address",
                        old.id.value, to_string(address_)));
      }
    } else if (survey.nodes().size() >= kMaxNodes) {
      refuse(fmt::format("a cluster has at most {} nodes", kMaxNodes));
    }
    check_voters(survey, {});
    const auto is_full = [](const Survey& shard) {
      return shard.membership().members.size() >= kMaxMembers;
    };
    if (std::ranges::any_of(survey.shards(), is_full)) {
      refuse(fmt::format("a shard has at most {} voters and learners; remove a learner first",
                         kMaxMembers));
    }
  }

  void check_voters(const ClusterSurvey& survey, NodeId newcomer) const {
    if (!request_.replaces && !request_.learner && voters_with(survey, newcomer) > kMaxVoters) {
      refuse(fmt::format("a shard has at most {} voters", kMaxVoters));
    }
  }

  void prepare_folder(const Member& newcomer, size_t shards) const {
    if (prepared_before(newcomer)) return;
    const fs::path folder = folder_for(newcomer.id);
    if (holds_node(folder)) {
      refuse(
          fmt::format("{} holds a node for {} and is never overwritten. If a `member` command that "
                      "was given up wrote it, delete it; otherwise name another folder with --dir",
                      folder.string(), to_string(read_node_settings(folder).address)));
    }
    NodePlan plan{folder, {settings_.cluster}, newcomer.id, address_};
    plan.shards = shards;
    plan.options = options_from(request_.flags, 0, 1);
    const client::TomlTable shared = client::read_client_file(options_.config);
    for (const NodeOption& option : node_options()) {
      if (const client::Setting* setting = shared.find(option.name)) {
        plan.options.set(option.name, *setting);
      }
    }
    plan.keys = keys_beside(options_.config, settings_);
    create_node(plan);
  }

  void await_start(const Member& node) {
    notice(
        "Start node {} on the host that has {}, with a copy of its folder:\n\n"
        "  ikada serve {}\n\nWaiting for it to answer...",
        node.id.value, ip_to_string(address_.ip), for_shell(folder_for(node.id)));
    if (!repeat_until(deadline_, [&] { return cluster_.survey_all().answers(node); })) {
      give_up_on(node.id, "answer");
    }
  }

  static std::vector<Move> share_for(const ClusterSurvey& survey, NodeId id) {
    if (!survey.sharded()) return {{{}, {}, id}};
    NodeSet takers = survey.takers();
    takers.insert(id);
    std::vector<Move> moves = plan_for(survey, takers, voters_with(survey, id));
    if (survey.find(id) == nullptr && !std::ranges::contains(moves, id, &Move::to)) {
      refuse(fmt::format("there are too few replicas to give node {} one; use `ikada shard move`",
                         id.value));
    }
    return moves;
  }

  // With several shards, a learner is succeeded by a learner, which is copied here.
  std::vector<Move> succession(const ClusterSurvey& survey, NodeId id, Mover& mover) const {
    std::vector<Move> moves;
    for (const Survey& shard : survey.shards()) {
      const Member* old = shard.membership().find(request_.replaces);
      if (old == nullptr) continue;
      const bool votes = old->votes() || !survey.sharded();
      if (!votes) mover.copy_to_learner(shard.id(), id);
      moves.push_back({shard.id(), old->id, votes ? id : NodeId{}});
    }
    return moves;
  }

  const ClientOptions& options_;
  const NewMember& request_;
  ClientSettings settings_;
  Instant deadline_;
  Cluster cluster_;
  Address address_;
};

}  // namespace

void add_member(const ClientOptions& options, const NewMember& member) {
  Admission(options, member).run();
}

}  // namespace ikada::cli
