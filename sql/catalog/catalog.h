#pragma once

#include "sql/catalog/relation.h"
#include "sql/store/transaction.h"

namespace ikada::sql {

// A database's whole catalog at one version of its schema key.
struct CatalogImage {
  struct Entry {
    RelationPtr relation;
    uint64_t version = 0;
  };

  uint64_t version = 0;
  std::map<std::string, Entry, std::less<>> entries;
};

// What the sessions of one Engine share of one database.
struct Database {
  explicit Database(DatabaseId id) : partition(id) {}

  Partition partition;
  std::shared_ptr<const CatalogImage> newest_image;
};

// The catalog as one transaction sees it. Each name that it looks up becomes a guard of its commit.
class Catalog {
 public:
  Catalog(Database& database, Transaction& transaction)
      : database_(database), transaction_(transaction) {}

  // With `may_assume`, the cached image is used on trust and checked by the first read.
  void begin_statement(bool may_assume);

  // Null if there is none.
  RelationPtr find(std::string_view name);

  // In no order. After this, any change to the catalog conflicts with the transaction.
  std::vector<RelationPtr> all();

  void put(Relation relation);
  void erase(const std::string& name) { change(name, nullptr); }

  Pacer& pacer() const { return transaction_.store().pacer(); }

 private:
  const CatalogImage& image();
  void load_image();
  void change(const std::string& name, RelationPtr relation);

  Database& database_;
  Transaction& transaction_;
  std::shared_ptr<const CatalogImage> image_;
  std::map<std::string, RelationPtr, std::less<>> changes_;
  bool may_assume_ = false;
  bool image_chosen_ = false;
};

}  // namespace ikada::sql
