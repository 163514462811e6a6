#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/listener.h"

struct MHD_Daemon;

namespace ikada::monitor {

using cli::Listener;

struct Response {
  unsigned status = 200;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

// Answers GET and HEAD on threads of its own, with bounded connections, memory and patience. It
// keeps other sites' pages in an operator's browser from reading the answers.
class HttpServer {
 public:
  static constexpr unsigned kMaxConnections = 64;

  // Several threads may call it at once.
  using Handler = std::function<Response(std::string_view path)>;

  // Requests must be addressed to an IP address, to localhost or to `host_name`.
  HttpServer(Listener listener, std::string host_name, Handler handler);

  Response answer(std::string_view method, std::string_view host, std::string_view path) const;

 private:
  std::string host_name_;
  Handler handler_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_;
};

}  // namespace ikada::monitor
