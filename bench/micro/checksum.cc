// CRC32C over a small write, a datagram, a page and the largest batch of the log.

#include <benchmark/benchmark.h>

#include "base/crc32c.h"

namespace ikada::micro {
namespace {

void checksum(benchmark::State& state) {
  const std::string bytes(state.range(0), 'x');
  while (state.KeepRunning()) benchmark::DoNotOptimize(crc32c(bytes));
  state.SetBytesProcessed(state.iterations() * state.range(0));
}

BENCHMARK(checksum)->ArgName("bytes")->Arg(100)->Arg(1400)->Arg(4 << 10)->Arg(256 << 10);

}  // namespace
}  // namespace ikada::micro
