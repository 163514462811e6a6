// The steps of `ikada key`.

#include <algorithm>
#include <fstream>

#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/key_files.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

// One role's keys in a cluster's folder.
class Rotation {
 public:
  Rotation(fs::path folder, const std::string& role)
      : folder_(std::move(folder)),
        role_(client::Setting{role, "ROLE"}.parsed(link::parse_role)),
        keys_(read_keys(folder_)) {
    if (holds_node(folder_)) refuse("name the cluster's folder, not a node's");
  }

  void add() {
    if (spare() != keys_.end()) {
      refuse(
          fmt::format("two {} keys are valid already; finish that rotation first", name_of_role()));
    }
    replace_file({old_key_file(), id_in_use(), NewFile::kOwnerOnly});
    keys_.emplace(std::next(in_use()), role_, link::system_entropy());
    save();
  }

  void put_spare_to_use() {
    const auto other = required_spare();
    if (!exists(old_key_file()) || old_key_is_in_use()) std::iter_swap(in_use(), other);
    for (const fs::path& path : {admin_file(folder_), client_file(folder_)}) {
      replace_key_in(path, *spare(), *in_use());
    }
    save();
  }

  void withdraw_spare() {
    const auto other = required_spare();
    if (old_key_is_in_use()) {
      refuse(fmt::format("the old {} key is still the one in use; run `ikada key switch` first",
                         name_of_role()));
    }
    keys_.erase(other);
    save();
    fs::remove(old_key_file());
  }

 private:
  using Position = link::Keyring::iterator;

  std::string_view name_of_role() const { return link::name_of(role_); }
  Position in_use() { return std::ranges::find(keys_, role_, &link::Key::role); }
  Position spare() {
    return std::ranges::find(std::next(in_use()), keys_.end(), role_, &link::Key::role);
  }

  // During a rotation this file has the old key's id, so that no step can end the new key instead.
  fs::path old_key_file() const { return folder_ / fmt::format("old-{}-key", name_of_role()); }
  std::string id_in_use() { return fmt::format("{:016x}\n", in_use()->id().value); }
  bool old_key_is_in_use() { return text_of(old_key_file()) == id_in_use(); }

  static std::string text_of(const fs::path& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  Position required_spare() {
    if (spare() == keys_.end()) {
      refuse(fmt::format("there is only one {} key; run `ikada key add` first", name_of_role()));
    }
    return spare();
  }

  // Leaves the operator's comments and other settings as they are.
  static void replace_key_in(const fs::path& path, const link::Key& old, const link::Key& key) {
    std::string text = text_of(path);
    const size_t at = text.find(old.text());
    if (at == std::string::npos) return;
    replace_file({path, text.replace(at, old.text().size(), key.text()), NewFile::kOwnerOnly});
  }

  // The cluster's own copy comes last, so that an interrupted step can be run again.
  void save() const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (holds_node(entry.path())) replace_file(keys_file_in(entry.path(), keys_));
    }
    const NewFile file = keys_file_in(folder_, keys_);
    replace_file(file);
    notice("Copy {} into the folder of each node that runs elsewhere.", file.path.string());
  }

  fs::path folder_;
  Authority role_;
  link::Keyring keys_;
};

}  // namespace

void add_key(const fs::path& folder, const std::string& role) {
  Rotation(folder, role).add();
  notice("Once every node has it: ikada key switch {} {}", for_shell(folder), role);
}

void switch_key(const fs::path& folder, const std::string& role) {
  Rotation(folder, role).put_spare_to_use();
  notice("Once all who hold the old key have the new one: ikada key withdraw {} {}",
         for_shell(folder), role);
}

void withdraw_key(const fs::path& folder, const std::string& role) {
  Rotation(folder, role).withdraw_spare();
}

}  // namespace ikada::cli
