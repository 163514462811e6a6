// Messages into their decoders. What a node would accept is then applied to a store, or read from
// it.

#include "raft/messages.h"
#include "tests/fuzz/fuzz.h"
#include "tests/storage/machine.h"

namespace ikada::fuzz {
namespace {

using namespace protocol;

template <class T>
std::optional<T> decode_and_compare(Bytes bytes) {
  const std::optional<T> value = decode<T>(bytes);
  if (value) IKADA_ASSERT(encode(decode<T>(encode(*value)).value()) == encode(*value));
  return value;
}

void read(storage::Machine& machine, const Read& request) {
  if (!well_formed(request)) return;
  storage::Snapshots& snapshots = machine.machine->snapshots();
  snapshots.open(request.snapshot, request.keyspace, machine.machine->ledger().version, {});
  const Version version = snapshots.use(request.snapshot, request.keyspace, {}).value_or(Version{});
  storage::Queries queries(machine.store->tree().reader());
  machine.until(
      [&] { return queries.answer({machine.store->tree().root(), version, &snapshots}, request); });
}

}  // namespace

void run(Bytes input) {
  storage::Machine machine;
  storage::Script script;
  const SessionId session = script.open();
  for (uint64_t sequence = 0; const Bytes piece : pieces_of(input)) {
    decode_and_compare<Envelope>(piece);
    if (const auto message = decode_and_compare<raft::Message>(piece))
      (void)raft::well_formed(*message);
    if (const auto command = decode_and_compare<Command>(piece);
        command && !std::holds_alternative<Verify>(*command)) {
      script.add(*command);
    }
    ++sequence;
    script.add(Write{session, sequence, sequence, {}, false, {piece}});
    machine.run(script);
    if (const auto query = decode<decltype(Read::query)>(piece))
      read(machine, {.snapshot = sequence % 2, .query = *query});
  }
  machine.contents();
}

}  // namespace ikada::fuzz
