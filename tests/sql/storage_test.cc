#include "sql/store/collector.h"
#include "sql/store/transaction.h"
#include "sql/types/encoding.h"
#include "sql/types/formats.h"
#include "tests/api/one_node.h"
#include "tests/support/seeds.h"

namespace ikada::sql {
namespace {

std::string random_text(Random& random, std::string_view alphabet, size_t max_length) {
  std::string text(random.between(0, max_length), 0);
  for (char& c : text) c = alphabet[random.below(alphabet.size())];
  return text;
}

// From few symbols, so that equal values and common prefixes are frequent.
Value random_value(Random& random, Type type) {
  if (type == Type::kBytea) return random_text(random, {"\0\1\xff", 3}, 3);
  if (type == Type::kChar) return Padded{random_text(random, " \ta", 3)};
  std::string number = random_text(random, "-", 1) + '0' + random_text(random, "019", 6);
  if (type != Type::kInt8) number += '.' + random_text(random, "019", 6);
  return from_text(number, type);
}

void for_pairs_of_values(auto property) {
  for_seeds(2000, [&](Random& random) {
    for (const Type type : {Type::kInt8, Type::kNumeric, Type::kFloat8, Type::kChar, Type::kBytea})
      property(random_value(random, type), random_value(random, type), type);
  });
}

TEST(Encoding, KeysOrderAsTheirValuesDoWhateverFollowsThem) {
  for_pairs_of_values([](const Value& left, const Value& right, Type type) {
    const auto key = [](const Value& value, bool descending, const Value& next) {
      std::string bytes;
      append_key(bytes, value, {descending});
      append_key(bytes, next);
      return bytes;
    };
    SCOPED_TRACE(to_text(left, type) + " and " + to_text(right, type));
    EXPECT_EQ(key(left, false, true) == key(right, false, true), compare(left, right) == 0);
    EXPECT_EQ(key(left, false, {}) < key(right, false, true), compare(left, right) < 0);
    EXPECT_EQ(key(left, true, {}) < key(right, true, true), compare(left, right) > 0);
  });
}

TEST(Encoding, EveryFormGivesTheValueBack) {
  for_pairs_of_values([](const Value& value, const Value& /*other*/, Type type) {
    std::string binary;
    append_binary(binary, value, type);
    SCOPED_TRACE(to_text(value, type));
    EXPECT_TRUE(from_binary(binary, type) == value);
    EXPECT_TRUE(from_text(to_text(value, type), type) == value);
    EXPECT_TRUE(decode_value(encode_value(value)) == value);
  });
}

// The only fiber there is, so that to wait is to poll.
class Polling : public Fiber {
 public:
  explicit Polling(Client& client) : client_(client) {}

  void wait(Instant /*deadline*/) override { client_.poll(1ms); }
  void wake() override {}

 private:
  Client& client_;
};

using Collecting = tests::OneNode;

TEST_F(Collecting, ALoadIsCollectedOnlyAfterItsSilenceAndThenCannotCommit) {
  Client connection = client();
  Polling fiber(connection);
  Store store(connection, fiber);
  Partition partition(kDefaultDatabaseId);
  const Keys& keys = partition.keys;
  Collector collector;
  Instant now;
  const auto sweep_after = [&](Duration silence) {
    collector.sweep(store, {&kDefaultDatabaseId, 1}, now += silence);
  };

  Transaction load(store, partition, {});
  const StorageId storage = load.create_storage();
  const std::string row = keys.data(storage) + "row";
  const StorageId fenced = storage + 1;
  load.set(keys.name("t"), "definition");
  load.fence(fenced);
  sweep_after(0s);
  load.set(row, std::string(kMaxValueBytes, 'x'));
  sweep_after(Collector::kLoadPatience);
  EXPECT_TRUE(connection.get(keys.fence(fenced)).ok()) << "the batch was a sign of life";

  sweep_after(Collector::kFencePatience);
  EXPECT_FALSE(connection.get(keys.fence(fenced)).ok());
  sweep_after(0s);
  EXPECT_TRUE(connection.get(row).ok());

  sweep_after(Collector::kLoadPatience);
  sweep_after(0s);
  EXPECT_FALSE(connection.get(row).ok());
  EXPECT_FALSE(connection.get(keys.marker(storage)).ok());
  EXPECT_THROW(load.get(row), Error);
  EXPECT_THROW(load.commit(), Error);
  EXPECT_FALSE(connection.get(keys.name("t")).ok());
}

}  // namespace
}  // namespace ikada::sql
