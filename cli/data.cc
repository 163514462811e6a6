#include <cerrno>
#include <cstdio>

#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/json.h"
#include "cli/rows.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

// One byte past the limit is enough for the client to refuse, so endless input ends too.
std::string read_value() {
  std::string value(kMaxValueBytes + 1, '\0');
  value.resize(std::fread(value.data(), 1, value.size(), stdin));
  if (std::ferror(stdin) != 0) refuse("cannot read standard input: " + errno_text(errno));
  return value;
}

}  // namespace

ClientSettings ClientOptions::settings() const {
  if (config.empty()) {
    refuse(
        "name the cluster's client.toml with --config or IKADA_CONFIG; `ikada dev DIR` starts a "
        "cluster and prints the line to paste");
  }
  ClientSettings settings = ClientSettings::from_file(config);
  settings.timeout = timeout.value_or(settings.timeout);
  return settings;
}

void put(const ClientOptions& options, const std::string& key, const std::string& value) {
  Client client(options.settings());
  const Result result = succeeded(client.put(key, value == "-" ? read_value() : value));
  if (options.json) print_write_json(result.version);
}

void del(const ClientOptions& options, const std::string& key) {
  const Result result = succeeded(Client(options.settings()).del(key));
  if (options.json) print_write_json(result.version);
}

void add(const ClientOptions& options, const std::string& key, const std::string& amount) {
  const std::optional<int64_t> number = parse_integer(amount);
  if (!number) refuse("'" + amount + "' is not a whole number that fits 64 bits");
  const Result result = succeeded(Client(options.settings()).add(key, *number));
  if (options.json) return print_write_json(result.version, result.sum);
  print_line("{}", result.sum);
}

void get(const ClientOptions& options, const std::string& key, bool raw) {
  const Result result = succeeded(Client(options.settings()).get(key, options.read));
  if (options.json) return print_row_json({key, result.value, result.version});
  write_output(result.value);
  if (!raw) write_output("\n");
}

void scan(const ClientOptions& options, const std::string& prefix) {
  Client client(options.settings());
  for_each_row(client, prefix, options.read, [&](const BasicRow<std::string>& row) {
    if (options.json) return print_row_json({row.key, row.value, row.version});
    print_line("{}\t{}", escaped(row.key), escaped(row.value));
  });
}

}  // namespace ikada::cli
