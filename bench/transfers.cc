#include "bench/transfers.h"

#include <fmt/format.h>

#include "cli/rows.h"
#include "cli/text.h"
#include "client/pipeline.h"

namespace ikada::bench {
namespace {

constexpr uint64_t kMaxAmount = 100;

}  // namespace

Result open_accounts(const ClientSettings& settings, uint64_t accounts) {
  Client client(settings);
  client::Pipeline pipeline(client);
  Dataset dataset(0);
  const std::string balance = std::to_string(kOpeningBalance);
  for (uint64_t account = 0; account < accounts; ++account) {
    if (!pipeline.put(account, dataset.key(account), balance)) break;
  }
  const auto stop = pipeline.drain();
  return stop ? stop->result : Result{};
}

bool total_is_conserved(const ClientSettings& settings, uint64_t accounts) {
  Client client(settings);
  Dataset dataset(0);
  uint64_t found = 0;
  int64_t surplus = 0;
  const KeyRange range{std::string(dataset.key(0)), std::string(dataset.key(accounts - 1)) + '\0'};
  cli::for_each_row(client.cursor(range), [&](const KeyValue& row) {
    if (const std::optional<int64_t> balance = cli::parse_integer(row.value)) {
      ++found;
      surplus += *balance - kOpeningBalance;
    }
  });
  return found == accounts && surplus == 0;
}

void Transfer::begin(Random& random, uint64_t accounts) {
  const uint64_t payer = random.below(accounts);
  const uint64_t payee = (payer + 1 + random.below(accounts - 1)) % accounts;
  const auto amount = static_cast<int64_t>(1 + random.below(kMaxAmount));
  sides_ = {Side{payer, -amount}, Side{payee, amount}};
  reads_ = 0;
  under_way_ = true;
}

bool Transfer::send(Client& client, Dataset& dataset, Txn& scratch, Callback done) const {
  if (reading()) return client.get(dataset.key(sides_[reads_].account), {}, std::move(done));
  scratch.clear();
  for (const Side& side : sides_) {
    const std::string_view key = dataset.key(side.account);
    const fmt::format_int balance(side.balance);
    scratch.if_version(key, side.version).put(key, {balance.data(), balance.size()});
  }
  return client.commit(scratch, {}, std::move(done));
}

bool Transfer::receive(const ResultView& result) {
  under_way_ = false;
  if (!reading()) return true;
  if (!result.ok()) return result.status != Status::kNotFound;

  const std::optional<int64_t> balance = cli::parse_integer(result.value);
  if (!balance) return false;
  Side& side = sides_[reads_++];
  side.balance += *balance;
  side.version = result.version;
  under_way_ = true;
  return true;
}

}  // namespace ikada::bench
