#include "raft/quorum.h"

#include <fstream>
#include <map>
#include <sstream>

#include "tests/support/outside_data.h"
#include "tests/support/seeds.h"

namespace ikada::raft {
namespace {

TEST(Quorum, AgreesWithCounting) {
  for_seeds(2000, [](Random& random) {
    Membership membership{.members = {{NodeId{1}}}};
    std::vector<uint64_t> values{0, random.below(6)};
    for (auto id = static_cast<uint32_t>(random.between(1, kMaxMembers)); id > 1; --id) {
      membership.members.push_back({.id = {static_cast<uint32_t>(values.size())},
                                    .seat = static_cast<Seat>(random.below(4))});
      values.push_back(random.below(6));
    }
    const auto most_reach = [&](auto in_half, uint64_t value) {
      const auto reach = [&](const Member& member) {
        return (member.*in_half)() && values[member.id.value] >= value;
      };
      return 2 * std::ranges::count_if(membership.members, reach) >
             std::ranges::count_if(membership.members, in_half);
    };
    uint64_t expected = 6;
    while (!most_reach(&Member::in_old_half, expected) ||
           !most_reach(&Member::in_new_half, expected)) {
      --expected;
    }
    EXPECT_EQ(quorum_value(membership, [&](NodeId id) { return values[id.value]; }), expected);
  });
}

// The items of `name=(a,b,c)` in a line.
std::vector<std::string> list_in(const std::string& line, const std::string& name) {
  const size_t open = line.find(' ' + name + "=(");
  if (open == std::string::npos) return {};
  const size_t first = open + name.size() + 3;
  std::istringstream list(line.substr(first, line.find(')', first) - first));
  std::vector<std::string> items;
  for (std::string item; std::getline(list >> std::ws, item, ',');) items.push_back(item);
  return items;
}

// Works out a line such as "committed cfg=(1,2) cfgj=(2,3) idx=(5,_,7)".
std::string evaluate(const std::string& line) {
  const bool votes = line.starts_with("vote");
  const std::vector<std::string> inputs = list_in(line, votes ? "votes" : "idx");
  Membership membership;
  std::map<NodeId, std::string> input_of;
  for (const auto& [half, seat] : {std::pair("cfg", Seat::kOutgoing), {"cfgj", Seat::kIncoming}}) {
    for (const std::string& item : list_in(line, half)) {
      const NodeId id{static_cast<uint32_t>(std::stoul(item))};
      if (input_of.contains(id)) {
        std::ranges::find(membership.members, id, &Member::id)->seat = Seat::kVoter;
      } else {
        input_of.emplace(id, inputs.at(input_of.size()));
        membership.members.push_back({.id = id, .seat = seat});
      }
    }
  }
  if (!votes) {
    return std::to_string(quorum_value(
        membership, [&](NodeId id) { return input_of[id] == "_" ? 0 : std::stoul(input_of[id]); }));
  }
  if (quorum_value(membership, [&](NodeId id) { return input_of[id] == "y"; })) return "VoteWon";
  return quorum_value(membership, [&](NodeId id) { return input_of[id] != "n"; }) ? "VotePending"
                                                                                  : "VoteLost";
}

TEST(Quorum, AgreesWithEtcdsTestData) {
  const std::filesystem::path folder = outside_data("quorum");
  if (folder.empty()) GTEST_SKIP() << "IKADA_OUTSIDE_DATA is not set";
  size_t cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      // A membership with no voter at all is refused before it can reach a quorum.
      if (line.starts_with('#') || !line.contains(" cfg=")) continue;
      std::string expected;
      for (std::string next; std::getline(file, next) && !next.empty();) expected = next;
      EXPECT_EQ(evaluate(line), expected) << line;
      ++cases;
    }
  }
  RecordProperty("cases", std::to_string(cases));
  EXPECT_GT(cases, 100);
}

}  // namespace
}  // namespace ikada::raft
