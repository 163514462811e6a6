#include "cli/process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "base/error.h"
#include "cli/exit.h"

namespace ikada::cli {
namespace {

constexpr int kCannotRun = 127;
constexpr int kKilledBySignal = 128;

std::atomic<bool> stop_requested = false;

[[noreturn]] void become(const std::vector<char*>& arguments, Streams streams, pid_t parent,
                         const sigset_t& mask) {
  // Until exec the parent's handler would take it, and the child would never hear.
  std::signal(SIGTERM, SIG_DFL);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotRun);  // it died before the line above
  setpgid(0, 0);                               // Ctrl-C is for the parent to act on
  dup2(streams.in, STDIN_FILENO);
  dup2(streams.out, STDOUT_FILENO);
  dup2(streams.error, STDERR_FILENO);
  execvp(arguments.front(), arguments.data());
  std::perror(arguments.front());
  _exit(kCannotRun);
}

pid_t spawn(Command command, Streams streams) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const pid_t parent = getpid();
  sigset_t held{};
  sigset_t before{};
  sigemptyset(&held);
  sigaddset(&held, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  const pid_t child = fork();
  if (child == 0) become(arguments, streams, parent, before);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) refuse("cannot start " + command.front() + ": " + errno_text(errno));
  return child;
}

}  // namespace

Process::Process(const Command& command, Streams streams) : id_(spawn(command, streams)) {}

Process::~Process() {
  signal(SIGKILL);
  if (!status_) waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (!status_) kill(id_, number);  // once the child is reaped, its id may be another's
}

std::optional<int> Process::wait(Duration patience) {
  const Instant deadline = Instant::clock::now() + patience;
  while (!status_) {
    if (int raw = 0; waitpid(id_, &raw, WNOHANG) == id_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : kKilledBySignal + WTERMSIG(raw);
    } else if (Instant::clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(1ms);
    }
  }
  return status_;
}

const std::atomic<bool>& catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int) { stop_requested = true; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
  return stop_requested;
}

}  // namespace ikada::cli
