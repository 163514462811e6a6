// The sealed link's cost for each datagram, small and full.

#include <benchmark/benchmark.h>

#include "base/assert.h"
#include "base/limits.h"
#include "protocol/link/link.h"

namespace ikada::micro {
namespace {

using namespace link;

// Its two directions have one key, so it opens what it seals.
struct Loop {
  Loop(CipherMaker cipher, size_t payload_bytes)
      : link(LinkId{1}, Key(Authority::kPeer, {}), TrafficKeys{}, WireVersion{}, cipher),
        payload(payload_bytes, 'x') {}

  Bytes seal() { return link.seal(payload, sealed.data()); }

  Link link;
  std::string payload;
  std::array<char, kMaxMtu> sealed{};
  std::array<char, kMaxMtu> opened{};
};

void seal(benchmark::State& state, CipherMaker cipher) {
  Loop loop(cipher, state.range(0));
  while (state.KeepRunning()) benchmark::DoNotOptimize(loop.seal());
  state.SetBytesProcessed(state.iterations() * state.range(0));
}

// The replay window lets a datagram be opened only once, so each must be sealed afresh.
void seal_and_open(benchmark::State& state, CipherMaker cipher) {
  Loop loop(cipher, state.range(0));
  while (state.KeepRunning()) {
    const auto opened =
        loop.link.open(std::get<Data>(*parse_packet(loop.seal())), loop.opened.data());
    IKADA_ASSERT(opened.has_value());
  }
  state.SetBytesProcessed(state.iterations() * state.range(0));
}

void sizes(benchmark::internal::Benchmark* suite) { suite->ArgName("bytes")->Arg(100)->Arg(1400); }

BENCHMARK_CAPTURE(seal, node, fast_cipher)->Name("seal/seal/node")->Apply(sizes);
BENCHMARK_CAPTURE(seal, client, openssl_cipher)->Name("seal/seal/client")->Apply(sizes);
BENCHMARK_CAPTURE(seal_and_open, node, fast_cipher)->Name("seal/seal_and_open/node")->Apply(sizes);
BENCHMARK_CAPTURE(seal_and_open, client, openssl_cipher)
    ->Name("seal/seal_and_open/client")
    ->Apply(sizes);

}  // namespace
}  // namespace ikada::micro
