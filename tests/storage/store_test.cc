#include <gmock/gmock.h>

#include "tests/sim/damage.h"
#include "tests/storage/rig.h"
#include "tests/support/seeds.h"

namespace ikada::storage {
namespace {

std::string numbered(uint64_t number) { return std::to_string(1'000'000 + number); }

// Each seed has its own kind of key: short, sharing a long beginning, or made of very few letters.
struct Keys {
  explicit Keys(Random& random)
      : stem(std::array<size_t, 3>{0, 200, 1000}[random.below(3)], 's'),
        sparse(random.chance(0.5)) {}

  std::string draw(Random& random) const {
    std::string key = random.chance(0.9) ? stem : stem.substr(0, random.below(stem.size() + 1));
    for (uint64_t n = random.below(sparse ? 9 : 4); n > 0; --n) {
      key +=
          sparse ? Bytes("\0\xff", 2)[random.below(2)] : static_cast<char>('a' + random.below(9));
    }
    return random.chance(0.3) ? key + std::string(kMaxTreeKeyBytes - key.size(), 't') : key;
  }

  std::string stem;
  bool sparse;
};

void change_at_random(Rig& rig, Contents& model, const Keys& keys, Random& random,
                      double put_chance) {
  std::string key = keys.draw(random);
  if (random.chance(put_chance)) {
    const size_t longest = random.chance(0.8) ? 100 : random.chance(0.9) ? 3000 : 40'000;
    rig.put(key, model[key] = random_bytes(random, random.below(longest)));
  } else {
    if (const auto near = model.lower_bound(key); near != model.end() && random.chance(0.9))
      key = near->first;
    ASSERT_EQ(rig.erase(key), model.erase(key) == 1);
  }
}

TEST(Tree, ComparesKeysAsBytes) {
  for_seeds(20'000, [](Random& random) {
    const auto change_a_byte = [&](std::string key) {
      if (!key.empty()) key[random.below(key.size())] = static_cast<char>(random.next());
      return key;
    };
    const std::string stem = random_bytes(random, 26);
    const std::string left = stem.substr(0, random.below(stem.size()));
    const std::string right = change_a_byte(stem).substr(0, random.below(stem.size()));
    ASSERT_EQ(compare_keys(left, right), left <=> right);
  });
}

// Each change makes the places that were found for the rest of its batch more stale.
TEST(Tree, AgreesWithAMapWhenItUsesPrefetchedPlaces) {
  for_seeds(30, [](Random& random) {
    Rig rig(random.next(), random.chance(0.5) ? 64 : 2048);
    Tree& tree = rig.store->tree();
    const Keys keys(random);
    Contents model;
    KeyBatch batch;
    for (int round = 0; round < 30; ++round) {
      batch.clear();
      for (int i = 0; i < 100; ++i) batch.add({}, keys.draw(random).substr(0, kMaxKeyBytes));
      tree.reader().prefetch(tree.root(), batch);
      for (const Lookup& lookup : batch.lookups()) {
        std::optional<Value> found;
        rig.until([&] { return (found = tree.reader().get(tree.root(), lookup)).has_value(); });
        const auto expected = model.find(std::string(lookup.key));
        ASSERT_EQ(found->if_exists(),
                  expected == model.end() ? std::nullopt : std::optional<Bytes>(expected->second));
      }
      for (const Lookup& lookup : batch.lookups()) {
        if (random.chance(0.2)) change_at_random(rig, model, keys, random, 0.2);
        const Bytes value = model[std::string(lookup.key)] =
            random_bytes(random, 8 * random.below(3));
        rig.until([&] { return tree.put(lookup.key, {Version{1}, value}, lookup.reached); });
      }
      ASSERT_EQ(tree.root().keys, model.size());
    }
    for (const auto& [key, value] : model) ASSERT_EQ(rig.get(key), value);
  });
}

TEST(Tree, AgreesWithAMapWhileItGrowsFarPastThePoolAndShrinksToNothing) {
  for_seeds(40, [](Random& random) {
    Rig rig(random.next());
    Contents model;
    const Keys keys(random);
    for (const double put_chance : {0.9, 0.5, 0.1}) {
      for (int step = 0; step < 1500; ++step) {
        change_at_random(rig, model, keys, random, put_chance);
        const std::string key = keys.draw(random);
        ASSERT_EQ(rig.get(key), model.contains(key) ? std::optional(model[key]) : std::nullopt);
        if (random.chance(0.005)) rig.begin_checkpoint(1);
      }
      ASSERT_TRUE(rig.contents() == model);
      ASSERT_EQ(rig.store->tree().root().keys, model.size());
    }
    for (const auto& [key, value] : model) ASSERT_TRUE(rig.erase(key));
    EXPECT_EQ(rig.store->tree().root().height, 0);
  });
}

TEST(Tree, HoldsEverySizeOfValueAroundEachPageBoundaryAndAtTheLimit) {
  Rig rig(1, 512);
  rig.options.spare_bytes = 4 * kMiB;
  rig.open();
  const std::string key(kMaxTreeKeyBytes, 'k');
  const std::string text = random_bytes(rig.random, kMaxValueBytes);
  for (size_t size = 0; size <= text.size(); size += size < 14'000 ? 1 : text.size() - 14'000) {
    rig.put(key, Bytes(text).substr(0, size));
    ASSERT_TRUE(rig.get(key) == Bytes(text).substr(0, size)) << size;
  }
}

TEST(Tree, FillsItsPagesWhenKeysComeInOrderAndMergesThemWhenMostAreDeleted) {
  Rig rig(1, 2048);
  const std::string value(80, 'v');
  for (uint64_t n = 0; n < 20'000; ++n) rig.put(numbered(n), value);
  EXPECT_LT(rig.store->dirty_bytes(), 20'000 * 120);
  for (uint64_t n = 0; n < 20'000; ++n) {
    if (n % 50 != 0) rig.erase(numbered(n));
  }
  EXPECT_LT(rig.store->dirty_bytes(), 400 * 120 * 4);
}

TEST(Tree, ReadsLargeValuesSideBySideInAScan) {
  constexpr int kValues = 100;
  Rig rig;
  for (int key = 0; key < kValues; ++key) rig.put(std::to_string(key), std::string(8000, 'v'));
  rig.checkpoint();
  rig.cut_power();
  rig.disk.min_latency = rig.disk.max_latency = 1ms;
  const Instant began = rig.timeline.now();
  EXPECT_EQ(rig.contents().size(), kValues);
  EXPECT_LT((rig.timeline.now() - began) / 1ms, kValues / 2);  // one by one, it is two for each
}

TEST(Store, OpensTheOldOrTheNewCheckpointWholeAfterAPowerCutAtAnyStep) {
  for_seeds(40, [](Random& random) {
    Rig rig(random.next());
    const Keys keys(random);
    std::map<uint64_t, Contents> at_index{{0, {}}};
    Contents model;
    for (uint64_t index = 1; index < 1000; ++index) {
      change_at_random(rig, model, keys, random, 0.7);
      if (random.chance(0.5)) rig.step();
      if (random.chance(0.1) && rig.store->begin_checkpoint({index}, numbered(index)))
        at_index[index] = model;
      if (!random.chance(0.02)) continue;
      const Index published = rig.store->checkpoint().index;
      rig.cut_power();
      const Checkpoint& found = rig.store->checkpoint();
      ASSERT_GE(found.index, published);
      ASSERT_EQ(found.state, found.index == Index{} ? "" : numbered(found.index.value));
      model = at_index.at(found.index.value);
      ASSERT_TRUE(rig.contents() == model);
    }
  });
}

TEST(Store, ReusesPagesSoThatItsFileStopsGrowing) {
  Rig rig;
  uint64_t early_size = 0;
  for (int round = 0; round < 12; ++round) {
    for (uint64_t n = 0; n < 300; ++n) rig.put(numbered(n), std::string(n * 40, 'v'));
    rig.checkpoint();
    for (uint64_t n = 0; n < 300; ++n) rig.erase(numbered(n));
    if (round % 2 == 0) rig.checkpoint();
    if (round % 3 == 0) rig.cut_power();
    if (round == 5) early_size = rig.file.size();
  }
  EXPECT_LE(rig.file.size(), early_size + rig.options.spare_bytes);
}

Contents fill(Rig& rig, char letter, uint64_t count = 500) {
  Contents contents;
  for (uint64_t n = 0; n < count; ++n)
    rig.put(numbered(n), contents[numbered(n)] = std::string(n * 13 % 5000, letter));
  return contents;
}

TEST(Store, KeepsAPinnedCheckpointReadablePastLaterOnes) {
  Rig rig;
  const Contents old = fill(rig, 'a');
  rig.checkpoint();
  const auto pinned = rig.store->pin();
  for (const char letter : {'b', 'c', 'd'}) {
    fill(rig, letter);
    rig.checkpoint();
  }
  EXPECT_TRUE(rig.contents(pinned->root) == old);
}

TEST(Store, KeepsTheOldCheckpointUntilARebuildIsComplete) {
  Rig rig;
  const Contents old = fill(rig, 'a');
  rig.checkpoint();
  rig.store->begin_rebuild();
  fill(rig, 'b', 400);
  EXPECT_TRUE(rig.contents(*rig.store->readable_root()) == old);
  rig.cut_power();
  EXPECT_TRUE(rig.contents() == old);

  rig.store->begin_rebuild();
  const Contents rebuilt = fill(rig, 'c', 300);
  rig.checkpoint(2);
  rig.cut_power();
  EXPECT_TRUE(rig.contents() == rebuilt);
}

TEST(Store, TakesABitFlipAnywhereAsHarmlessOrAsDamage) {
  Rig rig;
  Contents good{{"large", std::string(9000, 'l')},
                {"a", std::string(1500, 'a')},
                {"b", std::string(1500, 'b')},
                {"c", std::string(1500, 'c')}};
  for (const auto& [key, value] : good) rig.put(key, value);
  rig.checkpoint();
  size_t caught = 0;
  const size_t end = sim::written_pages(rig.file).back() + kPageBytes;
  const std::string before = rig.file.contents().substr(0, end);
  for (size_t offset = 0; offset < end; offset += offset % kPageBytes < 100 ? 1 : 333) {
    rig.disk.cut_power();
    rig.file.overwrite(0, before);
    rig.file.flip_bit(offset, offset % 8);
    rig.open();
    try {
      if (rig.store->readable_root() == nullptr) throw Damage(rig.store->damage());
      ASSERT_TRUE(rig.contents() == good) << offset;
    } catch (const Damage& damage) {
      ASSERT_THAT(damage.what(), testing::HasSubstr("the pages is damaged"));
      ++caught;
    }
  }
  EXPECT_GT(caught, 600);
}

TEST(Store, CatchesALostWriteAlthoughTheOldPageHasAValidChecksum) {
  Rig rig;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    fill(rig, letter);
    rig.checkpoint();
  }
  const std::string before = rig.file.contents();
  fill(rig, 'e');
  rig.checkpoint();
  const uint64_t root = file_offset_of(rig.store->checkpoint().root.page.page);
  ASSERT_TRUE(checksum_holds(Bytes(before).substr(root, kPageBytes)));
  rig.file.overwrite(root, Bytes(before).substr(root, kPageBytes));
  rig.cut_power();
  EXPECT_THROW(rig.get(numbered(1)), Damage);
}

TEST(Store, ScrubsPagesThatNobodyReadsAndIgnoresBadSectorsThatNothingUses) {
  Rig rig;
  fill(rig, 'a');
  rig.checkpoint();
  const uint64_t freed = file_offset_of(rig.store->checkpoint().root.page.page);
  rig.put(numbered(1), "new");
  rig.checkpoint();
  const auto idle = [&] {
    rig.until([end = rig.timeline.now() + 20s, &rig] { return rig.timeline.now() > end; });
  };
  rig.file.make_unreadable(freed);
  idle();
  rig.file.flip_bit(file_offset_of(rig.store->checkpoint().root.page.page) + 999);
  EXPECT_THROW(idle(), Damage);
}

}  // namespace
}  // namespace ikada::storage
