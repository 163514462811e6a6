// `ikada-micro`: the Google Benchmark suites, each of which measures one part.

#include <absl/cleanup/cleanup.h>
#include <benchmark/benchmark.h>

#include <charconv>
#include <iostream>

#include "bench/micro/tree.h"

namespace {

constexpr std::string_view kKeysFlag = "--keys=";
constexpr size_t kDefaultKeys = 2'000'000;
constexpr size_t kMaxKeys = 100'000'000;

size_t keys_in(std::string_view argument) {
  size_t keys = 0;
  if (argument.starts_with(kKeysFlag)) {
    const auto parsed = std::from_chars(argument.begin() + kKeysFlag.size(), argument.end(), keys);
    if (parsed.ptr == argument.end() && keys >= 1 && keys <= kMaxKeys) return keys;
  }
  throw std::invalid_argument("'" + std::string(argument) + "' is neither --keys=N, from 1 to " +
                              std::to_string(kMaxKeys) + ", nor a flag that --help lists");
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  size_t keys = kDefaultKeys;
  for (const char* argument : std::span(argv, argc).subspan(1)) keys = keys_in(argument);
  ikada::micro::register_tree_suite(keys);
  // The suite's open engine must close before its library's static objects are destroyed.
  const absl::Cleanup close_engines = benchmark::ClearRegisteredBenchmarks;
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << "ikada-micro: " << error.what() << '\n';
  return 2;
}
