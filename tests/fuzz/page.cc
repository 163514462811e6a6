// A real page with the fuzzer's edits and a right checksum. If the pool would take it, then
// searching, changing and rebuilding it must be safe.

#include "storage/cell_list.h"
#include "storage/page_check.h"
#include "tests/fuzz/fuzz.h"

namespace ikada::fuzz {
namespace {

using namespace storage;

void exercise(Node node) {
  CellList cells;
  cells.add(node, 0, node.count());
  for (size_t at = 0; at < cells.size(); ++at) {
    const Node::Place place = node.find(cells.key(at));
    IKADA_ASSERT(place.found && place.position == at);
    if (!node.is_leaf()) IKADA_ASSERT(bytes_of(node.child(at + 1)) == cells.payload(at));
  }
  IKADA_ASSERT(cells.bytes_needed(0, cells.size()) <= kPageBytes);
  if (node.count() > 0) node.erase(0);
  const std::string key = std::string(node.prefix()) + "new";
  if (const auto place = node.find(key); node.insert(place.position, key, bytes_of(PageRef{}))) {
    IKADA_ASSERT(node.find(key).found);
  }
  cells.build(node, 0, cells.size(), node.child(0));
  IKADA_ASSERT(node.well_formed());
}

}  // namespace

void run(Bytes input) {
  std::vector<char> page(kPageBytes);
  store(page.data(), PageHeader{});
  Node node(page.data());
  node.reset("prefix", {});
  for (const char* key : {"prefix", "prefix a", "prefix a longer key", "prefix z"}) {
    IKADA_ASSERT(node.insert(node.count(), key, bytes_of(PageRef{{1}, {1}})));
  }
  for (Bytes edit : pieces_of(input)) {
    if (edit.size() < sizeof(uint16_t)) continue;
    const size_t offset = take_front<uint16_t>(edit) % kPageBytes;
    copy_bytes(&page[offset], edit.substr(0, kPageBytes - offset));
  }
  stamp_checksum(page);
  if (page_is_usable(page.data(), {}) &&
      load<PageHeader>(page.data()).kind != PageKind::kOverflow) {
    exercise(node);
  }
}

}  // namespace ikada::fuzz
