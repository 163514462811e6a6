#pragma once

#include <atomic>

#include "client/socket.h"
#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::rescue {

// Pulls one pinned checkpoint from one running replica. Every call blocks, and gives up once `stop`
// is set or the replica has been silent for the settings' timeout.
class Download final : private protocol::Transport::Receiver {
 public:
  // Throws SettingsError.
  Download(const ClientSettings& settings, Address node, bool stale, const std::atomic<bool>& stop);
  ~Download();

  // The first call. Unless `stale`, the checkpoint holds every write acknowledged before it.
  [[nodiscard]] Expected<protocol::BackupState> open();

  // The next Rows, valid until the next call. The replica gathers more while the caller uses them.
  [[nodiscard]] Expected<Bytes> next_rows();
  bool finished() const { return kind_ == protocol::ChunkKind::kLastRows; }

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;
  void take(const protocol::Chunk& chunk, Instant now);
  Expected<> await_chunk();
  void send(protocol::Message message);
  void ask();

  client::Socket socket_;
  protocol::Transport transport_;
  Address node_;
  Duration patience_;
  const std::atomic<bool>& stop_;

  protocol::BackupRequest request_;
  Instant next_ask_;
  Instant gives_up_at_;
  std::string refusal_;

  protocol::ChunkKind kind_ = protocol::ChunkKind::kNotYet;  // of the chunk that is awaited
  Index index_;
  std::string bytes_;
};

}  // namespace ikada::rescue
