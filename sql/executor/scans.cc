#include "base/overloaded.h"
#include "sql/executor/execution.h"
#include "sql/executor/index_keys.h"
#include "sql/executor/table.h"

namespace ikada::sql {
namespace {

using Visitor = absl::FunctionRef<bool()>;

// What is fetched counts as read, so a query that may stop early starts with little.
constexpr uint32_t kSmallFirstPage = 16;
constexpr uint32_t kFullFirstPage = 1024;

constexpr size_t kKeysPerFetch = 128;
constexpr size_t kSpansPerFetch = 64;
bool in_chunks(std::span<const std::string> keys, size_t size, auto use) {
  for (size_t at = 0; at < keys.size(); at += size) {
    if (!use(keys.subspan(at, std::min(size, keys.size() - at)))) return false;
  }
  return true;
}

// Also fetches the rows that entries of a secondary index point at.
Transaction::FirstPages begin_scans(const Step& step, Execution& execution,
                                    std::vector<KeySpan> spans, Reservation& memory) {
  Transaction& transaction = execution.transaction;
  Transaction::FirstPages pages = transaction.first_pages(std::move(spans), kSmallFirstPage);
  const std::string rows_prefix = prefix_of(transaction.keys(), *step.item->table(), nullptr);
  std::vector<std::string> rows;
  for (const auto& [span, page] : pages) {
    memory.add(bytes_in(page.rows));
    if (step.path->index->is_primary()) continue;
    for (const KeyValue& entry : page.rows) rows.push_back(rows_prefix + entry.value);
  }
  transaction.prefetch(std::move(rows));
  return pages;
}

// Reads a table's rows into an item's slots, through an index or not.
class TableScan {
 public:
  TableScan(const Step& step, bool may_stop_early, Execution& execution, Visitor visit)
      : step_(step),
        item_(*step.item),
        path_(step.path ? &*step.path : nullptr),
        execution_(execution),
        transaction_(execution.transaction),
        visit_(visit),
        first_page_(may_stop_early ? kSmallFirstPage : kFullFirstPage),
        rows_prefix_(prefix_of(transaction_.keys(), *item_.table(), nullptr)) {}

  bool run() {
    if (path_ == nullptr) return scan({rows_prefix_, rows_prefix_ + kAboveAllMarks});
    Reservation memory(execution_.bytes_held);
    const Prefixes prefixes = prefixes_for(step_, execution_, memory);
    if (prefixes.are_whole_keys) return look_up(prefixes.keys);
    if (prefixes.keys.size() != 1) return scan_each(prefixes.keys);
    const auto begun = execution_.first_pages.find(&step_);
    return scan(span_within(prefixes.keys.front(), *path_, execution_),
                begun != execution_.first_pages.end() ? &begun->second : nullptr);
  }

 private:
  bool scan(KeySpan span, const Transaction::FirstPages* begun = nullptr) {
    if (begun != nullptr && begun->contains({span.begin, span.end})) {
      const Page& page = begun->at({span.begin, span.end});
      if (!take(page.rows)) return false;
      page.advance(span);
    }
    return transaction_.scan(std::move(span), first_page_,
                             [&](std::span<const KeyValue> page) { return take(page); });
  }

  bool scan_each(std::span<const std::string> prefixes) {
    return in_chunks(prefixes, kSpansPerFetch, [&](std::span<const std::string> chunk) {
      std::vector<KeySpan> spans;
      for (const std::string& prefix : chunk)
        spans.push_back(span_within(prefix, *path_, execution_));
      Reservation memory(execution_.bytes_held);
      const Transaction::FirstPages begun = begin_scans(step_, execution_, spans, memory);
      return std::ranges::all_of(spans, [&](const KeySpan& span) { return scan(span, &begun); });
    });
  }

  // Gives `use` each key, a chunk of which is fetched in one round trip.
  bool fetch_each(std::span<const std::string> keys, auto use) {
    return in_chunks(keys, kKeysPerFetch, [&](std::span<const std::string> chunk) {
      transaction_.prefetch({chunk.begin(), chunk.end()});
      return std::ranges::all_of(chunk, use);
    });
  }

  bool look_up(const std::vector<std::string>& keys) {
    if (path_->index->is_primary()) {
      if (keys.size() == 1 && is_target()) transaction_.claim(keys.front());
      return fetch_each(keys, [&](const std::string& key) {
        const Content row = transaction_.get(key);
        return !row || load(key, *row);
      });
    }
    // No more of the index is read than the next chunk of rows needs.
    std::vector<KeyValue> entries;
    const auto gather = [&](const std::string& key) {
      if (Content locator = transaction_.get(key)) entries.push_back({{}, std::move(*locator)});
      return entries.size() < kKeysPerFetch || take(std::exchange(entries, {}));
    };
    return fetch_each(keys, gather) && take(entries);
  }

