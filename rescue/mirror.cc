#include "rescue/mirror.h"

#include <algorithm>

namespace ikada::rescue {

void Mirror::fan_out(Io& io, size_t copies, auto start) {
  io = {.pending = true};
  Operation& operation = operations_.emplace_back(Operation{&io, std::vector<Io>(copies)});
  for (size_t n = 0; n < copies; ++n) start(*files_[n], operation.parts[n]);
}

void Mirror::read(Io& io, uint64_t offset, MutableBytes into) {
  fan_out(io, 1, [&](File& file, Io& part) { file.read(part, offset, into); });
}

void Mirror::write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability how) {
  fan_out(io, files_.size(), [&](File& file, Io& part) { file.write(part, offset, pieces, how); });
}

void Mirror::sync(Io& io) {
  fan_out(io, files_.size(), [](File& file, Io& part) { file.sync(part); });
}

void Mirror::allocate(Io& io, uint64_t offset, uint64_t size) {
  fan_out(io, files_.size(), [&](File& file, Io& part) { file.allocate(part, offset, size); });
}

bool Mirror::poll() {
  disk_.poll();
  const auto complete = [](const Operation& operation) {
    if (std::ranges::any_of(operation.parts, &Io::pending)) return false;
    *operation.whole = {.failed = std::ranges::any_of(operation.parts, &Io::failed)};
    return true;
  };
  return operations_.remove_if(complete) > 0;
}

void Mirror::wait_for_one() {
  if (poll() || operations_.empty()) return;
  for (const Io& part : operations_.front().parts) disk_.wait(part);
  poll();
}

void Mirror::wait(const Io& io) {
  while (io.pending) wait_for_one();
}

void Mirror::wait_for_all() {
  while (!operations_.empty()) wait_for_one();
}

}  // namespace ikada::rescue
