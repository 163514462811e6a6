#include "protocol/link/noise.h"

#include <boost/algorithm/hex.hpp>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "protocol/link/replay_window.h"
#include "tests/sim/sim_link.h"
#include "tests/support/outside_data.h"
#include "tests/support/seeds.h"

namespace ikada::link {
namespace {

std::string unhex(const nlohmann::json& digits) {
  return boost::algorithm::unhex(digits.get<std::string>());
}

Secret secret(const nlohmann::json& digits) {
  return {load<decltype(Secret::bytes)>(unhex(digits).data())};
}

void expect_traffic(const nlohmann::json& message, uint64_t nonce, const TrafficKeys& sender,
                    const TrafficKeys& receiver) {
  const std::string payload = unhex(message["payload"]);
  std::string sealed(payload.size() + kTagBytes, 0);
  openssl_cipher(sender.sending)->seal(nonce, {}, payload, sealed.data());
  EXPECT_EQ(sealed, unhex(message["ciphertext"]));
  std::string opened(payload.size(), 0);
  EXPECT_TRUE(openssl_cipher(receiver.receiving)->open(nonce, {}, sealed, opened.data()));
  EXPECT_EQ(opened, payload);
}

TEST(Noise, MatchesThePublishedVector) {
  const auto folder = outside_data("noise");
  if (folder.empty()) GTEST_SKIP() << "IKADA_OUTSIDE_DATA is not set";
  std::ifstream file(folder / "NNpsk0_25519_AESGCM_SHA256.json");
  const auto vector = nlohmann::json::parse(file)["vectors"][0];
  const auto& messages = vector["messages"];

  const Initiator initiator(unhex(vector["init_prologue"]), secret(vector["init_psks"][0]),
                            secret(vector["init_ephemeral"]), unhex(messages[0]["payload"]));
  EXPECT_EQ(initiator.first_message(), unhex(messages[0]["ciphertext"]));
  const auto [responder, second_message] =
      respond(unhex(vector["resp_prologue"]), secret(vector["resp_psks"][0]),
              secret(vector["resp_ephemeral"]), initiator.first_message(),
              unhex(messages[1]["payload"]))
          .value();
  EXPECT_EQ(responder.their_payload, unhex(messages[0]["payload"]));
  EXPECT_EQ(second_message, unhex(messages[1]["ciphertext"]));
  const Agreement caller = initiator.finish(second_message).value();
  EXPECT_EQ(caller.their_payload, unhex(messages[1]["payload"]));
  EXPECT_EQ(caller.keys.handshake_hash.view(), unhex(vector["handshake_hash"]));

  ASSERT_EQ(messages.size(), 6);
  for (uint64_t nonce = 0; nonce < 2; ++nonce) {
    expect_traffic(messages[2 + 2 * nonce], nonce, caller.keys, responder.keys);
    expect_traffic(messages[3 + 2 * nonce], nonce, responder.keys, caller.keys);
  }
}

TEST(Noise, FailsWithAnotherKeyAnotherPrologueOrAPointOfSmallOrder) {
  const Entropy entropy = sim::seeded_entropy(1);
  const Secret key = entropy();
  const Initiator initiator("prologue", key, entropy());
  EXPECT_FALSE(respond("prologue", entropy(), entropy(), initiator.first_message()));
  EXPECT_FALSE(respond("epilogue", key, entropy(), initiator.first_message()));
  EXPECT_FALSE(initiator.finish(std::string(kNoiseBytes, 0)));
  EXPECT_FALSE(initiator.finish(initiator.first_message()));
  const auto response = respond("prologue", key, entropy(), initiator.first_message());
  EXPECT_TRUE(initiator.finish(response.value().second_message));
}

TEST(Key, SurvivesItsTextAndRefusesOtherText) {
  for (const Key& key : new_keyring(system_entropy)) EXPECT_EQ(Key::parse(key.text()).value(), key);
  const std::string digits(64, 'a');
  EXPECT_NE(Key::parse("admin:" + digits).value(), Key::parse("peer:" + digits).value());
  for (const std::string& text : {std::string(), digits, "none:" + digits, "admin:a" + digits,
                                  "admin:g" + digits.substr(1), std::string("admin")}) {
    EXPECT_FALSE(Key::parse(text)) << text;
  }
}

TEST(ReplayWindow, AgreesWithASetOfAllCounters) {
  for_seeds(50, [](Random& random) {
    ReplayWindow window;
    std::set<uint64_t> seen;
    const uint64_t reach = 1 + random.below(3 * ReplayWindow::kSpan);
    uint64_t highest = 0;
    for (int i = 0; i < 2000; ++i) {
      const uint64_t counter = random.chance(0.1)
                                   ? highest + random.below(reach)
                                   : highest - std::min(highest, random.below(reach));
      const bool fresh = counter + ReplayWindow::kSpan > highest && seen.insert(counter).second;
      ASSERT_EQ(window.is_fresh(counter), fresh) << counter;
      if (fresh) window.record(counter);
      highest = std::max(highest, counter);
    }
  });
}

}  // namespace
}  // namespace ikada::link
