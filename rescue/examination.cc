#include "rescue/examination.h"

#include "storage/rows.h"

namespace ikada::rescue {
namespace {

using protocol::Row;

// Throws Damage.
void examine_rows(StoppedReplica& replica, const std::function<void(const Row&)>& visit,
                  Examination& found) {
  const storage::Store& store = *replica.store();
  uint64_t count = 0;
  std::string last_key;
  replica.read_rows([&](Bytes rows) {
    for (; !rows.empty(); ++count) {
      const auto row = take_front<Row>(rows);
      if (!storage::storable(row) || row.key <= last_key) {
        throw Damage(store.name() + " has a row that is malformed or out of order");
      }
      last_key = row.key;
      Examination::Usage& usage = found.keyspaces[storage::keyspace_of(row)];
      ++usage.keys;
      usage.bytes += storage::TreeKey::user_part(row.key).size() + row.value.size();
      if (visit) visit(row);
    }
  });
  if (count != store.checkpoint().root.keys) {
    throw Damage(store.name() + " does not hold as many keys as its superblock says");
  }
}

void drop_entries_refuted_by(const Examination& witness, Examination& one) {
  if (!witness.log || !one.log || !one.reach) return;
  Index index = std::min(one.reach->index, witness.log_committed);
  if (index <= one.committed || !witness.log->covers(index)) return;
  const auto agreed = [&] { return witness.log->contains(one.log->at(index)); };
  if (agreed()) return;
  while (index > one.committed && !agreed()) --index.value;
  one.reach = one.log->at(index);
}

}  // namespace

Examination examine(StoppedReplica& replica, const std::function<void(const Row&)>& visit) {
  Examination found;
  for (const auto* file : {&replica.log_file(), &replica.pages_file()}) {
    if (!file->damage.empty()) found.damage.push_back(file->damage);
  }
  if (replica.log() != nullptr) {
    found.log = replica.log()->outline();
    found.committed = found.log_committed = replica.log()->marked_commit();
  }
  if (replica.store() == nullptr) return found;

  const Index checkpoint = replica.store()->checkpoint().index;
  found.committed = std::max(found.committed, checkpoint);
  try {
    examine_rows(replica, visit, found);
  } catch (const Damage& damage) {
    found.damage.emplace_back(damage.what());
    return found;
  }
  const LogPosition reach =
      replica.joins_up() ? replica.log()->outline().last() : LogPosition{{}, checkpoint};
  if (reach.index > Index{}) found.reach = reach;
  if (found.damage.empty() && replica.joins_up()) found.whole_as = replica.log()->incarnation();
  return found;
}

void drop_replaced_entries(std::vector<Examination>& survivors) {
  for (Examination& one : survivors) {
    for (const Examination& witness : survivors) drop_entries_refuted_by(witness, one);
  }
}

// Raft's election rule, but for a replica that damage has left with a checkpoint alone.
std::optional<size_t> most_advanced(const std::vector<Examination>& survivors) {
  Index committed;
  for (const Examination& one : survivors) committed = std::max(committed, one.committed);
  const auto best = std::ranges::max_element(survivors, {}, [&](const Examination& one) {
    const LogPosition reach = one.reach.value_or(LogPosition{});
    return std::pair(std::min(reach.index, committed), reach);
  });
  if (best == survivors.end() || !best->reach) return std::nullopt;
  return best - survivors.begin();
}

}  // namespace ikada::rescue
