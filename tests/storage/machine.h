#pragma once

#include "storage/state_machine.h"
#include "tests/storage/rig.h"

namespace ikada::storage {

template <class Kind, class... Ts>
std::string list_of(const Ts&... items) {
  return encode(Kind(items)...);
}

// A log, and the commands that make one.
struct Script {
  Script& add(const protocol::Command& command) {
    const std::string bytes = encode(command);
    Bytes rest = bytes;
    for (; rest.size() > kMaxEntryPayloadBytes; rest.remove_prefix(kMaxEntryPayloadBytes)) {
      entries.push_back(
          encode(Entry{{1}, EntryKind::kPart, rest.substr(0, kMaxEntryPayloadBytes)}));
    }
    entries.push_back(encode(Entry{{1}, EntryKind::kCommand, rest}));
    return *this;
  }

  SessionId open(SessionId replaces = {}) {
    return {add(protocol::OpenSession{0, replaces}).last()};
  }

  // Returns the index of its last entry.
  uint64_t write(SessionId session, uint64_t sequence, uint64_t floor,
                 const std::vector<protocol::Operation>& operations, Keyspace keyspace = {}) {
    std::string bytes;
    for (const protocol::Operation& operation : operations) encode_onto(bytes, operation);
    return add(protocol::Write{session, sequence, floor, keyspace, false, {bytes}}).last();
  }

  uint64_t last() const { return first - 1 + entries.size(); }

  uint64_t first = 1;
  std::vector<std::string> entries;
};

struct Machine final : Rig, StateMachine::Listener {
  explicit Machine(uint64_t seed = 1, SessionLimits session_limits = {})
      : Rig(seed), limits(session_limits) {
    options.spare_bytes = kMiB;
    restart();
  }

  void restart() {
    cut_power();
    machine.emplace(
        *store,
        MachineOptions{.sessions = limits, .ticks_per_id_period = 3, .keys_per_slice = slice});
  }

  // Offers up to `count` entries once, and then lets the disk move.
  void offer(const Script& script, uint64_t count) {
    std::string run;
    for (uint64_t index = machine->next_index().value; count > 0 && index <= script.last();
         --count) {
      run += script.entries[index++ - script.first];
    }
    if (!machine->blocked()) machine->apply(run, *this);
    step();
  }

  void run(const Script& script, uint64_t count = 1000) {
    until([&] { return offer(script, count), machine->next_index().value > script.last(); });
  }

  // Everything that a snapshot would hold.
  std::string image() {
    until([&] { return machine->request_checkpoint(); });
    finish_checkpoint();
    return store->checkpoint().state + rows(store->checkpoint().root);
  }

  std::optional<std::string> value(Bytes key, Keyspace keyspace = {}) {
    return get(TreeKey(keyspace, key).bytes());
  }

  void opened(Index /*index*/, const protocol::SessionOpened& /*opened*/) override {}
  void answered(Index index, const protocol::WriteReply& reply) override {
    replies[index.value] = {reply.verdict, std::string(reply.results.bytes)};
  }

  SessionLimits limits;
  int64_t slice = 4096;
  std::optional<StateMachine> machine;
  std::map<uint64_t, std::pair<protocol::Verdict, std::string>> replies;
};

template <class... Results>
std::pair<protocol::Verdict, std::string> applied(Results... results) {
  return {protocol::Verdict::kApplied, encode(protocol::OperationResult(results)...)};
}

}  // namespace ikada::storage
