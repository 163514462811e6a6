// The backup format, and the arithmetic of rescue. No node runs here.

#include <gmock/gmock.h>

#include "rescue/backup_reader.h"
#include "rescue/backup_writer.h"
#include "rescue/examination.h"
#include "rescue/fresh_version.h"
#include "storage/rows.h"
#include "tests/support/seeds.h"

namespace ikada::rescue {
namespace {

using protocol::Row;
using testing::HasSubstr;

struct Block {
  ShardId shard;
  std::string rows;
};

std::string row(Bytes key, Bytes value = "value", uint64_t version = 1) {
  return encode(Row{storage::TreeKey({}, key).bytes(), {version}, value});
}

BackupHeader header_for(uint64_t rows) { return {ClusterId{7}, 1, {{Version{9}, 0, rows}}}; }

// The preamble, and then each record with its head.
std::vector<std::string> pieces_of(const BackupHeader& header, const std::vector<Block>& blocks) {
  std::vector<std::string> pieces;
  BackupWriter writer(header, [&](Bytes piece) { pieces.emplace_back(piece); });
  for (const Block& block : blocks) writer.add(block.shard, block.rows);
  writer.finish();
  return pieces;
}

std::string joined(const std::vector<std::string>& pieces) {
  std::string all;
  for (const std::string& piece : pieces) all += piece;
  return all;
}

Expected<BackupReader> open(Bytes file) {
  return BackupReader::open("the backup", [file](size_t count) mutable {
    const Bytes taken = file.substr(0, count);
    file.remove_prefix(taken.size());
    return taken;
  });
}

Expected<std::string> rows_in(Bytes file) {
  std::string all;
  return open(file)
      .and_then([&](BackupReader reader) {
        return reader.read([&](ShardId, Bytes rows) { all += rows; });
      })
      .transform([&] { return all; });
}

std::string complaint_about(Bytes file) {
  const Expected<std::string> rows = rows_in(file);
  return rows ? "none" : rows.error().message;
}

bool checksums_hold(Bytes file) {
  return open(file).and_then(&BackupReader::verify_checksums).has_value();
}

std::vector<std::string> small_backup() {
  return pieces_of(header_for(3), {{{}, row("a") + row("b")}, {{}, row("c")}});
}

TEST(BackupFormat, GivesBackTheRowsOfAnyShards) {
  for_seeds(40, [](Random& random) {
    BackupHeader header{ClusterId{random.next()}, random.below(UINT32_MAX)};
    header.shards.resize(random.between(1, 3), {Version{9}, random.next(), 0});
    std::vector<Block> blocks(random.below(8));
    std::string expected;
    for (Block& block : blocks) {
      block.shard.value = static_cast<uint16_t>(random.below(header.shards.size()));
      for (uint64_t left = random.below(4); left > 0; --left) {
        std::string value(random.chance(0.1) ? kMaxValueBytes : random.below(300), 'v');
        if (random.chance(0.5)) std::ranges::generate(value, [&] { return char(random.next()); });
        block.rows += row(std::to_string(100 + header.shards[block.shard.value].rows++), value);
      }
      expected += block.rows;
    }
    const std::string file = joined(pieces_of(header, blocks));
    EXPECT_EQ(encode(open(file).value().header()), encode(header));
    EXPECT_TRUE(rows_in(file).value() == expected);
    EXPECT_TRUE(checksums_hold(file));
  });
}

TEST(BackupFormat, Compresses) {
  const std::string value(kMaxValueBytes, 'v');
  EXPECT_LT(joined(pieces_of(header_for(1), {{{}, row("a", value)}})).size(), value.size() / 50);
}

TEST(BackupFormat, ChecksumsAloneRefuseEveryTruncationBitFlipAndAddition) {
  const std::string file = joined(small_backup());
  ASSERT_TRUE(checksums_hold(file));
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string flipped = file;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    for (const std::string& bad : {flipped, file.substr(0, bit / 8)}) {
      ASSERT_FALSE(checksums_hold(bad) || rows_in(bad)) << "at bit " << bit;
    }
  }
  EXPECT_THAT(complaint_about(file.substr(0, file.size() - 1)), HasSubstr("is cut short"));
  EXPECT_THAT(complaint_about(file + '\0'), HasSubstr("goes on past its end"));
  EXPECT_THAT(complaint_about("{\"key\": \"a dump\"}"), HasSubstr("is not an Ikada backup"));
}

TEST(BackupFormat, RefusesRecordsThatAreDroppedRepeatedMovedOrBorrowed) {
  const auto p = small_backup();
  const auto other = pieces_of(header_for(3), {{{}, row("a") + row("b")}, {{}, row("d")}});
  EXPECT_FALSE(checksums_hold(joined({p[0], p[1], p[2], p[4]})));
  EXPECT_FALSE(checksums_hold(joined({p[0], p[1], p[2], p[2], p[3], p[4]})));
  EXPECT_FALSE(checksums_hold(joined({p[0], p[1], p[3], p[2], p[4]})));
  EXPECT_FALSE(checksums_hold(joined({p[0], p[1], p[2], other[3], p[4]})));
}

TEST(BackupFormat, NamesANewerVersion) {
  std::string file = joined(small_backup());
  store(&file[kBackupMagic.size()], kBackupVersion + 1);
  EXPECT_THAT(complaint_about(file), HasSubstr("use the newer release"));
}

TEST(BackupFormat, RefusesRowsThatNoClusterCouldHoldThoughTheChecksumsAreRight) {
  const std::vector<std::vector<Block>> cases{
      {{{}, row("b") + row("a")}},
      {{{}, row("a")}, {{}, row("a")}},
      {{{}, row("a") + row("b", "newer than the backup", 10)}},
      {{{}, row("a") + row("b", "no version", 0)}},
      {{{}, row("a") + row("b", std::string(kMaxValueBytes + 1, 'v'))}},
      {{{}, row("a") + row(std::string(kMaxKeyBytes + 1, 'k'))}},
      {{{}, row("a") + row("b").substr(1)}},
      {{{}, row("a")}, {ShardId{1}, row("b")}},
  };
  for (const std::vector<Block>& blocks : cases) {
    EXPECT_THAT(complaint_about(joined(pieces_of(header_for(2), blocks))), HasSubstr("is damaged"));
  }
  EXPECT_THAT(complaint_about(joined(pieces_of(header_for(2), {{{}, row("a")}}))),
              HasSubstr("as many rows"));
}

// Each cluster commits at a random rate, and is replaced from any backup that was ever taken.
TEST(FreshVersion, PassesEveryVersionOfEveryEarlierCluster) {
  for_seeds(200, [](Random& random) {
    Duration now = 1'800'000'000s;
    Version current;
    std::vector<std::pair<Version, Duration>> backups;
    for (int restores = 0; restores < 20; ++restores) {
      for (int spell = 0; spell < 2; ++spell) {
        const uint64_t milliseconds = random.between(1, uint64_t{2} << random.below(31));
        now += std::chrono::milliseconds(milliseconds);
        current = current + milliseconds * random.below(10'000);
        if (spell == 0) backups.emplace_back(current, floor<std::chrono::seconds>(now));
      }
      const auto [known, known_at] = backups[random.below(backups.size())];
      const Version fresh = fresh_version(known, known_at, now);
      ASSERT_GT(fresh, std::exchange(current, fresh));
      ASSERT_LT(fresh.value, uint64_t{1} << 53);
    }
  });
}

TEST(FreshVersion, LeapsEvenIfTheClockIsUnset) {
  EXPECT_GE(fresh_version(Version{100}, 0s, 0s) - Version{100}, uint64_t{1} << 32);
  const Duration founded = 1'800'000'000s;
  const Version first = fresh_version({}, founded, founded);
  EXPECT_GE(fresh_version(first, founded + 1s, 0s) - first, uint64_t{1} << 32);
}

Examination survivor(uint64_t committed, uint64_t term, uint64_t index) {
  return {.committed = {committed}, .reach = LogPosition{{term}, {index}}};
}

TEST(MostAdvanced, PrefersALaterTermToALongerLogAndACommittedEntryToBoth) {
  EXPECT_EQ(most_advanced({survivor(5, 2, 90), survivor(5, 3, 10), survivor(5, 3, 9)}), 1);
  EXPECT_EQ(most_advanced({survivor(5, 3, 10), survivor(50, 0, 50)}), 1);
  EXPECT_EQ(most_advanced({survivor(5, 3, 60), survivor(50, 0, 50)}), 0);
  EXPECT_EQ(most_advanced({Examination{.committed = {50}}, survivor(5, 1, 6)}), 1);
  EXPECT_EQ(most_advanced({Examination{.committed = {50}}}), std::nullopt);
}

// Its log has the entries up to each of `ends` in that one's term.
Examination survivor_with_log(uint64_t committed, const std::vector<LogPosition>& ends) {
  LogOutline log;
  for (const LogPosition end : ends) log.extend_to(end);
  return {.committed = {committed}, .log = log, .log_committed = {committed}, .reach = log.last()};
}

TEST(MostAdvanced, DoesNotCountEntriesThatTheClusterReplaced) {
  const LogPosition fork{{2}, {8}};
  const LogPosition behind{{3}, {40}};
  std::vector survivors{survivor_with_log(5, {{{2}, {90}}}), survivor_with_log(7, {fork, behind}),
                        survivor_with_log(50, {fork, {{3}, {60}}})};
  survivors[2].reach.reset();  // its pages are damaged
  drop_replaced_entries(survivors);
  EXPECT_EQ(survivors[0].reach, fork);
  EXPECT_EQ(survivors[1].reach, behind);
  EXPECT_EQ(most_advanced(survivors), 1);
}

TEST(MostAdvanced, KeepsEntriesThatNoCommittedOneRefutes) {
  const LogPosition last{{2}, {90}};
  std::vector survivors{survivor_with_log(5, {last}),
                        survivor_with_log(8, {{{2}, {8}}, {{3}, {9}}})};
  drop_replaced_entries(survivors);
  EXPECT_EQ(survivors[0].reach, last);
}

}  // namespace
}  // namespace ikada::rescue
