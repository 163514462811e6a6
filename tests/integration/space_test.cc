// Space that deletes have freed is used again.

#include <fmt/core.h>

#include "client/pipeline.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

class Space : public ClusterTest, public testing::WithParamInterface<size_t> {
 protected:
  // Writes about 16 MiB, half of it in small values, under keys that no other round has.
  static void fill_and_empty(Client& writer, int round) {
    constexpr size_t kKeys = 8192;
    const std::string small(1000, 's');
    const std::string large(256 * kKiB, 'l');
    const std::string prefix = fmt::format("{}/", round);
    client::Pipeline pipeline(writer);
    Txn deletes;
    for (size_t n = 0; n < kKeys; ++n) {
      const std::string key = prefix + std::to_string(n);
      ASSERT_TRUE(pipeline.put(n, key, n % 256 == 0 ? large : small));
      deletes.del(key);
    }
    ASSERT_FALSE(pipeline.drain());
    const Txn range = Txn().del_range(KeyRange::with_prefix(prefix));
    ASSERT_TRUE(writer.commit(round % 2 == 0 ? deletes : range).ok());
  }

  uint64_t mib_of(const std::string& kind) const {
    uint64_t bytes = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder({1}) / "data")) {
      if (file.path().filename().string().starts_with(kind)) bytes += file.file_size();
    }
    return bytes / kMiB;
  }
};

// 480 MiB pass through each kind of file. The bounds are the spare space and a few rounds of pages,
// and for each shard twice `log_mib`, a transaction and the segments that are kept ready.
TEST_P(Space, TheFilesStopGrowingWhileTheStoreIsFilledAndEmptied) {
  memory_mib_ = kMemoryMibFor16Shards;
  launch(1, {"--shards", std::to_string(GetParam())});
  Client writer = client();
  for (int round = 0; round < 30; ++round) ASSERT_NO_FATAL_FAILURE(fill_and_empty(writer, round));
  EXPECT_THAT(ikada({"scan"}), prints(""));
  EXPECT_LE(mib_of("pages"), 192);
  EXPECT_LE(mib_of("log"), 128 * GetParam());
}

INSTANTIATE_TEST_SUITE_P(Shards, Space, testing::Values(1, 2), testing::PrintToStringParamName());

}  // namespace
}  // namespace ikada::tests
