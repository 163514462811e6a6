#include "cli/advice.h"

#include "cli/folders.h"
#include "cli/text.h"

namespace ikada::cli {

void advise_on_voters(size_t voters) {
  if (voters % 2 != 0) return;
  notice("Note: {} voters tolerate no more failures than {}. An odd count is better.", voters,
         voters - 1);
}

std::string export_line(const std::filesystem::path& folder) {
  return "export IKADA_CONFIG=" + for_shell(absolute(admin_file(folder)).lexically_normal());
}

}  // namespace ikada::cli
