#include "cli/sql_service.h"

#include <pthread.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

#include "base/loopback.h"
#include "cli/exit.h"
#include "cli/listener.h"
#include "cli/sql_password.h"
#include "protocol/commands.h"

namespace ikada::cli {
namespace {

using dataplane::NodeSettings;
using sql::wire::Tls;

// On loopback it is offered only if asked for, since clients would take it up for nothing.
std::optional<Tls> tls_for(const dataplane::SqlSettings& settings) {
  if (settings.certificate.empty()) {
    return is_loopback(settings.address->ip) ? std::nullopt : std::optional(Tls::self_signed());
  }
  Expected<Tls> tls = Tls::load(settings.certificate, settings.private_key);
  if (!tls) refuse(tls.error().message);
  return *std::move(tls);
}

ClientSettings client_settings(const NodeSettings& node) {
  ClientSettings settings{.cluster = node.cluster.value,
                          .nodes = {to_string(node.address)},
                          .mtu = node.mtu,
                          .keyspace = protocol::kSqlKeyspace.value,
                          .key = key_in_use(node.keys, Authority::kAdmin)->text()};
  for (const Member& founder : node.founders) {
    if (founder.id != node.id) settings.nodes.push_back(to_string(founder.address));
  }
  return settings;
}

// The usual soft limit, 1,024, is for programs that use select().
void allow_many_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void prepare_thread(const std::vector<unsigned>& worker_cores) {
  pthread_setname_np(pthread_self(), "sql");
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);  // OpenSSL writes to sockets with write()
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  cpu_set_t cores{};
  if (worker_cores.empty() || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  for (const unsigned core : worker_cores) CPU_CLR(core, &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    spdlog::warn("SQL has no core but the workers'; allow the process another");
  }
}

}  // namespace

SqlService::SqlService(NodeSettings& node) : cluster_(node.cluster), keys_(node.keys) {
  auto listener = listen_at(node.sql.address, node.sql.is_default, {"SQL", "sql.address"});
  if (!listener) refuse(listener.error().message);
  if (!*listener) return;
  allow_many_descriptors();
  server_.emplace(client_.emplace(client_settings(node)),
                  sql::wire::ServerOptions{
                      .listener = std::move((*listener)->socket),
                      .tls = tls_for(node.sql),
                      .max_sessions = node.sql.max_connections,
                      .local_node = node.id.value,
                      .credentials = [this] { return credentials(); },
                      .warn = [](const std::string& what) { spdlog::warn("SQL: {}", what); }});
  thread_ = std::jthread([this, cores = node.cores] {
    prepare_thread(cores);
    server_->run();
  });
  spdlog::info("SQL is at {}; `ikada sql-url` prints a URL for psql", to_string(*node.sql.address));
}

SqlService::~SqlService() {
  if (server_) server_->stop();
}

void SqlService::use_keys(const link::Keyring& keys) {
  const std::lock_guard lock(mutex_);
  keys_ = keys;
  credentials_.reset();
}

sql::wire::Credentials SqlService::credentials() {
  const std::lock_guard lock(mutex_);
  if (credentials_) return *credentials_;
  std::vector<std::string> passwords;
  for (const link::Key& key : keys_) {
    if (key.role() == Authority::kAdmin) passwords.push_back(sql_password(key));
  }
  return credentials_.emplace(bytes_of(cluster_.value), passwords);
}

}  // namespace ikada::cli
