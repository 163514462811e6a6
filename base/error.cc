#include "base/error.h"

#include <system_error>

namespace ikada {

std::string errno_text(int number) { return std::generic_category().message(number); }

std::string other_version(const std::string& file, unsigned found, unsigned known) {
  return file + " has format version " + std::to_string(found) +
         ", and this release reads version " + std::to_string(known) +
         (found > known ? "; use the newer release of Ikada that wrote it" : "");
}

}  // namespace ikada
