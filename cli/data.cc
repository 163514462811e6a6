#include "cli/data.h"

#include <cerrno>
#include <cstdio>

#include "cli/exit.h"
#include "cli/input.h"
#include "cli/json_input.h"
#include "cli/rows.h"
#include "cli/text.h"
#include "client/key_ranges.h"

namespace ikada::cli {
namespace {

// One byte past the limit is enough for the client to refuse, so endless input ends too.
std::string read_value() {
  std::string value(kMaxValueBytes + 1, '\0');
  value.resize(std::fread(value.data(), 1, value.size(), stdin));
  if (std::ferror(stdin) != 0) refuse("cannot read standard input: " + errno_text(errno));
  return value;
}

// Room for the largest transaction with every byte written as \u00XX.
constexpr size_t kMaxTxnFileBytes = 8 * kMaxTransactionBytes;

TxnFile read_txn(const std::string& path) {
  Input input(path);
  try {
    while (input.read_more(kMaxTxnFileBytes, "a transaction's file")) continue;
    return parse_txn(input.buffered());
  } catch (const Failure& failure) {
    refuse(input.name() + ": " + failure.what());
  }
}

}  // namespace

KeyRange Selection::range() const { return client::within_prefix(bounds, prefix); }

void put(const ClientOptions& options, const std::string& key, const std::string& value,
         WriteOptions write) {
  Client client(options.settings());
  const Result result = succeeded(client.put(key, value == "-" ? read_value() : value, write));
  if (options.json) print_write_json(result.version);
}

void del(const ClientOptions& options, const std::string& key, WriteOptions write) {
  const Result result = succeeded(Client(options.settings()).del(key, write));
  if (options.json) print_write_json(result.version);
}

void add(const ClientOptions& options, const std::string& key, const std::string& amount,
         WriteOptions write) {
  const std::optional<int64_t> number = parse_integer(amount);
  if (!number) refuse("'" + amount + "' is not a whole number that fits 64 bits");
  const Result result = succeeded(Client(options.settings()).add(key, *number, write));
  if (options.json) return print_write_json(result.version, result.sum);
  print_line("{}", result.sum);
}

void del_range(const ClientOptions& options, const Selection& keys, bool all, WriteOptions write) {
  const KeyRange range = keys.range();
  if (all != (range.begin.empty() && range.end.empty())) {
    refuse("give either a PREFIX, --begin or --end that is not empty, or --all for every key");
  }
  const Result result = succeeded(Client(options.settings()).commit(Txn().del_range(range), write));
  if (options.json) print_write_json(result.version);
}

void txn(const ClientOptions& options, const std::string& path, WriteOptions write) {
  Client client(options.settings());
  const TxnFile file = read_txn(path);
  const Result result = client.commit(file.txn, write);
  if (result.ok()) return print_txn_json(result, file.then);
  if (result.status == Status::kConflict) print_txn_json(result, file.otherwise);
  succeeded(result);
}

void get(const ClientOptions& options, const std::string& key, bool raw) {
  const Result result = succeeded(Client(options.settings()).get(key, options.read));
  if (options.json) return print_row_json({key, result.value, result.version});
  write_output(result.value);
  if (!raw) write_output("\n");
}

void scan(const ClientOptions& options, const Selection& keys, ScanOptions how) {
  Client client(options.settings());
  for_each_row(client.cursor(keys.range(), how, options.read), [&](const KeyValue& row) {
    if (options.json) return print_row_json({row.key, row.value, row.version});
    print_line("{}\t{}", escaped(row.key), escaped(row.value));
  });
}

}  // namespace ikada::cli
