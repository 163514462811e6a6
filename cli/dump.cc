// `ikada dump` and `ikada load`: a keyspace as JSON Lines, in constant memory.

#include <unistd.h>

#include "cli/data.h"
#include "cli/input.h"
#include "cli/json_input.h"
#include "cli/progress.h"
#include "cli/rows.h"
#include "cli/text.h"
#include "client/pipeline.h"

namespace ikada::cli {
namespace {

// Room for the largest row with every byte written as \u00XX.
constexpr size_t kMaxLineBytes = 8 * kMiB;

// Writes a file's rows in order, and on a failure says exactly how far it got.
class Loader {
 public:
  Loader(const ClientSettings& settings, const std::string& path)
      : input_(path), client_(settings), pipeline_(client_) {}

  // Returns how many rows there were.
  uint64_t run() {
    std::optional<Failure> bad_input;
    try {
      send_rows();
    } catch (const Failure& failure) {
      bad_input = failure;
    }
    if (const auto stop = pipeline_.drain()) throw failed_write(*stop);
    if (bad_input) {
      refuse(fmt::format("{}, line {}: {}\nLoaded {} before that line, and nothing from it on.",
                         input_.name(), line_, bad_input->what(), counted(rows_, "row")));
    }
    return rows_;
  }

 private:
  void send_rows() {
    Progress progress(true, input_.size());
    while (input_.read_more(kMaxLineBytes, "a line")) {
      for (; const auto line = input_.take_line(); ++line_) {
        const std::optional<KeyValue> row = parse_row(*line);
        if (!row) continue;
        if (!pipeline_.put(line_, row->key, row->value)) return;
        ++rows_;
      }
      progress.show(rows_, input_.consumed());
      client_.poll();

      // Writes left in flight would time out while a slow producer is awaited.
      if (!input_.ready() && pipeline_.drain()) return;
    }
  }

  Failure failed_write(const client::Pipeline::Stop& stop) const {
    if (pipeline_.none_happened()) {
      return {exit_for(stop.result.status),
              fmt::format("{}\nNothing was loaded.", stop.result.reason)};
    }
    return {Exit::kUnknown,
            fmt::format("{}, line {}: {}\nEvery row before that line was loaded, and the others "
                        "may have been. Loading the file again is safe.",
                        input_.name(), stop.number, stop.result.reason)};
  }

  Input input_;
  Client client_;
  client::Pipeline pipeline_;
  uint64_t line_ = 1;
  uint64_t rows_ = 0;
};

}  // namespace

void dump(const ClientOptions& options, const Selection& keys) {
  Client client(options.settings());
  uint64_t rows = 0;
  try {
    Progress progress(isatty(STDOUT_FILENO) == 0);
    for_each_row(client.cursor(keys.range(), {}, options.read), [&](const KeyValue& row) {
      print_pair_json(row.key, row.value);
      progress.show(++rows);
    });
    flush_output();
  } catch (const Failure& failure) {
    throw Failure(failure.status(), std::string(failure.what()) + "\nThe dump is incomplete.");
  }
  notice("Dumped {}.", counted(rows, "row"));
}

void load(const ClientOptions& options, const std::string& path) {
  const uint64_t rows = Loader(options.settings(), path).run();
  if (options.json) return print_load_json(rows);
  notice("Loaded {}.", counted(rows, "row"));
}

}  // namespace ikada::cli
