#include "cli/monitor/exposition.h"

#include <absl/strings/str_replace.h>

namespace ikada::monitor {

std::string Exposition::Family::in_seconds(uint64_t nanoseconds) {
  return fmt::to_string(static_cast<double>(nanoseconds) / static_cast<double>(1s / 1ns));
}

Exposition::Family& Exposition::Family::sample(std::string_view suffix, const Labels& labels,
                                               const std::string& value) {
  std::vector<std::string> pairs;
  for (const Labels* some : {&std::as_const(labels_), &labels}) {
    for (const auto& [name, text] : *some) {
      pairs.push_back(
          fmt::format("{}=\"{}\"", name,
                      absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}})));
    }
  }
  text_ += fmt::format("{}{}{{{}}} {}\n", name_, suffix, fmt::join(pairs, ","), value);
  return *this;
}

Exposition::Family Exposition::family(std::string_view name, std::string_view type,
                                      std::string_view help) {
  const std::string full_name = fmt::format("ikada_{}", name);
  std::string& text = families_[full_name];
  if (text.empty()) text = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", full_name, help, type);
  return {text, full_name, labels_};
}

std::string Exposition::text() const {
  std::string all;
  for (const auto& [name, text] : families_) all += text;
  return all;
}

}  // namespace ikada::monitor
