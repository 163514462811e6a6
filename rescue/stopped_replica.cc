#include "rescue/stopped_replica.h"

#include "dataplane/node_files.h"
#include "storage/queries.h"
#include "wal/reader.h"

namespace ikada::rescue {
namespace {

constexpr size_t kPoolBytes = 256 * kMiB;
constexpr size_t kRunBytes = 16 * kKiB;
constexpr size_t kRowBlockBytes = 256 * kKiB;

struct Nobody final : storage::StateMachine::Listener {
  void opened(Index /*index*/, const protocol::SessionOpened& /*opened*/) override {}
  void answered(Index /*index*/, const protocol::WriteReply& /*reply*/) override {}
};

// Opening a log or a store rewrites both its first blocks, so they are looked at before.
void describe(DiskFile file, TwinRecord::Format format, ReplicaId owner,
              StoppedReplica::FileState& state) {
  state.bytes = file.file.size();
  TwinRecord first_blocks(file, format, owner);
  first_blocks.read_now<Tail>();
  state.valid_first_blocks = first_blocks.valid_copies();
}

}  // namespace

StoppedReplica::StoppedReplica(const dataplane::NodeSettings& node, ShardId shard,
                               const std::filesystem::path& scratch_folder) {
  using enum dataplane::FileKind;
  const ReplicaId id{node.cluster, node.id, shard};
  try {
    const DiskFile file = log_overlay_.emplace(path_of(node, {kLog, shard}), scratch_folder).file();
    describe(file, wal::kFormat, id, log_state_);
    if (const auto owed = log_.emplace(file, id, wal::Options{}).owed()) {
      log_state_.damage = log_->name() + " has lost entries to damage: it is whole up to entry " +
                          std::to_string(log_->outline().last().index.value) +
                          ", and once reached " + std::to_string(owed->index.value);
    }
  } catch (const Damage& damage) {
    log_state_.damage = damage.what();
  }
  try {
    const DiskFile file =
        pages_overlay_.emplace(path_of(node, {kPages, shard}), scratch_folder).file();
    describe(file, storage::kFormat, id, pages_state_);
    Random random(fresh_seed());
    pages_state_.damage =
        store_.emplace(file, id, storage::StoreOptions{.pool_bytes = kPoolBytes}, random).damage();
    if (!pages_state_.damage.empty()) store_.reset();
  } catch (const Damage& damage) {
    pages_state_.damage = damage.what();
  }
}

bool StoppedReplica::joins_up() const {
  return log_ && store_ && log_->outline().covers(store_->checkpoint().index);
}

void StoppedReplica::for_each_entry(const std::function<void(Index, const Entry&)>& visit) const {
  wal::Reader reader(*log_);
  const Index last = log_->outline().last().index;
  for (Index next = log_->outline().start().index + 1; next <= last;) {
    for (Bytes run = reader.read(next, last, kRunBytes).bytes; !run.empty(); ++next) {
      visit(next, take_front<Entry>(run));
    }
  }
}

const storage::StateMachine& StoppedReplica::replay(Index last,
                                                    const std::function<void()>& between) {
  storage::StateMachine& machine = machine_.emplace(*store_, storage::MachineOptions{});
  if (!joins_up()) return machine;
  wal::Reader reader(*log_);
  Nobody nobody;
  for (; machine.next_index() <= last; turn()) {
    const EntryRun run = reader.read(machine.next_index(), last, kRunBytes);
    if (run.count > 0) machine.apply(run.bytes, nobody);
    machine.clear_verify();
    between();
  }
  return machine;
}

std::vector<protocol::TxnId> StoppedReplica::prepared() const {
  std::vector<protocol::TxnId> transactions;
  for (const auto& [txn, holder] : machine_->locks().prepared()) transactions.push_back(txn);
  return transactions;
}

// The no-op ends any command of which the log has only the first parts.
void StoppedReplica::finish(const protocol::Finish& finish) {
  using namespace protocol;
  const std::string move = encode(Move(finish));
  const std::string operation = encode(Operation(Across{move}));
  const std::string command = encode(Command(Write{.operations = {operation}}));
  Nobody nobody;
  for (const Entry& entry : {Entry{}, Entry{.kind = EntryKind::kCommand, .payload = command}}) {
    while (!machine_->apply(encode(entry), nobody)) turn();
  }
}

void StoppedReplica::read_rows(const std::function<void(Bytes)>& take) {
  using enum storage::TreeReader::ScanEnd;
  storage::RowCursor cursor(store_->tree().reader(), store_->tree().root());
  std::string rows;
  for (auto end = kBlocked; end != kExhausted; turn()) {
    end = cursor.read(rows, kRowBlockBytes);
    if (end == kBlocked) continue;
    take(rows);
    rows.clear();
  }
}

void StoppedReplica::turn() {
  store_->flush({});
  store_->poll({});
}

}  // namespace ikada::rescue
