#pragma once

#include <atomic>

#include "client/admin.h"

namespace ikada::rescue {

// Pulls one pinned checkpoint of each shard, each from one running replica. Every call blocks, and
// gives up once `stop` is set or a replica has been silent for the settings' timeout.
class Download final : private protocol::Transport::Receiver {
 public:
  struct Source {
    NodeId node;
    client::Post post;
  };

  struct Block {
    ShardId shard;
    Bytes rows;
    uint64_t count = 0;
  };

  // Takes a source for each shard, in order. Throws SettingsError.
  Download(const ClientSettings& settings, const std::vector<Source>& sources,
           const std::atomic<bool>& stop);
  ~Download();

  // Forgets what was opened, and returns once every replica could begin a checkpoint at once.
  [[nodiscard]] Expected<> stand_by();

  // Has every replica choose its checkpoint. Returns false if `deadline` comes first.
  [[nodiscard]] Expected<bool> open(protocol::BackupMode mode, Instant deadline = kNever);
  std::vector<protocol::BackupState> states() const;

  // The next Rows of the shard whose keys have got least far, so that a restore that deals them out
  // anew still fills each tree from left to right. They are valid until the next call, and a
  // replica gathers more while the caller uses them.
  [[nodiscard]] Expected<Block> next_rows();
  bool finished() const;

 private:
  struct Stream {
    Source source;
    protocol::BackupRequest request;  // for the chunk that comes next
    bool awaited = false;
    Instant asked_at;
    Instant gives_up_at;
    std::string refusal;

    Index index;
    protocol::BackupState state;
    uint64_t rows = 0;
    std::string last_key;
    bool finished = false;
  };

  bool receive(Address from, Authority sender, Bytes message, Instant now) override;
  void take(Stream& stream, const protocol::Chunk& chunk, Instant now);
  void take_rows(Stream& stream, const protocol::Chunk& chunk);
  Expected<bool> await_answers(Instant deadline);
  Expected<> tend(Stream& stream, Instant now);
  void ask_for_rows();
  void ask(Stream& stream, protocol::BackupMode mode);
  void send(Stream& stream, protocol::Message message);

  client::Socket socket_;
  protocol::Transport transport_;
  Duration patience_;
  const std::atomic<bool>& stop_;
  std::vector<Stream> streams_;

  Block block_;
  std::string rows_;
};

}  // namespace ikada::rescue
