#pragma once

#include <vector>

#include "base/codec.h"

namespace ikada::fuzz {

// Each target defines this. It must assert on whatever should not be.
void run(Bytes input);

// As many length-prefixed pieces as the input starts with, and then the rest as one more.
inline std::vector<Bytes> pieces_of(Bytes input) {
  std::vector<Bytes> pieces;
  Decoder decoder(input);
  for (Bytes piece; decoder.get(piece); input = decoder.rest()) pieces.push_back(piece);
  pieces.push_back(input);
  return pieces;
}

}  // namespace ikada::fuzz

// Each target is one source file, so this is defined once in it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  ikada::fuzz::run({data, size});
  return 0;
}
