#pragma once

// The commands that read and write keys. As in cli/commands.h, one that returns has succeeded.

#include "cli/commands.h"

namespace ikada::cli {

// The keys that a command line names: those that have the prefix and are within the bounds.
struct Selection {
  std::string prefix;
  KeyRange bounds;

  KeyRange range() const;
};

void put(const ClientOptions& options, const std::string& key, const std::string& value,
         WriteOptions write);
void del(const ClientOptions& options, const std::string& key, WriteOptions write);
void add(const ClientOptions& options, const std::string& key, const std::string& amount,
         WriteOptions write);
void del_range(const ClientOptions& options, const Selection& keys, bool all, WriteOptions write);
void txn(const ClientOptions& options, const std::string& path, WriteOptions write);

void get(const ClientOptions& options, const std::string& key, bool raw);
void scan(const ClientOptions& options, const Selection& keys, ScanOptions how);

void dump(const ClientOptions& options, const Selection& keys);
void load(const ClientOptions& options, const std::string& path);

}  // namespace ikada::cli
