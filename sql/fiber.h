#pragma once

#include "base/time.h"

namespace ikada::sql {

// The only way in which the engine waits. Each session runs on a fiber of its own, with a stack of
// kStackBytes, and all the fibers of an Engine share one thread. That thread's loop flushes and
// polls the Client. The engine never waits in a destructor or an exception handler.
class Fiber {
 public:
  virtual ~Fiber() = default;

  // Lets the loop and the other fibers run until wake() or the deadline, which may be kNever. One
  // that has passed gives them one turn. It may return early. It may throw to unwind the fiber only
  // if the Client will never be polled again.
  virtual void wait(Instant deadline) = 0;

  // Ends the wait soon, but does not switch to the fiber. Called by the Client's callbacks and by
  // other fibers, perhaps many times, and perhaps while the fiber is not waiting.
  virtual void wake() = 0;
};

}  // namespace ikada::sql
