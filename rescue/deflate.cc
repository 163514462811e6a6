#include "rescue/deflate.h"

#include <isa-l/igzip_lib.h>

#include <memory>

#include "base/assert.h"
#include "base/limits.h"

namespace ikada::rescue {
namespace {

void connect(auto& stream, Bytes in, MutableBytes out) {
  stream.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<uint32_t>(in.size());
  stream.next_out = reinterpret_cast<uint8_t*>(out.data());
  stream.avail_out = static_cast<uint32_t>(out.size());
}

}  // namespace

void deflate(Bytes plain, std::string& deflated) {
  // What does not shrink is stored, for five bytes more in each 64 KiB.
  deflated.resize(plain.size() + plain.size() / kKiB + kKiB);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->end_of_stream = 1;
  connect(*stream, plain, deflated);
  const int result = isal_deflate_stateless(stream.get());
  IKADA_ASSERT(result == COMP_OK);
  deflated.resize(stream->total_out);
}

bool inflate(Bytes deflated, MutableBytes plain) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  connect(*state, deflated, plain);
  return isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK && state->avail_out == 0;
}

}  // namespace ikada::rescue
