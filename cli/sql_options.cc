#include "cli/sql_options.h"

#include <limits>

#include "base/loopback.h"

namespace ikada::cli {
namespace {

using client::Setting;

constexpr int kPortOffset = 32;  // 7400 becomes 7432
constexpr int kPostgresPort = 5432;
constexpr int64_t kMostConnections = 10'000;

// The management address has the node's own port. PostgreSQL's is left to PostgreSQL.
Address default_address(Address node) {
  const int port = node.port + kPortOffset;
  const bool usable = port != kPostgresPort && port <= std::numeric_limits<uint16_t>::max();
  return {loopback_for(node.ip), static_cast<uint16_t>(usable ? port : 0)};
}

}  // namespace

dataplane::SqlSettings sql_in(const client::TomlTable& options, const std::filesystem::path& folder,
                              Address address) {
  dataplane::SqlSettings sql{default_address(address)};
  if (const Setting* given = options.find("sql.address")) {
    sql.is_default = false;
    sql.address.reset();
    if (given->text() != "off") sql.address = given->parsed(parse_address);
  }
  const Setting* certificate = options.find("sql.certificate");
  const Setting* private_key = options.find("sql.private_key");
  if (certificate != nullptr) {
    if (private_key == nullptr) certificate->reject("needs a private key as well");
    sql.certificate = folder / certificate->text();
    sql.private_key = folder / private_key->text();
  } else if (private_key != nullptr) {
    private_key->reject("needs a certificate as well");
  }
  if (const Setting* most = options.find("sql.max_connections")) {
    sql.max_connections = most->integer(1, kMostConnections);
  }
  return sql;
}

}  // namespace ikada::cli
