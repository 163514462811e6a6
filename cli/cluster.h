#pragma once

// A running cluster as the operators' commands see it: by asking its nodes for their status.

#include <functional>
#include <set>

#include "cli/survey.h"
#include "client/admin.h"

namespace ikada::cli {

class Cluster {
 public:
  using Test = std::function<bool(const Survey&)>;
  using Request = std::function<std::optional<protocol::AdminReply>(const Survey&)>;

  static constexpr Duration kAnswerPatience = 300ms;

  // The settings' timeout bounds each wait for a leader and each change. Throws SettingsError.
  explicit Cluster(const ClientSettings& settings);

  client::Admin& admin() { return admin_; }

  // Includes in every survey a node that may not be a member, or not at that address.
  void watch(Address address) { watched_.insert(address); }

  // Asks the members, as the nodes themselves list them.
  Survey survey();

  // A survey that found a leader. Throws a Failure if none does in time.
  Survey survey_with_leader();

  // Surveys until `reached`, and returns false if `deadline` comes first.
  [[nodiscard]] bool await(Instant deadline, const Test& reached);

  // The same with survey_with_leader(), for what cannot come about without a leader.
  [[nodiscard]] bool await_with_leader(Instant deadline, const Test& reached);

  // Puts `request` to whoever leads until `reached`, or throws a Failure that gives the outcome.
  void change(const Test& reached, const Request& request);

  // Changes the membership into what `edit`, which must be idempotent, makes of it.
  void change_members(const std::function<void(std::vector<Member>&)>& edit);

 private:
  client::Admin admin_;
  Duration timeout_;
  std::set<Address> known_;
  std::set<Address> watched_;
};

}  // namespace ikada::cli
