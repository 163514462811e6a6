#include "cli/monitor/http_server.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <microhttpd.h>

#include "base/limits.h"

namespace ikada::monitor {
namespace {

constexpr unsigned kIdleSeconds = 10;
constexpr size_t kBytesPerConnection = 32 * kKiB;

constexpr std::array<std::pair<const char*, const char*>, 5> kHeaders{{
    {"Allow", "GET, HEAD"},
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
}};

// Any other name may be one that a hostile site has pointed at this address (DNS rebinding).
bool is_own_host(std::string_view host, std::string_view host_name) {
  if (host.empty() || host.starts_with('[')) return true;  // no browser, or an IPv6 address
  const std::string name(host.substr(0, host.find(':')));
  return parse_ip(name) || absl::EqualsIgnoreCase(name, "localhost") ||
         (!name.empty() && absl::EqualsIgnoreCase(name, std::string(host_name)));
}

MHD_Result serve(void* server, MHD_Connection* connection, const char* path, const char* method,
                 const char* /*version*/, const char* /*body*/, size_t* /*body_bytes*/,
                 void** /*state*/) {
  const char* host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
  Response response;
  try {
    response = static_cast<HttpServer*>(server)->answer(method, host != nullptr ? host : "", path);
  } catch (const std::exception& error) {
    response = {MHD_HTTP_INTERNAL_SERVER_ERROR, error.what()};
  }
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> reply(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                      MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (reply == nullptr) return MHD_NO;
  MHD_add_response_header(reply.get(), "Content-Type", response.type);
  for (const auto& [name, value] : kHeaders) MHD_add_response_header(reply.get(), name, value);
  // Answering before any body is read also closes the connection, so none is held by an idle
  // client.
  return MHD_queue_response(connection, response.status, reply.get());
}

}  // namespace

HttpServer::HttpServer(Listener listener, std::string host_name, Handler handler)
    : host_name_(std::move(host_name)),
      handler_(std::move(handler)),
      // The daemon closes the socket that it is given.
      daemon_(MHD_start_daemon(
                  MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0,
                  nullptr, nullptr, serve, this, MHD_OPTION_LISTEN_SOCKET,
                  fcntl(listener.socket.get(), F_DUPFD_CLOEXEC, 0), MHD_OPTION_CONNECTION_LIMIT,
                  kMaxConnections, MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,
                  MHD_OPTION_CONNECTION_MEMORY_LIMIT, kBytesPerConnection, MHD_OPTION_END),
              MHD_stop_daemon) {
  if (daemon_ == nullptr) {
    throw std::runtime_error("cannot start the HTTP server at " + to_string(listener.address));
  }
}

Response HttpServer::answer(std::string_view method, std::string_view host,
                            std::string_view path) const {
  if (!is_own_host(host, host_name_)) {
    return {
        MHD_HTTP_MISDIRECTED_REQUEST,
        "ask by IP address or as localhost, or set management_host in node.toml to this name\n"};
  }
  if (method != "GET" && method != "HEAD") {
    return {MHD_HTTP_METHOD_NOT_ALLOWED, "nothing can be changed here\n"};
  }
  return handler_(path);
}

}  // namespace ikada::monitor
