#pragma once

#include "client/errands.h"
#include "client/shards.h"
#include "protocol/key_span.h"

namespace ikada::client {

// A Scan that owns its bounds.
struct OwnedScan {
  explicit OwnedScan(const protocol::Scan& scan)
      : span{std::string(scan.begin), std::string(protocol::bounded(scan.end)), scan.reverse},
        limit(scan.limit) {}

  protocol::Scan as_scan() const { return {span.begin, span.end, limit, span.reverse}; }

  protocol::KeySpan span;
  uint32_t limit;
};

// The next page of one scan from each shard that it spans. The calls that ask do so on the errand's
// behalf; await its answers() next.
class Pages {
 public:
  Pages(Errand& errand, Shards& shards, OwnedScan scan);

  void ask(Source source);

  // Asks again for all that `merged` covers, in such a way that agree_with() can tell whether
  // anything there has changed in between.
  void ask_again(Source source, const Result& merged);
  bool agree_with(const Result& merged) const;

  // The first that is not ok(), or null.
  const Result* failure() const;

  // The rows in key order, as far as every shard has answered. It takes them from the pages.
  Result merge();

 private:
  struct Page {
    ShardId shard;
    Result result;
  };

  void ask(Page& page, const protocol::Scan& scan, Source source);

  Errand& errand_;
  Shards& shards_;
  OwnedScan scan_;
  std::vector<Page> pages_;
};

}  // namespace ikada::client
