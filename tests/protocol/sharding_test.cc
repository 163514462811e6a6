#include "protocol/sharding.h"

#include "tests/support/seeds.h"

namespace ikada::protocol {
namespace {

TEST(Sharding, GoesByTheFirstPairOfBraces) {
  EXPECT_EQ(tag_of("user:{42}:{x}"), "42");
  EXPECT_EQ(tag_of("}{{a}b}"), "{a");
  for (const Bytes untagged : {"plain", "{open", "close}", "{}{a}"})
    EXPECT_EQ(tag_of(untagged), "");
  EXPECT_EQ(shard_of("cart:{42}", 64), shard_of("42", 64));
}

// CRC32C's published check value is 0xe3069283, and 0x9e3779b1 times that ends in 0x66f03793.
TEST(Sharding, PlacesAKeyWhereStoredDataExpectsIt) {
  EXPECT_EQ(shard_of("123456789", 64).value, 0x66f03793ULL * 64 >> 32);
  EXPECT_EQ(shard_of("123456789", 7).value, 0x66f03793ULL * 7 >> 32);
}

TEST(Sharding, SpreadsNumberedKeysEvenly) {
  for (const size_t shards : {2, 3, 16, 64}) {
    std::vector<int> keys(shards);
    for (size_t number = 0; number < 2000 * shards; ++number) {
      ++keys[shard_of("key:" + std::to_string(number), shards).value];
    }
    for (const int count : keys) EXPECT_NEAR(count, 2000, 200) << shards << " shards";
  }
}

TEST(Sharding, GivesARangeOneShardOnlyIfAllItsKeysLieThere) {
  EXPECT_EQ(shard_of(Access{"t{a}", "t{a~"}, 64), shard_of("a", 64));
  EXPECT_EQ(shard_of(Access{"{a}1", "{a}9"}, 64), shard_of("a", 64));
  EXPECT_EQ(shard_of(Access{"{a}", "{b}"}, 64), std::nullopt);
  for_seeds(300, [](Random& random) {
    const auto text = [&](Bytes start) {
      std::string key(start.substr(0, random.below(start.size() + 2)));
      for (uint64_t left = random.below(3); left > 0; --left) key += "a{}~"[random.below(4)];
      return key;
    };
    const std::string begin = text("a{a}");
    const std::string end = text("a{a}");
    const std::optional<ShardId> sole = shard_of(Access{begin, bounded(end)}, 64);
    for (int i = 0; sole && i < 300; ++i) {
      const std::string key = text("a{a}");
      EXPECT_TRUE(key < begin || key >= end || shard_of(key, 64) == sole) << key;
    }
  });
}

}  // namespace
}  // namespace ikada::protocol
