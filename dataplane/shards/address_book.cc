#include "dataplane/shards/address_book.h"

namespace ikada::dataplane {
namespace {

constexpr TwinRecord::Format kFormat{0x4e414b49, 1, "list of nodes"};  // "IKAN"

DiskFile open_file(Folders& folders) {
  const ShardFile name{FileKind::kNodes};
  const auto file =
      folders.create(name).and_then([&] { return folders.sync(name.folder()); }).and_then([&] {
        return folders.open(name);
      });
  if (!file) throw Fatal(file.error().message);
  return {folders.disk(), **file};
}

Member entry_for(const Atlas::Node& node) { return {node.facts.id, node.facts.address}; }

}  // namespace

AddressBook::AddressBook(Folders& folders, ReplicaId owner, Atlas& atlas, Instant now)
    : atlas_(atlas), record_(open_file(folders), kFormat, owner) {
  try {
    written_ = record_.read_now<std::vector<Member>>();
  } catch (const Damage&) {
    record_.write_now(written_);
  }
  for (const Member& node : written_) atlas.mention(node, now);
}

void AddressBook::advance() {
  record_.poll();
  if (record_.writing() || std::ranges::equal(written_, atlas_.nodes(), {}, {}, entry_for)) return;
  written_.clear();
  std::ranges::transform(atlas_.nodes(), std::back_inserter(written_), entry_for);
  record_.start_write(written_);
}

}  // namespace ikada::dataplane
