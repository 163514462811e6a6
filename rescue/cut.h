#pragma once

#include "rescue/download.h"

namespace ikada::rescue {

// Opens `download` with checkpoints that show all shards at one moment. Each begins behind a fence
// that keeps writes out, so writers wait for a few round trips, and never for a checkpoint. It
// tries again until the settings' timeout. Throws SettingsError.
[[nodiscard]] Expected<> open_at_cut(Download& download, const ClientSettings& settings);

}  // namespace ikada::rescue
