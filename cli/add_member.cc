// `member add` and `member replace`. Each step first looks at what is done already, so that running
// an interrupted command again resumes it.

#include <algorithm>

#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/key_files.h"
#include "cli/members.h"
#include "cli/text.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

constexpr Duration kProgressInterval = 1s;

Index match_of(const protocol::ReplicaStatus& leader, NodeId node) {
  const auto found = std::ranges::find(leader.followers, node, &protocol::FollowerStatus::node);
  return found == leader.followers.end() ? Index{} : found->match;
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
    const Survey survey = cluster_.survey_with_leader();
    check_ever_a_member(survey, request_.replaces);
    address_ = request_.address.empty() ? member_of(survey, request_.replaces).address
                                        : client::node_address({request_.address, "ADDRESS"});
    cluster_.watch(address_);

    const Member* known = member_at(survey, address_, request_.replaces);
    if (known != nullptr && known->votes() && !prepared_before(*known)) {
      refuse_taken_address(*known);
    }
    const Member newcomer = known != nullptr ? *known : admit_as_learner(survey);
    await_catch_up(newcomer);
    if (!request_.learner) promote(newcomer.id);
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

  void check_room(const Survey& survey) const {
    const std::vector<Member>& members = survey.membership().members;
    if (request_.replaces) {
      const Member& old = member_of(survey, request_.replaces);
      if (old.address == address_ && survey.of(old) != nullptr) {
        refuse(
            fmt::format("node {} still runs at {}; stop it, or give the new node another address",
                        old.id.value, to_string(address_)));
      }
    } else if (!request_.learner &&
               std::cmp_equal(std::ranges::count_if(members, &Member::votes), kMaxVoters)) {
      refuse(fmt::format("a cluster has at most {} voters", kMaxVoters));
    }
  }

  void prepare_folder(const Member& newcomer) const {
    if (prepared_before(newcomer)) return;
    NodePlan plan{folder_for(newcomer.id), {settings_.cluster}, newcomer.id, address_};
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

  Incarnation await_start(NodeId id) {
    notice(
        "Start node {} on the host that has {}, with a copy of its folder:\n\n"
        "  ikada serve {}\n\nWaiting for it to answer...",
        id.value, ip_to_string(address_.ip), for_shell(folder_for(id)));
    Incarnation incarnation;
    const bool started = cluster_.await(deadline_, [&](const Survey& survey) {
      const protocol::ReplicaStatus* status = survey.of({id, address_});
      if (status != nullptr) incarnation = status->incarnation;
      return status != nullptr;
    });
    if (!started) give_up(id, "answer");
    return incarnation;
  }

  // A learner may share the address of the dead member that it replaces: every message between
  // replicas names the incarnation that it is for.
  Member admit_as_learner(const Survey& survey) {
    check_room(survey);
    Member newcomer{{survey.membership().newest_id.value + 1}, address_, {}, Seat::kLearner};
    prepare_folder(newcomer);
    newcomer.incarnation = await_start(newcomer.id);
    cluster_.change_members([&](std::vector<Member>& members) {
      const auto listed = std::ranges::find(members, newcomer.id, &Member::id);
      if (listed == members.end()) return members.push_back(newcomer);
      if (listed->incarnation != newcomer.incarnation) {
        refuse("another new node has taken this one's id; delete its folder and try again");
      }
    });
    notice("Node {} has joined as a learner.", newcomer.id.value);
    return newcomer;
  }

  // Under load the log never stops growing, so the mark is what was committed one survey ago.
  void await_catch_up(const Member& newcomer) {
    std::optional<Index> mark;
    Instant next_report = Instant::clock::now() + kProgressInterval;
    const bool caught_up = cluster_.await_with_leader(deadline_, [&](const Survey& survey) {
      const protocol::ReplicaStatus* status = survey.of(member_of(survey, newcomer.id));
      if (const Instant now = Instant::clock::now(); now >= next_report) {
        next_report = now + kProgressInterval;
        report_progress(survey.leader(), newcomer.id, status);
      }
      const std::optional<Index> goal = std::exchange(mark, survey.leader().commit);
      return goal && status != nullptr && status->applied >= *goal;
    });
    if (!caught_up) give_up(newcomer.id, "catch up");
  }

  static void report_progress(const protocol::ReplicaStatus& leader, NodeId id,
                              const protocol::ReplicaStatus* status) {
    if (status == nullptr) return notice("Node {} does not answer.", id.value);
    notice("Node {} is {}: it has stored {} and applied {} of {} entries.", id.value,
           name_of(status->condition), match_of(leader, id).value, status->applied.value,
           leader.commit.value);
  }

  void promote(NodeId id) {
    cluster_.change_members([&](std::vector<Member>& members) {
      const auto listed = std::ranges::find(members, id, &Member::id);
      if (listed == members.end()) refuse(fmt::format("node {} was removed meanwhile", id.value));
      listed->seat = Seat::kVoter;
      std::erase_if(members, [&](const Member& member) { return member.id == request_.replaces; });
    });
    notice("Node {} is now a voter{}.", id.value,
           request_.replaces ? fmt::format(" in place of node {}", request_.replaces.value) : "");
  }

  [[noreturn]] static void give_up(NodeId id, std::string_view step) {
    throw Failure(Exit::kUnavailable,
                  fmt::format("node {} did not {} in time; run this command again to resume",
                              id.value, step));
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
