#pragma once

// Where things are in SQL's keyspace. docs/sql.md has the table.

#include <ikada/types.h>

#include "base/bytes.h"
#include "sql/types/big_endian.h"

namespace ikada::sql {

using DatabaseId = uint64_t;

// Names the keys of one table's rows, one index or one sequence. It is never used twice.
using StorageId = uint64_t;

constexpr DatabaseId kListOfDatabases = 0;
constexpr DatabaseId kDefaultDatabaseId = 1;

// The value of a database's schema key, whose version rises with each change to its catalog.
constexpr Bytes kAlive = "alive";

// The values of markers and fences.
constexpr Bytes kLoading = "loading";
constexpr Bytes kDead = "dead";
constexpr Bytes kFenced = "fenced";

// The keys of one database. They all start with its tag, and so share a shard.
class Keys {
 public:
  explicit Keys(DatabaseId database)
      : database_(database), tag_('{' + std::to_string(database) + '}') {}

  KeyRange everything() const { return {tag_, tag_ + '\xff'}; }
  std::string schema() const { return tag_ + 'v'; }
  std::string counter() const { return tag_ + 'n'; }
  std::string name(Bytes name) const { return (tag_ + 'c').append(name); }
  std::string data(StorageId id) const { return with_id('d', id); }
  std::string marker(uint64_t id) const { return with_id('g', id); }
  std::string fence(StorageId id) const { return marker(id) + 'f'; }
  KeyRange markers_and_fences() const { return KeyRange::with_prefix(tag_ + 'g'); }

  bool is_data(Bytes key) const { return key[tag_.size()] == 'd'; }

  // Of a data key, a marker or a fence.
  uint64_t id_in(Bytes key) const { return read_big_endian(key.substr(tag_.size() + 1, 8)); }

  bool can_be_dropped() const { return database_ > kDefaultDatabaseId; }

  // Every write starts from this, so that none lands in a database that has been dropped.
  Txn while_alive() const {
    Txn txn;
    if (can_be_dropped()) txn.if_value(schema(), kAlive);
    return txn;
  }

 private:
  std::string with_id(char kind, uint64_t id) const {
    std::string key = tag_ + kind;
    append_big_endian(key, id);
    return key;
  }

  DatabaseId database_;
  std::string tag_;
};

}  // namespace ikada::sql
