#pragma once

#include <array>
#include <functional>
#include <span>

#include "storage/keys.h"
#include "storage/node_search.h"
#include "storage/values.h"

namespace ikada::storage {

// One version of the whole tree: the live one, or a checkpoint's.
struct Root {
  PageRef page;  // none while the tree is empty
  uint32_t height = 0;
  uint64_t keys = 0;

  static auto fields(auto& self) { return std::tie(self.page, self.height, self.keys); }
};

// The way from a root down to a place in a leaf.
struct Path {
  static constexpr size_t kMaxHeight = 40;

  struct Step {
    Frame* frame;
    size_t position;  // a branch in an inner node, a cell in the leaf

    Node node() const { return Node(frame->page); }
  };

  std::array<Step, kMaxHeight> steps;
  size_t height = 0;
  bool found = false;

  const Step& leaf() const { return steps[height - 1]; }
  MutableBytes payload() const { return leaf().node().payload(leaf().position); }
};

// Looks things up under any root. Whatever needs a page that is not in memory starts to read it and
// says so; the caller tries again later. All of it may throw Damage.
class TreeReader {
 public:
  enum class ScanEnd : uint8_t { kExhausted, kStopped, kBlocked };

  struct Range {
    Bytes begin;
    Bytes end;  // excluded
    bool reverse = false;
    bool with_values = true;  // otherwise the visitor gets only versions
  };

  // Returns whether to go on. Its arguments are valid only during the call.
  using Visitor = std::function<bool(Bytes key, Value value)>;

  explicit TreeReader(BufferPool& pool) : pool_(pool), values_(pool) {}

  [[nodiscard]] bool descend(const Root& root, Bytes key, Path& path);
  std::optional<Value> get(const Root& root, Bytes key);

  ScanEnd scan(const Root& root, const Range& range, const Visitor& visit);

  // Brings the keys' leaves closer, all at once: from the disk to the pool, or from there to the
  // processor's cache. Returns false if it found some page missing.
  bool prefetch(const Root& root, KeyBatch& batch);

  // For a key that was prefetched under this root, which has not changed since.
  std::optional<Value> get(const Root& root, const Lookup& lookup);

 private:
  // Enough keys for the first one's lines to arrive. With more, the core drops prefetches.
  static constexpr size_t kPrefetchGroup = 24;

  void prefetch_group(const Root& root, std::span<Lookup> group);
  void search_side_by_side(std::span<Lookup> group);
  std::optional<ScanEnd> next_leaf(Path& path, bool reverse);
  void read_ahead(Node parent, size_t first_branch, bool reverse);

  BufferPool& pool_;
  Values values_;
  std::string key_;
  std::array<Node::Search, kPrefetchGroup> searches_;
};

}  // namespace ikada::storage
