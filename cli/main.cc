#include "cli/parser.h"

namespace ikada::cli {
namespace {

void parse_and_run(int argc, char** argv) {
  CLI::App app("Ikada, a replicated key-value store. To try it: ikada dev DIR", "ikada");
  app.set_version_flag("--version", "ikada " IKADA_VERSION);
  app.require_subcommand(0, 1);
  add_folder_commands(app);
  add_client_commands(app);
  if (argc > 1 && argv[1][0] != '-' &&
      app.get_subcommands([&](const CLI::App* command) { return command->check_name(argv[1]); })
          .empty()) {
    refuse(fmt::format("there is no command '{}'; see --help", argv[1]));
  }
  if (parse_command_line(app, argc, argv) && app.get_subcommands().empty()) {
    refuse("name a command\n\n" + app.help());
  }
}

}  // namespace
}  // namespace ikada::cli

int main(int argc, char** argv) {
  return ikada::cli::run_program("ikada", [&] { ikada::cli::parse_and_run(argc, argv); });
}
