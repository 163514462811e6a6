// RocksDB without its log or compression, with Bloom filters and a cache that holds every block.
// A checkpoint flushes the memtable. Flushes and compactions have threads of their own.

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include "base/io/temp_folder.h"
#include "base/limits.h"
#include "bench/micro/tree.h"

namespace ikada::micro {
namespace {

constexpr size_t kCacheBytesPerKey = 384;
constexpr double kFilterBitsPerKey = 10;

void check(const rocksdb::Status& status) {
  if (!status.ok()) throw Fatal("RocksDB: " + status.ToString());
}

class RocksDb final : public Engine {
 public:
  explicit RocksDb(size_t keys) {
    rocksdb::BlockBasedTableOptions table;
    table.block_cache = rocksdb::NewLRUCache(16 * kMiB + keys * kCacheBytesPerKey);
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(kFilterBitsPerKey));
    rocksdb::Options options;
    options.create_if_missing = true;
    options.compression = rocksdb::kNoCompression;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    rocksdb::DB* opened = nullptr;
    check(rocksdb::DB::Open(options, folder_.path(), &opened));
    db_.reset(opened);
  }

  void put(Batch keys) override {
    batch_.Clear();
    for (const Key& key : keys) check(batch_.Put(bytes_of(key), bytes_of(value_of(key))));
    rocksdb::WriteOptions options;
    options.disableWAL = true;
    check(db_->Write(options, &batch_));
  }

  size_t get(Batch keys) override {
    std::array<rocksdb::Slice, kBatchKeys> slices;
    std::array<rocksdb::PinnableSlice, kBatchKeys> values;
    std::array<rocksdb::Status, kBatchKeys> statuses;
    for (size_t i = 0; i < keys.size(); ++i) slices.at(i) = bytes_of(keys[i]);
    db_->MultiGet({}, db_->DefaultColumnFamily(), keys.size(), slices.data(), values.data(),
                  statuses.data());
    size_t right = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      check(statuses[i]);
      right += is_value_of(keys[i], values[i].ToStringView()) ? 1 : 0;
    }
    return right;
  }

  void checkpoint() override { flush(false); }
  void await_checkpoint() override { flush(true); }

 private:
  void flush(bool wait) {
    rocksdb::FlushOptions options;
    options.wait = wait;
    check(db_->Flush(options));
  }

  TempFolder folder_;
  std::unique_ptr<rocksdb::DB> db_;
  rocksdb::WriteBatch batch_;
};

[[maybe_unused]] const bool added = add_engine("rocksdb", open_engine<RocksDb>);

}  // namespace
}  // namespace ikada::micro
