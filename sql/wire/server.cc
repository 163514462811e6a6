#include "sql/wire/server.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <ranges>
#include <system_error>

#include "base/address.h"
#include "base/loopback.h"
#include "sql/wire/conversation.h"
#include "sql/wire/limits.h"
#include "sql/wire/login.h"
#include "sql/wire/role.h"

namespace ikada::sql::wire {
namespace {

// While descriptors or memory are short.
constexpr Duration kAcceptPause = 100ms;

constexpr Duration kShutdownPollInterval = 5ms;

Instant now() { return Instant::clock::now(); }

// One connection. It is also how its session waits, so that it notices a client that has gone.
struct Guest final : Fiber {
  enum Stage : uint8_t { kLoggingIn, kAdmitted, kEvicted, kStages };

  Guest(Descriptor accepted, Address from, BackendKey its_key)
      : socket(std::move(accepted)), address(from), key(its_key) {}

  void wait(Instant deadline) override {
    task->wait(deadline);
    if (task->peer_has_closed()) cancel();
  }
  void wake() override { task->wake(); }

  void cancel() const {
    if (session) session->cancel();
  }

  // Its task then finds the connection closed, but can still say why.
  void stop_reading() const { shutdown(socket.get(), SHUT_RD); }

  Descriptor socket;
  Address address;
  BackendKey key;
  Stage stage = kLoggingIn;
  Task* task = nullptr;
  std::unique_ptr<Session> session;
};

}  // namespace

class Server::Parts {
 public:
  Parts(Client& client, ServerOptions options)
      : options_(std::move(options)), loop_(client), engine_(client, options_.local_node) {
    if (!stop_signal_.valid()) throw std::system_error(errno, std::generic_category(), "eventfd");
    // Accepted sockets inherit these.
    const int on = 1;
    setsockopt(options_.listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(options_.listener.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  }

  void run() {
    loop_.spawn([this](Task& task) { accept_guests(task); });
    loop_.spawn([this](Task& task) { collect_garbage(task); });
    loop_.spawn([this](Task& task) { await_stop(task); });
    loop_.run();
  }

  void stop() const { eventfd_write(stop_signal_.get(), 1); }

 private:
  using Guests = std::list<Guest>;

  void collect_garbage(Task& task) {
    for (;;) {
      const Duration pause = engine_.collect_garbage(task);
      task.wait(now() + pause);
    }
  }

  void await_stop(Task& task) {
    task.watch(stop_signal_.get());
    for (eventfd_t count = 0; eventfd_read(stop_signal_.get(), &count) != 0;) task.await_more();
    stopping_ = true;
    shutdown(options_.listener.get(), SHUT_RD);
    for (const Guest& guest : guests_ | std::views::join) guest.stop_reading();
    for (const Instant end = now() + kShutdownTime;
         !std::ranges::all_of(guests_, &Guests::empty) && now() < end;) {
      task.wait(now() + kShutdownPollInterval);
    }
    loop_.stop();
  }

  void accept_guests(Task& task) {
    task.watch(options_.listener.get());
    while (!stopping_) {
      try {
        accept_guest() ? task.share() : task.await_more();
      } catch (const std::exception& trouble) {
        options_.warn(fmt::format("cannot accept a connection: {}", trouble.what()));
        task.sleep_until(now() + kAcceptPause);
      }
    }
  }

  // False if nobody is waiting.
  bool accept_guest() {
    sockaddr_in from{};
    socklen_t size = sizeof from;
    Descriptor socket(accept4(options_.listener.get(), reinterpret_cast<sockaddr*>(&from), &size,
                              SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket.valid()) {
      if (errno == EAGAIN) return false;
      throw std::system_error(errno, std::generic_category());
    }
    make_room_for_login();
    Guests arrival;  // keeps it out of the others until it has a task
    arrival.emplace_back(std::move(socket),
                         Address{ntohl(from.sin_addr.s_addr), ntohs(from.sin_port)}, new_key());
    loop_.spawn([this, guest = arrival.begin()](Task& task) {
      const absl::Cleanup leave = [&] { guests_[guest->stage].erase(guest); };
      host(guest, task);
    });
    Guests& logging_in = guests_[Guest::kLoggingIn];
    logging_in.splice(logging_in.end(), arrival);
    return true;
  }

  // The oldest gives way, so that silent connections cannot keep real clients out.
  void make_room_for_login() {
    Guests& logging_in = guests_[Guest::kLoggingIn];
    if (logging_in.size() < options_.max_sessions + kSpareLogins) return;
    logging_in.front().stop_reading();
    move(logging_in.begin(), Guest::kEvicted);
  }

  // Clients take the id for a process's, so it is positive.
  BackendKey new_key() {
    last_id_ = last_id_ % INT32_MAX + 1;
    return {last_id_, load<uint32_t>(link::system_entropy().bytes.data())};
  }

  void move(Guests::iterator guest, Guest::Stage stage) {
    guests_[stage].splice(guests_[stage].end(), guests_[std::exchange(guest->stage, stage)], guest);
  }

  void host(Guests::iterator guest, Task& task) {
    guest->task = &task;
    Stream stream(task, guest->socket.get());
    Channel channel(stream);
    // Also when the loop unwinds a session that is still waiting for the store.
    const absl::Cleanup farewell = [&] {
      if (stopping_) channel.reply().fatal(Error(state::kShutdown, "the node is shutting down"));
      stream.close();
    };
    try {
      task.watch(guest->socket.get());
      converse(guest, stream, channel);
    } catch (const Stream::Hangup&) {
      return;
    } catch (const Error& refusal) {
      if (refusal.code == state::kBadPassword) {
        options_.warn(fmt::format("a login from {} has failed", to_string(guest->address)));
      }
      channel.reply().fatal(refusal);
    } catch (const std::exception& fault) {
      options_.warn(fmt::format("a session has failed: {}", fault.what()));
      channel.reply().fatal(Error(state::kInternal, fault.what()));
    }
  }

  void converse(Guests::iterator guest, Stream& stream, Channel& channel) {
    stream.set_deadline(now() + kLoginTime);
    const auto request = log_in(stream, channel,
                                {options_.tls ? &*options_.tls : nullptr,
                                 !is_loopback(guest->address.ip), options_.credentials()});
    const Guests& admitted = guests_[Guest::kAdmitted];
    if (const auto* cancel = std::get_if<CancelRequest>(&request)) {
      const auto target = std::ranges::find(admitted, cancel->key, &Guest::key);
      if (target != admitted.end()) target->cancel();
      return;
    }
    stream.set_deadline(kNever);
    if (admitted.size() >= options_.max_sessions) {
      throw Error(
          state::kTooManyConnections,
          fmt::format("too many clients: sql.max_connections is {}", options_.max_sessions));
    }
    move(guest, Guest::kAdmitted);
    const auto& [database, settings] = std::get<Login>(request);
    guest->session =
        std::make_unique<Session>(engine_, *guest, std::string(kRole), database, settings);
    channel.reply().backend_key(guest->key);
    Conversation(channel, *guest->session).run();
  }

  ServerOptions options_;
  Descriptor stop_signal_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
  Loop loop_;
  Engine engine_;
  std::array<Guests, Guest::kStages> guests_;  // the oldest first
  uint32_t last_id_ = 0;
  bool stopping_ = false;
};

Server::Server(Client& client, ServerOptions options)
    : parts_(std::make_unique<Parts>(client, std::move(options))) {}

Server::~Server() = default;

void Server::run() { parts_->run(); }

void Server::stop() { parts_->stop(); }

}  // namespace ikada::sql::wire
