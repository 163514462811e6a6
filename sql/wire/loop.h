#pragma once

#include <ikada/client.h>

#include <list>
#include <map>

#include "base/io/descriptor.h"
#include "sql/fiber.h"
#include "sql/wire/coroutine.h"

namespace ikada::sql::wire {

class Loop;

enum class Io : uint8_t { kRead, kWrite };

// Straight-line code that takes turns with the other tasks of its loop. Only wake() may be called
// from outside it, and only on the loop's thread.
class Task final : public Fiber {
 public:
  using Body = std::function<void(Task&)>;

  Task(Loop& loop, Body body);

  // Once the loop has been stopped, this and all that waits throws, to unwind the task.
  void wait(Instant deadline) override;
  void wake() override;

  void sleep_until(Instant deadline);

  // Gives the others a turn if this one has lasted long enough.
  void share();

  // A task has at most one descriptor, which does not block. It is watched until it is closed.
  // Throws std::system_error.
  void watch(int descriptor);

  // Says that the descriptor has nothing more to read, or no more room.
  void exhausted(Io io);

  // Returns at once unless it is exhausted, and false if `deadline` comes first.
  bool await(Io io, Instant deadline = kNever);

  // After a read that found nothing.
  void await_more() {
    exhausted(Io::kRead);
    await(Io::kRead);
  }

  bool peer_has_closed() const;

 private:
  friend class Loop;

  struct Stopped {};

  void run(const Body& body);
  void notify(uint32_t events);

  Loop& loop_;
  std::list<Task>::iterator place_;  // among its loop's
  Coroutine coroutine_;
  bool queued_ = false;
  uint32_t events_;  // as epoll names them
  uint32_t awaited_ = 0;
};

// Runs tasks on one thread, together with the Client that they share. Whatever they ask of the
// store in one turn leaves as one batch.
class Loop {
 public:
  // Throws std::system_error.
  explicit Loop(Client& client);

  // Throws std::bad_alloc if there is no room for its stack.
  void spawn(Task::Body body);

  // Until a task calls stop(). Then it unwinds the others, and never polls the Client again.
  void run();
  void stop() { stopped_ = true; }

 private:
  friend class Task;

  void run_ready_tasks();
  void gather_events();

  Client& client_;
  Descriptor epoll_;
  std::list<Task> tasks_;
  std::vector<Task*> ready_;
  std::vector<Task*> running_;
  std::multimap<Instant, Task*> timers_;
  Instant slice_ends_;
  bool stopped_ = false;
};

}  // namespace ikada::sql::wire
