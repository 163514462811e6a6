#pragma once

// Settings as people give them. Each remembers where it was given, so that a complaint about it
// names the file and line, or the flag. Every function here throws SettingsError.

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"

namespace ikada::client {

struct Setting {
  // A monostate stands for the TOML types that no setting takes.
  using Value = std::variant<std::monostate, bool, int64_t, std::string, std::vector<Setting>>;

  Value value;
  std::string origin;  // such as "node.toml:12: mtu" or "--mtu"

  [[noreturn]] void reject(const std::string& why) const;

  bool boolean() const;
  int64_t integer(int64_t min, int64_t max) const;
  const std::string& text() const;
  const std::vector<Setting>& list() const;

  template <class T>
  T parsed(Expected<T> (*parse)(std::string_view)) const {
    Expected<T> result = parse(text());
    if (!result) reject(result.error().message);
    return *std::move(result);
  }
};

// Settings by their dotted names, such as "dpdk.device".
class TomlTable {
 public:
  // Refuses a file that has a setting whose name is not among `known`.
  static TomlTable read(const std::filesystem::path& path, std::span<const std::string_view> known);

  const Setting* find(std::string_view name) const;
  const Setting& require(std::string_view name) const;
  void set(std::string_view name, Setting setting);

 private:
  std::string file_;
  std::map<std::string, Setting, std::less<>> settings_;
};

// The line of a TOML file that sets `name`.
std::string toml_line(std::string_view name, const Setting::Value& value);

}  // namespace ikada::client
