#pragma once

// Writes small files durably. Every function here throws a Failure if it cannot.

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace ikada::cli {

struct NewFile {
  static constexpr mode_t kOwnerOnly = 0600;

  std::filesystem::path path;
  std::string text;
  mode_t mode = 0666;
};

// Gives errno as the cause, unless `written`.
void check_written(bool written, const std::filesystem::path& path);

// A new name is durable only once its folder is synced.
void sync_name(const std::filesystem::path& path);

void refuse_if_exists(const std::filesystem::path& path);

// Refuses if it exists, so only one of two commands gets it.
void create_new_folder(const std::filesystem::path& path);

// Writes none of the files if any of them exists.
void write_new(const std::vector<NewFile>& files);

// A reader sees the old file or the new, and never a part. The file keeps its owner.
void replace_file(const NewFile& file);

}  // namespace ikada::cli
