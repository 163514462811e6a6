#include "cli/sql_url.h"

#include <algorithm>

#include "base/loopback.h"
#include "cli/cluster.h"
#include "cli/exit.h"
#include "cli/facts.h"
#include "cli/key_files.h"
#include "cli/sql_password.h"
#include "cli/text.h"
#include "sql/engine.h"
#include "sql/wire/role.h"

namespace ikada::cli {
namespace {

link::Key admin_key(const ClientOptions& options, const ClientSettings& settings) {
  if (const link::Key key = key_of(settings); key.role() == Authority::kAdmin) return key;
  return *key_in_use(keys_beside(options.config, settings), Authority::kAdmin);
}

// No leader is needed, since stale reads work without one.
ClusterSurvey survey_with_answer(const ClientSettings& settings, NodeId from) {
  Cluster cluster(settings);
  ClusterSurvey found({});
  const auto is_wanted = [&](const auto& answer) { return !from || answer.second.id == from; };
  const bool answered = repeat_until(Instant::clock::now() + settings.timeout, [&] {
    found = cluster.survey_all();
    return std::ranges::any_of(found.answers(), is_wanted);
  });
  if (answered) return found;
  throw Failure(Exit::kUnavailable, found.answers().empty()
                                        ? std::string(link::kNoAnswer)
                                        : fmt::format("node {} does not answer", from.value));
}

// Nodes on different machines may report the same loopback address. If some can be reached from
// anywhere, the others are left out.
std::set<Address> sql_addresses(const ClusterSurvey& survey, NodeId from) {
  std::set<Address> local;
  std::set<Address> open;
  for (const auto& [node, facts] : survey.answers()) {
    const protocol::Setup* setup = survey.setup_of({facts.id, node});
    Expected<Address> sql = parse_address(setup != nullptr ? setup->sql : "");
    if (!sql || (from && facts.id != from)) continue;
    if (sql->ip == INADDR_ANY) sql->ip = node.ip;
    (is_loopback(sql->ip) ? local : open).insert(*sql);
  }
  return open.empty() ? local : open;
}

}  // namespace

void sql_url(const ClientOptions& options) {
  const ClientSettings settings = options.settings();
  const std::string password = sql_password(admin_key(options, settings));
  const NodeId from{options.read.from};
  const std::set<Address> addresses = sql_addresses(survey_with_answer(settings, from), from);
  if (addresses.empty()) refuse("no node that was asked serves SQL; see sql.address in node.toml");

  std::vector<std::string> hosts(addresses.size());
  std::ranges::transform(addresses, hosts.begin(), [](Address each) { return to_string(each); });
  const std::string user(sql::wire::kRole);
  const std::string database(sql::kDefaultDatabase);
  // Channel binding lets the password vouch for a certificate that nobody has signed.
  const std::string url = fmt::format(
      "postgresql://{}:{}@{}/{}{}", user, password, fmt::join(hosts, ","), database,
      is_loopback(addresses.begin()->ip) ? "" : "?sslmode=require&channel_binding=require");
  if (!options.json) return print_line("{}", url);
  print_facts({{"url", url},
               {"hosts", hosts},
               {"user", user},
               {"password", password},
               {"database", database}},
              true);
}

}  // namespace ikada::cli
