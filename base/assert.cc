#include "base/assert.h"

#include <cstdio>
#include <cstdlib>

namespace ikada {

void assertion_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "ikada: bug at %s:%d: expected %s\n", file, line, condition);
  std::abort();
}

}  // namespace ikada
