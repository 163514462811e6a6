#pragma once

#include <array>
#include <string>

#include "base/error.h"
#include "base/ids.h"
#include "base/io/disk.h"

namespace ikada::dataplane {

enum class Folder : uint8_t { kData, kLog, kPages };

// The files that a node keeps for a shard. The markers are empty, and are in the data folder. The
// list of nodes goes with shard 0's log.
enum class FileKind : uint8_t { kLog, kPages, kStarted, kDropped, kNodes };

struct ShardFile {
  FileKind kind;
  ShardId shard;

  auto operator<=>(const ShardFile&) const = default;

  Folder folder() const {
    if (kind == FileKind::kLog || kind == FileKind::kNodes) return Folder::kLog;
    return kind == FileKind::kPages ? Folder::kPages : Folder::kData;
  }

  // "log" for shard 0, then "log.1" and so on.
  std::string name() const {
    constexpr std::array kStems{"log", "pages", "started", "dropped", "nodes"};
    const std::string stem = kStems[static_cast<size_t>(kind)];
    return shard ? stem + "." + std::to_string(shard.value) : stem;
  }
};

// A node's folders, as one worker sees them. A name that has been made or removed is certain to
// stay so only once its folder has been synced. Every call may block.
class Folders {
 public:
  virtual ~Folders() = default;

  // The queue of all the files that it opens.
  virtual Disk& disk() = 0;

  virtual std::string path_of(ShardFile file) const = 0;
  virtual bool exists(ShardFile file) const = 0;

  // Makes an empty file, unless there is one.
  [[nodiscard]] virtual Expected<> create(ShardFile file) = 0;

  // The same File each time, until it is removed.
  [[nodiscard]] virtual Expected<File*> open(ShardFile file) = 0;

  // The file need not exist. None of its operations may be pending.
  [[nodiscard]] virtual Expected<> remove(ShardFile file) = 0;

  [[nodiscard]] virtual Expected<> sync(Folder folder) = 0;
};

}  // namespace ikada::dataplane
