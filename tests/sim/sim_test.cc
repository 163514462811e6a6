#include <algorithm>
#include <fstream>
#include <sstream>

#include "tests/sim/elections.h"
#include "tests/sim/linearizability.h"
#include "tests/sim/serializability.h"
#include "tests/sim/simulation.h"
#include "tests/support/outside_data.h"
#include "tests/support/seeds.h"

namespace ikada::sim {
namespace {

using Kind = RegisterCall::Kind;
using Value = RegisterCall::Value;

TEST(Simulator, TellsTheSameStoryForTheSameSeedAndAnotherForTheNext) {
  const auto story = [](uint64_t seed) {
    std::string text;
    simulate(seed, [&](Duration at, const std::string& line) {
      text += std::to_string(at.count()) + line;
    });
    return text;
  };
  for (uint64_t seed = 1; seed <= 10; ++seed) EXPECT_TRUE(story(seed) == story(seed)) << seed;
  EXPECT_FALSE(story(1) == story(2));
}

TEST(Elections, NeverEndInLockstepWithEqualTimeouts) {
  EXPECT_EQ(hold_elections(150ms, 150ms).elected, 0);
}

TEST(Elections, AlwaysEndInAboutOneCandidacyWithRandomTimeouts) {
  const Elections result = hold_elections(150ms, 300ms);
  EXPECT_EQ(result.elected, kElectionTrials);
  EXPECT_LT(result.mean_candidacies, 1.1);
}

// Runs the calls in the order given, leaving out some whose outcome is unknown.
bool explains(const std::vector<RegisterCall>& calls, const std::vector<size_t>& order,
              unsigned left_out) {
  Value value;
  uint64_t latest_start = 0;
  for (const size_t i : order) {
    const RegisterCall& call = calls[i];
    const bool known = call.ended != RegisterCall::kUnknown;
    if (!known && (left_out >> i & 1) != 0) continue;
    latest_start = std::max(latest_start, call.began);
    if (call.ended < latest_start) return false;
    if (known && call.kind == Kind::kDelete && call.succeeded != value.has_value()) return false;
    if (call.kind != Kind::kRead)
      value = call.kind == Kind::kAdd ? value.value_or(0) + *call.input : call.input;
    if (known && (call.kind == Kind::kRead || call.kind == Kind::kAdd) && call.output != value)
      return false;
  }
  return true;
}

TEST(Linearizability, AgreesWithTryingEveryOrder) {
  std::array<int, 2> verdicts{};
  for_seeds(3000, [&](Random& random) {
    std::vector<RegisterCall> calls(5);
    for (size_t i = 0; RegisterCall & call : calls) {
      call.kind = static_cast<Kind>(random.below(4));
      if (call.kind != Kind::kDelete) call.input = random.between(1, 2);
      if (random.chance(0.8)) call.output = random.between(1, 3);
      call.succeeded = random.chance(0.5);
      call.began = 20 * random.below(6) + i;
      if (random.chance(0.6)) call.ended = call.began + 20 * random.below(3) + 10;
      ++i;
    }
    bool possible = false;
    std::vector<size_t> order{0, 1, 2, 3, 4};
    do {
      for (unsigned left_out = 0; left_out < 32; ++left_out)
        possible |= explains(calls, order, left_out);
    } while (!possible && std::ranges::next_permutation(order).found);
    EXPECT_EQ(is_linearizable(calls), possible);
    ++verdicts.at(possible ? 1 : 0);
  });
  EXPECT_GT(std::ranges::min(verdicts), 500);
}

TEST(Serializability, RefusesALostUpdateAPhantomAndAStaleRead) {
  const Act saw_nothing{Act::Kind::kGet, "k"};
  const Act scanned_nothing{Act::Kind::kScan, "a", "z"};
  const Act put{Act::Kind::kPut, "k", {}, "v"};
  const TransactionRecord first{{saw_nothing, put}, 1, true, 1, 4};
  EXPECT_EQ(check_strictly_serializable({first, {{saw_nothing}, 0, false, 2, 9}}), "");
  EXPECT_NE(check_strictly_serializable({first, {{saw_nothing}, 0, false, 5, 9}}), "");
  EXPECT_NE(check_strictly_serializable({first, {{saw_nothing, put}, 2, true, 2, 9}}), "");
  EXPECT_NE(check_strictly_serializable({first, {{scanned_nothing}, 2, true, 2, 9}}), "");
}

TEST(Serializability, FindsAnOrderWithoutVersionsButNoneForHalfATransfer) {
  const auto get = [](const char* key, std::optional<std::string> value) {
    return Act{Act::Kind::kGet, key, {}, std::move(value)};
  };
  const std::vector<Act> puts{{Act::Kind::kPut, "a", {}, "1"}, {Act::Kind::kPut, "b", {}, "1"}};
  const auto has_order = [&](uint64_t puts_ended, std::vector<Act> reads, uint64_t reads_began) {
    return search_for_serial_order(
               {{puts, 0, true, 1, puts_ended}, {std::move(reads), 0, false, reads_began, 9}})
        .empty();
  };
  for (const uint64_t ended : {uint64_t{4}, TransactionRecord::kUnknown}) {
    EXPECT_TRUE(has_order(ended, {get("a", {}), get("b", {})}, 2));
    EXPECT_TRUE(has_order(ended, {get("a", "1"), get("b", "1")}, 2));
    EXPECT_FALSE(has_order(ended, {get("a", "1"), get("b", {})}, 2));
    EXPECT_EQ(has_order(ended, {get("a", {})}, 5), ended == TransactionRecord::kUnknown);
  }
}

// Reads lines such as "INFO  jepsen.util - 3 :invoke :cas [1 4]".
std::vector<RegisterCall> read_jepsen_history(const std::filesystem::path& path) {
  std::vector<RegisterCall> calls;
  std::map<int, size_t> open_call_of;
  std::ifstream file(path);
  uint64_t moment = 0;
  for (std::string line; std::getline(file, line); ++moment) {
    std::ranges::replace_if(line, [](char letter) { return letter == '[' || letter == ']'; }, ' ');
    std::istringstream words(line.substr(line.find('-') + 1));
    int process = 0;
    std::string event;
    std::string function;
    words >> process >> event >> function;
    const auto next_value = [&]() -> Value {
      int64_t number = 0;
      return words >> number ? Value(number) : std::nullopt;
    };
    if (event == ":invoke") {
      open_call_of[process] = calls.size();
      RegisterCall& call = calls.emplace_back(RegisterCall{.began = moment});
      if (function == ":cas") call.expected = next_value();
      if (function != ":read") call.kind = call.expected ? Kind::kCompareAndSwap : Kind::kWrite;
      call.input = next_value();
    } else if (event == ":ok" || (event == ":fail" && function == ":cas")) {
      RegisterCall& call = calls.at(open_call_of.at(process));
      call.ended = moment;
      call.succeeded = event == ":ok";
      call.output = next_value();
    }
  }
  return calls;
}

TEST(Linearizability, GivesTheKnownVerdictOnEachJepsenHistory) {
  const std::filesystem::path folder = outside_data("histories");
  if (folder.empty()) GTEST_SKIP() << "IKADA_OUTSIDE_DATA is not set";
  std::ifstream verdicts(folder / "verdicts.tsv");
  int histories = 0;
  for (std::string name, verdict; verdicts >> name >> verdict; ++histories) {
    EXPECT_EQ(is_linearizable(read_jepsen_history(folder / name)), verdict == "linearizable")
        << name;
  }
  EXPECT_EQ(histories, 102);
}

}  // namespace
}  // namespace ikada::sim
