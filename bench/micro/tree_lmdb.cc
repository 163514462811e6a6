// LMDB with its default flags. All the puts between two checkpoints are one transaction.

#include <lmdb.h>

#include "base/io/temp_folder.h"
#include "base/limits.h"
#include "bench/micro/tree.h"

namespace ikada::micro {
namespace {

constexpr size_t kMapBytesPerKey = 1024;

void check(int status) {
  if (status != MDB_SUCCESS) throw Fatal(std::string("LMDB: ") + mdb_strerror(status));
}

MDB_val val_of(Bytes bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

class Lmdb final : public Engine {
 public:
  explicit Lmdb(size_t keys) {
    MDB_env* created = nullptr;
    check(mdb_env_create(&created));
    env_.reset(created);
    check(mdb_env_set_mapsize(env_.get(), 16 * kMiB + keys * kMapBytesPerKey));
    check(mdb_env_open(env_.get(), folder_.path().c_str(), 0, 0600));
    writing_ = begin(0);
    check(mdb_dbi_open(writing_.get(), nullptr, 0, &table_));
  }

  void put(Batch keys) override {
    if (!writing_) writing_ = begin(0);
    for (const Key& key : keys) {
      const auto value = value_of(key);
      MDB_val key_val = val_of(bytes_of(key));
      MDB_val value_val = val_of(bytes_of(value));
      check(mdb_put(writing_.get(), table_, &key_val, &value_val, 0));
    }
  }

  size_t get(Batch keys) override {
    const Transaction reading = begin(MDB_RDONLY);
    size_t right = 0;
    for (const Key& key : keys) {
      MDB_val key_val = val_of(bytes_of(key));
      MDB_val found{};
      check(mdb_get(reading.get(), table_, &key_val, &found));
      right += is_value_of(key, {static_cast<const char*>(found.mv_data), found.mv_size}) ? 1 : 0;
    }
    return right;
  }

  void checkpoint() override { check(mdb_txn_commit(writing_.release())); }

 private:
  using Transaction = std::unique_ptr<MDB_txn, void (*)(MDB_txn*)>;

  Transaction begin(unsigned flags) {
    MDB_txn* begun = nullptr;
    check(mdb_txn_begin(env_.get(), nullptr, flags, &begun));
    return {begun, mdb_txn_abort};
  }

  TempFolder folder_;
  std::unique_ptr<MDB_env, void (*)(MDB_env*)> env_{nullptr, mdb_env_close};
  Transaction writing_{nullptr, mdb_txn_abort};
  MDB_dbi table_ = 0;
};

[[maybe_unused]] const bool added = add_engine("lmdb", open_engine<Lmdb>);

}  // namespace
}  // namespace ikada::micro
