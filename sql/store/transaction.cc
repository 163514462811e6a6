#include "sql/store/transaction.h"

#include "sql/limits.h"

namespace ikada::sql {
namespace {

constexpr size_t kMaxFetchedBytes = 1 * kMiB;
constexpr uint32_t kMaxPageRows = 4096;
constexpr size_t kBytesPerOwnStep = 64;  // at most, on a marker, a fence or the schema key

void check_limits(size_t keys, size_t bytes) {
  constexpr std::string_view kSubject = "the transaction";
  constexpr std::string_view kAdvice =
      "Split it, or create or truncate the table in the transaction that fills it.";
  limit_bytes(bytes, kMaxTransactionBytes, kSubject, state::kLimitExceeded, kAdvice);
  if (keys > kMaxTransactionOperations)
    past_count(kMaxTransactionOperations, kSubject, "keys read or written", state::kLimitExceeded,
               kAdvice);
}

}  // namespace

Transaction::Transaction(Store& store, Partition& partition, ReadOptions options)
    : store_(store),
      partition_(partition),
      reader_(store, partition.keys, options),
      loads_(store, partition.keys),
      locks_(store.pacer(), partition.locks) {}

// Null if the store must be asked.
const Content* Transaction::find_known(const std::string& key) const {
  static constexpr Content kAbsent;
  const bool load = is_load(key);
  if (const Content* own = (load ? loads_.buffer() : writes_).find(key)) return own;
  if (key.size() > kMaxKeyBytes || (load && !loads_.may_hold(key))) return &kAbsent;
  const auto fetched = fetched_.find(key);
  return fetched == fetched_.end() ? nullptr : &fetched->second;
}

void Transaction::remember(std::string key, Result answer) {
  fetched_bytes_ += key.size() + answer.value.size();
  fetched_.emplace(std::move(key), answer.ok() ? Content(std::move(answer.value)) : std::nullopt);
}

Content Transaction::get(const std::string& key) {
  if (const Content* known = find_known(key)) return *known;
  prefetch(std::vector(1, key));
  return *find_known(key);
}

void Transaction::prefetch(std::vector<std::string> keys) {
  if (fetched_bytes_ > kMaxFetchedBytes) {
    fetched_.clear();
    fetched_bytes_ = 0;
  }
  std::vector<std::string> loaded;
  std::vector<std::string> committed;
  for (std::string& key : keys) {
    if (find_known(key) == nullptr) (is_load(key) ? loaded : committed).push_back(std::move(key));
  }
  const auto fetch = [&](std::vector<std::string>& wanted, auto& source) {
    if (wanted.empty()) return;
    Answers answers = source.get(wanted);
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (answers[i]) remember(std::move(wanted[i]), std::move(*answers[i]));
    }
  };
  fetch(loaded, loads_);
  fetch(committed, reader_);
}

void Transaction::claim(const std::string& key) {
  if (is_load(key) || find_known(key) != nullptr) return;
  locks_.acquire(key);
  remember(key, reader_.get_newest(key));
}

bool Transaction::scan(KeySpan span, uint32_t first_page, PageVisitor visit) {
  const bool load = is_load(span.begin);
  const WriteBuffer& own = load ? loads_.buffer() : writes_;
  for (uint32_t limit = first_page; !span.empty(); limit = std::min(4 * limit, kMaxPageRows)) {
    const KeySpan front = own.front_of(span, limit);
    Page page = load ? loads_.first_page(front, limit) : reader_.first_page(front, limit);
    if (!load) reader_.read_set().note_page(page);
    own.lay_over(page, span.reverse);
    page.advance(span);
    if (!visit(page.rows)) return false;
  }
  return true;
}

Transaction::FirstPages Transaction::first_pages(std::vector<KeySpan> spans, uint32_t limit) {
  std::erase_if(spans, [&](const KeySpan& span) { return span.empty() || is_load(span.begin); });
  std::vector<KeySpan> fronts;
  fronts.reserve(spans.size());
  for (const KeySpan& span : spans) fronts.push_back(writes_.front_of(span, limit));
  Answers answers = reader_.first_pages(fronts, limit);

  FirstPages pages;
  for (size_t i = 0; i < spans.size(); ++i) {
    if (!answers[i]) continue;
    const auto [entry, added] = pages.try_emplace({spans[i].begin, spans[i].end},
                                                  page_of(std::move(*answers[i]), fronts[i]));
    if (!added) continue;
    reader_.read_set().note_page(entry->second);
    writes_.lay_over(entry->second, spans[i].reverse);
  }
  return pages;
}

void Transaction::set(std::string key, Content content) {
  if (is_load(key)) {
    fetched_.erase(key);
    return loads_.set(std::move(key), std::move(content));
  }
  writes_.set(std::move(key), std::move(content));
  check_limits(writes_.size(), writes_.bytes());
}

void Transaction::expect_writes(StorageId id, size_t keys) const {
  if (!loads_.owns(id)) check_limits(keys, 0);
}

void Transaction::fence(StorageId id) {
  if (loads_.owns(id) || loads_.has_fenced(id)) return;
  loads_.fence(id);
  reader_.renew();
}

StorageId Transaction::create_storage() {
  const StorageId id = new_id();
  loads_.adopt(id);
  return id;
}

Counter Transaction::open_sequence(StorageId id) {
  // The counter is written at once, and without a marker a rollback would leave it for ever.
  if (loads_.owns(id)) loads_.mark(id);
  return {keys(), keys().data(id), 1};
}

void Transaction::commit() {
  // Storage is made only along with a write to the catalog.
  const bool writes = writes_.size() > 0;
  if (!writes) reader_.check_assumption();
  if (!writes && !reader_.was_renewed()) return;

  const ReadSet& reads = reader_.read_set();
  const size_t own_steps = 1 + written_tables_.size() + loads_.steps_at_commit();
  const size_t key_count = writes_.size() + reads.guards() + own_steps;
  const size_t bytes = writes_.bytes() + reads.bytes() + own_steps * kBytesPerOwnStep;
  check_limits(key_count, bytes);
  // What the loads have left rides with the commit, unless that might take it past the limits.
  const bool large = 2 * key_count > kMaxTransactionOperations || 2 * bytes > kMaxTransactionBytes;
  if (large && loads_.buffer().size() > 0) loads_.flush();
  Txn txn = keys().while_alive();
  reads.guard(txn);
  for (const StorageId id : written_tables_) {
    if (!loads_.owns(id) && !loads_.has_fenced(id)) txn.if_absent(keys().fence(id));
  }
  loads_.add_to(txn);
  writes_.add_to(txn);
  if (!(writes ? store_.commit(txn) : store_.apply(txn)).ok())
    serialization_failure("another transaction has changed what this one read");
  loads_.published();
  reader_.forget_assumption();  // the guards have checked all that was taken from the catalog
}

}  // namespace ikada::sql
