#include "base/overloaded.h"
#include "sql/executor/execution.h"
#include "sql/executor/table.h"

namespace ikada::sql {
namespace {

using Visitor = absl::FunctionRef<bool()>;

// What is fetched counts as read, so a query that may stop early starts with little.
constexpr uint32_t kSmallFirstPage = 16;
constexpr uint32_t kFullFirstPage = 1024;

constexpr size_t kKeysPerFetch = 128;

// No key is longer than the limit, so a bound can be cut down to it.
std::string cut_short(std::string bound) {
  if (bound.size() > kMaxKeyBytes) bound.replace(kMaxKeyBytes, std::string::npos, 1, '\0');
  return bound;
}

// Reads a table's rows into an item's slots, through an index or not.
class TableScan {
 public:
  TableScan(const Step& step, bool may_stop_early, Execution& execution, Visitor visit)
      : item_(*step.item),
        path_(step.path ? &*step.path : nullptr),
        execution_(execution),
        transaction_(execution.transaction),
        visit_(visit),
        first_page_(may_stop_early ? kSmallFirstPage : kFullFirstPage),
        rows_prefix_(prefix_of(transaction_.keys(), *item_.table(), nullptr)),
        memory_(execution.bytes_held) {}

  bool run() {
    if (path_ == nullptr) return scan(rows_prefix_, rows_prefix_ + kAboveAllMarks);
    const std::vector<std::string> prefixes = fixed_prefixes();
    if (path_->finds_single_rows()) return look_up(prefixes);
    return std::ranges::all_of(prefixes,
                               [&](const std::string& prefix) { return scan_within(prefix); });
  }

 private:
  // False for a null, which matches nothing.
  bool extend(std::string& key, const Expr& expr) const {
    const Value value = evaluate(expr, execution_);
    append_key(key, value);
    return !is_null(value);
  }

  // In the order of the scan.
  std::vector<std::string> fixed_prefixes() {
    std::string prefix = prefix_of(transaction_.keys(), *item_.table(), path_->index);
    for (const Expr* value : path_->equal) {
      if (!extend(prefix, *value)) return {};
    }
    if (path_->one_of.empty()) return {prefix};
    absl::btree_set<std::string> prefixes;
    for (const Expr* value : path_->one_of) {
      execution_.pacer.breathe();
      std::string key = prefix;
      if (extend(key, *value) && prefixes.insert(key).second) memory_.add(2 * key.size());
    }
    if (path_->reverse) return {prefixes.rbegin(), prefixes.rend()};
    return {prefixes.begin(), prefixes.end()};
  }

  bool scan_within(const std::string& prefix) {
    const auto [lower, upper] = std::tie(path_->lower, path_->upper);
    std::string begin = prefix;
    std::string end = prefix;
    if ((lower.value != nullptr && !extend(begin, *lower.value)) ||
        (upper.value != nullptr && !extend(end, *upper.value)))
      return true;
    if (lower.value != nullptr && !lower.inclusive) begin += kAboveAllMarks;
    if (upper.value == nullptr) end += lower.value != nullptr ? kNullMark : kAboveAllMarks;
    if (upper.inclusive) end += kAboveAllMarks;
    return scan(std::move(begin), std::move(end));
  }

  bool scan(std::string begin, std::string end) {
    return transaction_.scan({cut_short(std::move(begin)), cut_short(std::move(end)),
                              path_ != nullptr && path_->reverse},
                             first_page_,
                             [&](std::span<const KeyValue> page) { return take(page); });
  }

  // Gives `use` each key, a chunk of which is fetched in one round trip.
  bool fetch_each(std::span<const std::string> keys, auto use) {
    for (; !keys.empty(); keys = keys.subspan(std::min(keys.size(), kKeysPerFetch))) {
      const auto chunk = keys.first(std::min(keys.size(), kKeysPerFetch));
      transaction_.prefetch({chunk.begin(), chunk.end()});
      if (!std::ranges::all_of(chunk, use)) return false;
    }
    return true;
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

  const FromItem& item_;
  const IndexPath* path_;
  Execution& execution_;
  Transaction& transaction_;
  Visitor visit_;
  uint32_t first_page_;
  std::string rows_prefix_;
  Reservation memory_;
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
