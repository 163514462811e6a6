#include "cli/sql_service.h"

#include <pthread.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

#include "base/loopback.h"
#include "cli/exit.h"
#include "cli/key_files.h"
#include "cli/listener.h"
#include "cli/or_refuse.h"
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
  return or_refuse(Tls::load(settings.certificate, settings.private_key));
}

ClientSettings client_settings(const std::filesystem::path& folder, const NodeSettings& node) {
  ClientSettings settings{.cluster = node.cluster.value,
                          .nodes = {to_string(node.address)},
                          .mtu = node.mtu,
                          .keyspace = protocol::kSqlKeyspace.value,
                          .key = key_in_use(node.keys, Authority::kAdmin)->text(),
                          .key_file = keys_file_in(folder, node.keys).path};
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

SqlService::SqlService(const std::filesystem::path& folder, NodeSettings& settings,
                       dataplane::Node& node)
    : cluster_(settings.cluster), keys_(settings.keys) {
  dataplane::SqlSettings& own = settings.sql;
  auto listener = or_refuse(listen_at(own.address, own.is_default, {"SQL", "sql.address"}));
  if (!listener) return;
  allow_many_descriptors();
  client_.emplace(client_settings(folder, settings), or_refuse(node.open_guest_port()));
  const auto warn = [](const std::string& what) { spdlog::warn("SQL: {}", what); };
  server_.emplace(*client_,
                  sql::wire::ServerOptions{.listener = std::move(listener->socket),
                                           .tls = tls_for(own),
                                           .max_sessions = own.max_connections,
                                           .local_node = settings.id.value,
                                           .credentials = [this] { return credentials(); },
                                           .warn = warn});
  thread_ = std::jthread([this, cores = settings.cores] {
    prepare_thread(cores);
    server_->run();
  });
  spdlog::info("SQL is at {}; `ikada sql-url` prints a URL for psql", to_string(*own.address));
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
