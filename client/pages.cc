#include "client/pages.h"

#include "protocol/sharding.h"

namespace ikada::client {
namespace {

// Keys spread evenly, so twice a shard's share and this many more nearly always fill the page.
constexpr uint64_t kSpareRows = 16;

}  // namespace

Pages::Pages(Errand& errand, Shards& shards, OwnedScan scan)
    : errand_(errand), shards_(shards), scan_(std::move(scan)) {
  for (const ShardId id : shards.spanning(scan_.span.begin, scan_.span.end)) pages_.push_back({id});
}

void Pages::ask(Page& page, const protocol::Scan& scan, Source source) {
  errand_.ask(page.result, [&](Callback& keep) {
    return shards_[page.shard].reads.submit(scan, source, keep, errand_.now());
  });
}

void Pages::ask(Source source) {
  protocol::Scan scan = scan_.as_scan();
  const uint64_t share = 2 * uint64_t{scan.limit} / pages_.size() + kSpareRows;
  scan.limit = static_cast<uint32_t>(std::min<uint64_t>(scan.limit, share));
  for (Page& page : pages_) ask(page, scan, source);
}

// Equal rows alone would miss a key that came and went, hence `no_delete_from`.
void Pages::ask_again(Source source, const Result& merged) {
  OwnedScan covered = scan_;
  if (merged.more) covered.span.stop_at(merged.rows.back().key);
  protocol::Scan scan = covered.as_scan();
  scan.limit = UINT32_MAX;
  for (Page& page : pages_) {
    scan.no_delete_from = {page.result.version + 1};
    ask(page, scan, source);
  }
}

bool Pages::agree_with(const Result& merged) const {
  std::array<size_t, kMaxShards> matched{};
  for (const KeyValue& row : merged.rows) {
    const ShardId shard = protocol::shard_of(row.key, shards_.count());
    const auto& again = pages_[pages_.size() == 1 ? 0 : shard.value].result.rows;
    const size_t at = matched[shard.value]++;
    if (at == again.size() || again[at].version != row.version || again[at].key != row.key) {
      return false;
    }
  }
  return std::ranges::all_of(pages_, [&](const Page& page) {
    const Result& again = page.result;
    return again.rows.size() == matched[page.shard.value] &&
           (!again.more || (merged.more && again.rows.back().key == merged.rows.back().key));
  });
}

const Result* Pages::failure() const {
  const auto failed = std::ranges::find_if(pages_, [](auto& page) { return !page.result.ok(); });
  return failed == pages_.end() ? nullptr : &failed->result;
}

Result Pages::merge() {
  const auto comes_before = [&](Bytes key, Bytes other) {
    return scan_.span.comes_before(key, other);
  };
  std::optional<std::string> horizon;
  Result merged{.version = pages_.size() == 1 ? pages_.front().result.version : 0};
  for (Page& page : pages_) {
    std::vector<KeyValue>& rows = page.result.rows;
    if (page.result.more && (!horizon || comes_before(rows.back().key, *horizon))) {
      horizon = rows.back().key;
    }
    std::ranges::move(rows, std::back_inserter(merged.rows));
  }
  // A row without a version only marks how far its shard got, and must come last if at all.
  std::erase_if(merged.rows, [&](const KeyValue& row) {
    return horizon &&
           (comes_before(*horizon, row.key) || (row.version == 0 && row.key != *horizon));
  });
  std::ranges::sort(merged.rows, comes_before, &KeyValue::key);
  merged.more = horizon || merged.rows.size() > scan_.limit;
  if (merged.rows.size() > scan_.limit) merged.rows.resize(scan_.limit);
  return merged;
}

}  // namespace ikada::client
