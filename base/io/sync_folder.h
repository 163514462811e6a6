#pragma once

#include <fcntl.h>

#include <filesystem>

#include "base/error.h"
#include "base/io/descriptor.h"

namespace ikada {

// A name that was made, changed or removed is durable only once its folder is synced. It blocks.
[[nodiscard]] inline Expected<> sync_folder(const std::filesystem::path& folder) {
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened.valid() && fsync(opened.get()) == 0) return {};
  return fail("cannot write " + folder.string() + ": " + errno_text(errno));
}

}  // namespace ikada
