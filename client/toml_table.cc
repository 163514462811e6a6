#include "client/toml_table.h"

#include <ikada/client.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/limits.h"
#include "base/overloaded.h"

namespace ikada::client {
namespace {

constexpr size_t kMaxFileBytes = 64 * kKiB;

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (file.good()) throw SettingsError(path.string() + " is too large for a settings file");
  if (!file.eof()) throw SettingsError("cannot read " + path.string() + ": " + errno_text(errno));
  text.resize(file.gcount());
  return text;
}

std::string place(const std::string& file, const toml::source_region& source) {
  return file + ":" + std::to_string(source.begin.line) + ": ";
}

toml::table parse(const std::string& file) {
  try {
    return toml::parse(contents_of(file));
  } catch (const toml::parse_error& error) {
    throw SettingsError(place(file, error.source()) + std::string(error.description()));
  }
}

Setting setting_of(const toml::node& node, const std::string& file, const std::string& name) {
  Setting setting{{}, place(file, node.source()) + name};
  if (const auto* boolean = node.as_boolean()) setting.value = boolean->get();
  if (const auto* integer = node.as_integer()) setting.value = integer->get();
  if (const auto* text = node.as_string()) setting.value = text->get();
  if (const auto* array = node.as_array()) {
    auto& list = setting.value.emplace<std::vector<Setting>>();
    for (const toml::node& element : *array) list.push_back(setting_of(element, file, name));
  }
  return setting;
}

void flatten(const toml::table& table, const std::string& file, const std::string& prefix,
             TomlTable& flat) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    const toml::table* inner = node.as_table();
    if (inner == nullptr) {
      flat.set(name, setting_of(node, file, name));
    } else if (inner->empty()) {
      setting_of(node, file, name).reject("this table is empty; fill it in or remove it");
    } else {
      flatten(*inner, file, name + ".", flat);
    }
  }
}

std::string joined(std::span<const std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

std::string in_quotes(const std::string& text) {
  const toml::value<std::string> value(text);
  std::ostringstream out;
  out << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string to_toml(const Setting::Value& value) {
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string(); },
                        [](bool boolean) { return std::string(boolean ? "true" : "false"); },
                        [](int64_t integer) { return std::to_string(integer); },
                        [](const std::string& text) { return in_quotes(text); },
                        [](const std::vector<Setting>& list) {
                          std::string text;
                          for (const Setting& element : list) {
                            text.append(text.empty() ? "" : ", ").append(to_toml(element.value));
                          }
                          return "[" + text + "]";
                        },
                    },
                    value);
}

}  // namespace

void Setting::reject(const std::string& why) const { throw SettingsError(origin + ": " + why); }

bool Setting::boolean() const {
  if (!std::holds_alternative<bool>(value)) reject("must be true or false, without quotes");
  return std::get<bool>(value);
}

int64_t Setting::integer(int64_t min, int64_t max) const {
  const auto* number = std::get_if<int64_t>(&value);
  if (number == nullptr || *number < min || *number > max) {
    reject("must be a whole number from " + std::to_string(min) + " to " + std::to_string(max));
  }
  return *number;
}

const std::string& Setting::text() const {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) reject("must be text in quotes");
  if (text->empty() || text->contains('\0')) {
    reject("must not be empty or hold a zero byte");
  }
  return *text;
}

const std::vector<Setting>& Setting::list() const {
  const auto* list = std::get_if<std::vector<Setting>>(&value);
  if (list == nullptr) reject("must be a list in square brackets");
  return *list;
}

TomlTable TomlTable::read(const std::filesystem::path& path,
                          std::span<const std::string_view> known) {
  TomlTable table;
  table.file_ = path.string();
  flatten(parse(table.file_), table.file_, "", table);
  for (const auto& [name, setting] : table.settings_) {
    if (!std::ranges::contains(known, name)) {
      setting.reject("there is no such setting; this file takes " + joined(known));
    }
  }
  return table;
}

const Setting* TomlTable::find(std::string_view name) const {
  const auto found = settings_.find(name);
  return found == settings_.end() ? nullptr : &found->second;
}

const Setting& TomlTable::require(std::string_view name) const {
  const Setting* setting = find(name);
  if (setting == nullptr) throw SettingsError(file_ + ": " + std::string(name) + " is missing");
  return *setting;
}

void TomlTable::set(std::string_view name, Setting setting) {
  settings_.insert_or_assign(std::string(name), std::move(setting));
}

std::string toml_line(std::string_view name, const Setting::Value& value) {
  return std::string(name) + " = " + to_toml(value) + "\n";
}

}  // namespace ikada::client
