#pragma once

// What more than one command tells the operator.

#include <filesystem>
#include <string>

namespace ikada::cli {

void advise_on_voters(size_t voters);

// The shell command that points later ones at the cluster in `folder`.
std::string export_line(const std::filesystem::path& folder);

}  // namespace ikada::cli