  bool is_target() const {
    const std::optional<Modification>& change = execution_.plan.statement.modification;
    return change && change->first_slot == item_.slots.front();
  }

  bool take(std::span<const KeyValue> entries) {
    Reservation page(execution_.bytes_held);
    page.add(bytes_in(entries));
    if (path_ == nullptr || path_->index->is_primary())
      return std::ranges::all_of(entries,
                                 [&](const KeyValue& row) { return load(row.key, row.value); });
    std::vector<std::string> keys;
    for (const KeyValue& entry : entries) keys.push_back(rows_prefix_ + entry.value);
    return fetch_each(
        keys, [&](const std::string& key) { return load(key, fetch_row(transaction_, key)); });
  }

  bool load(const std::string& key, Bytes stored) {
    Reservation row(execution_.bytes_held);
    row.add(2 * stored.size());
    const auto columns =
        std::span(execution_.slots).subspan(item_.slots.front(), item_.slots.size() - 1);
    read_row(*item_.table(), stored, columns);
    if (is_target()) execution_.slots[item_.slots.back()] = key.substr(rows_prefix_.size());
    return visit_();
  }

  const Step& step_;
  const FromItem& item_;
  const IndexPath* path_;
  Execution& execution_;
  Transaction& transaction_;
  Visitor visit_;
  uint32_t first_page_;
  std::string rows_prefix_;
};

void scan_series(const SeriesRows& series, Execution& execution, RowVisitor visit) {
  const Row bounds = evaluate_all(series.bounds, execution);
  if (std::ranges::any_of(bounds, is_null)) return;
  const int64_t last = std::get<int64_t>(bounds[1]);
  const int64_t step = std::get<int64_t>(bounds[2]);
  if (step == 0) throw Error(state::kBadParameterValue, "step size cannot equal zero");
  Row row(1);
  for (int64_t value = std::get<int64_t>(bounds[0]); step > 0 ? value <= last : value >= last;) {
    row[0] = value;
    if (!visit(row) || __builtin_add_overflow(value, step, &value)) break;
  }
}

}  // namespace

void add_lookup(const Step& step, Execution& execution, Lookups& lookups) {
  Reservation memory(execution.bytes_held);
  Prefixes prefixes = prefixes_for(step, execution, memory);
  if (prefixes.keys.empty() || prefixes.keys.front().size() > kMaxKeyBytes) return;
  if (prefixes.are_whole_keys) return lookups.keys.push_back(std::move(prefixes.keys.front()));
  lookups.spans.push_back(span_within(prefixes.keys.front(), *step.path, execution));
}

void prefetch(const Step& step, Execution& execution, Lookups lookups, Reservation& memory) {
  Transaction& transaction = execution.transaction;
  if (!lookups.spans.empty())
    execution.first_pages[&step] = begin_scans(step, execution, std::move(lookups.spans), memory);
  transaction.prefetch(lookups.keys);
  if (step.path->index->is_primary()) return;
  const std::string rows_prefix = prefix_of(transaction.keys(), *step.item->table(), nullptr);
  std::vector<std::string> rows;
  for (const std::string& key : lookups.keys) {
    if (const Content locator = transaction.get(key)) rows.push_back(rows_prefix + *locator);
  }
  transaction.prefetch(std::move(rows));
}

bool scan_item(const Step& step, bool may_stop_early, Execution& execution, Visitor visit) {
  const std::vector<Slot>& slots = step.item->slots;
  bool wants_more = true;
  const auto load = [&](Row& row) {
    Reservation memory(execution.bytes_held);
    memory.add(footprint(row));
    for (size_t i = 0; i < slots.size(); ++i) execution.slots[slots[i]] = std::move(row[i]);
    return wants_more = visit();
  };
  std::visit(Overloaded{
                 [&](const TableRows&) {
                   wants_more = TableScan(step, may_stop_early, execution, visit).run();
                 },
                 [&](const QueryRows& nested) { run_query(nested.query, execution, load); },
                 [&](const SeriesRows& series) { scan_series(series, execution, load); },
                 [&](const ListedRows& listed) {
                   for (const Exprs& values : listed.rows) {
                     if (Row row = evaluate_all(values, execution); !load(row)) break;
                   }
                 },
             },
             step.item->rows);
  return wants_more;
}

}  // namespace ikada::sql
