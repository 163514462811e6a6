#include "sql/wire/coroutine.h"

#include <cxxabi.h>

#include <boost/context/protected_fixedsize_stack.hpp>

#include "base/assert.h"

// Null unless AddressSanitizer is linked, which must be told of each change of stack.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, size_t);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, size_t*);
// NOLINTEND(bugprone-reserved-identifier)

namespace ikada::sql::wire {

namespace context = boost::context;

Coroutine::Coroutine(std::function<void()> body, size_t stack_bytes) : body_(std::move(body)) {
  context::protected_fixedsize_stack allocator(stack_bytes);
  const context::stack_context stack = allocator.allocate();
  other_stack_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
  other_side_ =
      context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                     allocator, [this](context::fiber&& resumer) {
                       other_side_ = std::move(resumer);
                       arrive(nullptr);
                       body_();
                       leave(nullptr);
                       return std::move(other_side_);
                     });
}

Coroutine::~Coroutine() { IKADA_ASSERT(ended()); }

void Coroutine::switch_sides() {
  void* sanitizer_state = nullptr;
  leave(&sanitizer_state);
  other_side_ = std::move(other_side_).resume();
  arrive(sanitizer_state);
}

// Each side keeps its own exceptions, so that it may switch in a handler or a destructor.
void Coroutine::leave(void** sanitizer_state) {
  std::swap(*reinterpret_cast<Exceptions*>(abi::__cxa_get_globals()), other_exceptions_);
  if (__sanitizer_start_switch_fiber == nullptr) return;
  __sanitizer_start_switch_fiber(sanitizer_state, other_stack_.bottom, other_stack_.bytes);
}

void Coroutine::arrive(void* sanitizer_state) {
  if (__sanitizer_finish_switch_fiber == nullptr) return;
  __sanitizer_finish_switch_fiber(sanitizer_state, &other_stack_.bottom, &other_stack_.bytes);
}

}  // namespace ikada::sql::wire
