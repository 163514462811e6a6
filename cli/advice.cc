#include "cli/advice.h"

#include <netinet/in.h>

#include <algorithm>

#include "cli/folders.h"
#include "cli/text.h"

namespace ikada::cli {

void advise_on_voters(size_t voters) {
  if (voters % 2 != 0) return;
  notice("Note: {} voters tolerate no more failures than {}. An odd count is better.", voters,
         voters - 1);
}

void warn_unless_loopback(const std::vector<Address>& addresses) {
  const auto exposed = std::ranges::find_if(
      addresses, [](Address address) { return address.ip >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET; });
  if (exposed == addresses.end()) return;
  notice(
      "Warning: {} is not a loopback address, and traffic is neither encrypted nor "
      "authenticated. Whoever can reach a node can read and change everything.",
      ip_to_string(exposed->ip));
}

std::string export_line(const std::filesystem::path& folder) {
  return "export IKADA_CONFIG=" + for_shell(absolute(client_file(folder)).lexically_normal());
}

}  // namespace ikada::cli
