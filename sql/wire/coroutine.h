#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace ikada::sql::wire {

// A function with a stack of its own, which can stop in the middle and go on later. It stays on
// the thread that first resumed it.
class Coroutine {
 public:
  // `body` must not throw, and must have ended before the coroutine is destroyed. Only the pages of
  // the stack that are touched take memory.
  Coroutine(std::function<void()> body, size_t stack_bytes);
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;
  ~Coroutine();

  // From outside: runs it until it suspends or ends.
  void resume() { switch_sides(); }

  // From inside: returns to whoever resumed it.
  void suspend() { switch_sides(); }

  bool ended() const { return !other_side_; }

 private:
  // The Itanium ABI's record of the exceptions that a thread is throwing and handling.
  struct Exceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };

  struct Stack {
    const void* bottom = nullptr;
    size_t bytes = 0;
  };

  void switch_sides();
  void leave(void** sanitizer_state);
  void arrive(void* sanitizer_state);

  std::function<void()> body_;

  // Of the side that is not running.
  Exceptions other_exceptions_;
  Stack other_stack_;
  boost::context::fiber other_side_;
};

}  // namespace ikada::sql::wire
