#include "cli/cluster.h"

#include <algorithm>
#include <thread>

#include "cli/exit.h"

namespace ikada::cli {
namespace {

constexpr Duration kPollInterval = 20ms;

// A new leader, or one whose followers lag for a moment, refuses what it will soon accept.
constexpr Duration kRefusalPatience = 2s;

Instant now() { return Instant::clock::now(); }

bool repeat_until(Instant deadline, const std::function<bool()>& done) {
  while (!done()) {
    if (now() >= deadline) return false;
    std::this_thread::sleep_for(kPollInterval);
  }
  return true;
}

// What the leaders' replies so far say about a change that is not yet seen to be made.
class Attempts {
 public:
  void record(const std::optional<protocol::AdminReply>& reply) {
    refusal_ = reply ? reply->refusal : "";
    if (refusal_.empty()) may_have_begun_ = true;
    refused_since_ = refusal_.empty() ? kNever : std::min(refused_since_, now());
  }

  // Any refusal may have been of a resend, so it no longer stands.
  void lose_sight() {
    if (refused_since_ != kNever) record(std::nullopt);
  }

  bool firmly_refused() const { return now() - kRefusalPatience > refused_since_; }

  Failure failure(const Survey& survey) const {
    if (!refusal_.empty()) return {Exit::kRefused, refusal_};
    if (may_have_begun_) {
      return {Exit::kUnknown, "the change did not finish in time, but may yet; see `ikada status`"};
    }
    return {Exit::kUnavailable, survey.has_leader()
                                    ? "another change of membership did not finish in time"
                                    : survey.why_no_leader()};
  }

 private:
  bool may_have_begun_ = false;
  std::string refusal_;
  Instant refused_since_ = kNever;
};

}  // namespace

Cluster::Cluster(const ClientSettings& settings)
    : admin_(settings),
      timeout_(settings.timeout),
      known_(admin_.configured_nodes().begin(), admin_.configured_nodes().end()) {}

Survey Cluster::survey() {
  known_.insert(watched_.begin(), watched_.end());
  std::vector<Address> unasked(known_.begin(), known_.end());
  Survey survey({});
  while (!unasked.empty()) {
    Survey::Answers answers = admin_.statuses(std::exchange(unasked, {}), kAnswerPatience);
    answers.insert(survey.answers().begin(), survey.answers().end());
    survey = Survey(std::move(answers));
    for (const Member& member : survey.membership().members) {
      if (known_.insert(member.address).second) unasked.push_back(member.address);
    }
  }
  return survey;
}

Survey Cluster::survey_with_leader() {
  Survey found({});
  if (!repeat_until(now() + timeout_, [&] { return (found = survey()).has_leader(); })) {
    throw Failure(Exit::kUnavailable, found.why_no_leader());
  }
  return found;
}

bool Cluster::await(Instant deadline, const Test& reached) {
  return repeat_until(deadline, [&] { return reached(survey()); });
}

bool Cluster::await_with_leader(Instant deadline, const Test& reached) {
  return repeat_until(deadline, [&] { return reached(survey_with_leader()); });
}

void Cluster::change(const Test& reached, const Request& request) {
  Attempts attempts;
  for (const Instant deadline = now() + timeout_;; std::this_thread::sleep_for(kPollInterval)) {
    const Survey found = survey();
    if (found.settled() && reached(found)) return;
    if (!found.settled()) attempts.lose_sight();
    if (now() >= deadline || attempts.firmly_refused()) throw attempts.failure(found);
    if (found.settled()) attempts.record(request(found));
  }
}

void Cluster::change_members(const std::function<void(std::vector<Member>&)>& edit) {
  const auto target = [&](const Survey& survey) {
    std::vector<Member> members = survey.membership().members;
    edit(members);
    return members;
  };
  change([&](const Survey& survey) { return target(survey) == survey.membership().members; },
         [&](const Survey& survey) {
           return admin_.change_membership(survey.leader_address(), survey.membership().index,
                                           target(survey), kAnswerPatience);
         });
}

}  // namespace ikada::cli
