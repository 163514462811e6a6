#pragma once

#include <deque>
#include <functional>
#include <initializer_list>
#include <set>

#include "raft/raft.h"

namespace ikada::raft {

// A message in flight, with its own copy of the bytes that it points to.
struct Letter {
  uint32_t from;
  uint32_t to;
  std::string bytes;

  Message message() const { return *decode<Message>(bytes); }

  template <class M>
  bool is() const {
    return std::holds_alternative<M>(message());
  }
};

// One Raft core on a log in memory.
class Server final : public Host {
 public:
  Server(uint32_t id, const Timing& timing, const LogOutline& log, std::deque<Letter>& mail);

  Raft& raft() { return *raft_; }
  bool leads() const { return raft_ && raft_->leading() != nullptr; }
  uint64_t commit() const { return raft_->commit().value; }

  // The term of each entry that is not compacted.
  std::vector<uint64_t> terms() const;
  void compact_through(uint64_t index) { log_.drop_through({index}); }

  void send(NodeId to, const Message& message) override;
  void save_vote(Vote vote) override { vote_ = vote; }
  bool vote_is_durable() const override { return vote_ == durable_vote_; }
  const LogOutline& log() const override { return log_; }
  Index durable_index() const override { return durable_; }
  std::optional<LogPosition> owed() const override { return lost_through; }
  bool has_room(size_t /*bytes*/) const override { return true; }
  void append(Index index, const Entry& entry) override;
  void restart_log(LogPosition start, const Membership& membership) override;
  EntryRun entries_for(NodeId follower, Index first, Index last) override;

  bool holds_writes = false;  // nothing becomes durable
  bool restoring = false;
  std::optional<LogPosition> lost_through;
  uint64_t entries_per_append = 100;
  uint64_t appended = 0;

 private:
  friend class Group;

  void flush(Instant now, bool ambitious);

  Options options_;
  Random random_;
  std::deque<Letter>& mail_;
  LogOutline log_;
  std::map<Index, std::string> entries_;
  std::string run_;
  Index durable_;
  Vote vote_;
  Vote durable_vote_;
  Duration lost_time_{};
  std::optional<Raft> raft_;
};

// Servers 1 to n, whose messages arrive at once and in order unless a test says otherwise. Nobody
// campaigns unless told to, so a test reads as a script.
class Group {
 public:
  explicit Group(uint32_t voters, Timing timing = {}, LogPosition start = {});

  Server& operator[](uint32_t id) { return servers_.at(id - 1); }
  Instant now() const { return now_; }

  // A server with an empty log, which is not yet a member.
  uint32_t add_server();
  void give_log(uint32_t id, std::initializer_list<uint64_t> terms);

  // Lets time pass with only this server campaigning, until it leads. Returns whether it does.
  [[nodiscard]] bool elect(uint32_t id);
  void let_all_campaign();

  // Returns the index of the command, once all that follows from it has happened.
  uint64_t propose(uint32_t id, Bytes command = "x");
  Expected<> change(uint32_t id, std::initializer_list<uint32_t> voters,
                    std::initializer_list<uint32_t> learners = {});

  void settle();
  void run_for(Duration span);
  void deliver(const Letter& letter);

  void cut(uint32_t from, uint32_t to) { cuts_.emplace(from, to); }
  void isolate(uint32_t id);
  void keep_together(std::initializer_list<uint32_t> ids);
  void heal() { cuts_.clear(); }

  // A frozen server takes no turn, and its clock stands still.
  void freeze(uint32_t id) { frozen_.insert(id); }
  void thaw(uint32_t id) { frozen_.erase(id); }

  void crash(uint32_t id);
  void restart(uint32_t id);

  std::function<bool(const Letter&)> drops;
  std::vector<Letter> sent;

 private:
  bool awake(uint32_t id) { return (*this)[id].raft_ && !frozen_.contains(id); }

  Timing timing_;
  Instant now_{1h};
  std::deque<Letter> mail_;
  std::deque<Server> servers_;
  std::set<uint32_t> ambitious_;
  std::set<uint32_t> frozen_;
  std::set<std::pair<uint32_t, uint32_t>> cuts_;
};

}  // namespace ikada::raft
