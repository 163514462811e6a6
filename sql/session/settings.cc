#include "sql/session/settings.h"

#include <array>
#include <utility>

#include "sql/limits.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"
#include "sql/types/time_zone.h"

namespace ikada::sql {
namespace {

// Gives the value as SHOW will, or nothing if it is not implemented.
using Check = std::optional<std::string> (*)(std::string_view value);

struct Definition {
  std::string_view name;
  std::string_view initial;
  Check check = nullptr;  // null for one that is fixed
  bool reported = false;
};

// Case, spaces and quotes do not count.
bool is_among(std::string_view value, std::initializer_list<std::string_view> spellings) {
  std::string bare = lowercase(value);
  std::erase_if(bare, [](char c) { return c == ' ' || c == '"'; });
  return std::ranges::contains(spellings, bare);
}

std::optional<std::string> if_among(std::string_view value,
                                    std::initializer_list<std::string_view> spellings,
                                    std::string_view shown) {
  return is_among(value, spellings) ? std::optional<std::string>(shown) : std::nullopt;
}

std::optional<std::string> printable_name(std::string_view value) {
  std::string name(value.substr(0, kMaxNameBytes));
  std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~'; }, '?');
  return name;
}

std::optional<std::string> known_zone(std::string_view value) {
  if (std::optional<std::string> name = spell_time_zone(value)) return name;
  throw Error(state::kBadParameterValue,
              "invalid value for parameter \"TimeZone\": " + in_quotes(value),
              "It is neither a fixed offset nor a name in this node's time zone database.");
}

std::optional<std::string> on_or_off(std::string_view value) {
  return is_true(from_text(value, Type::kBool)) ? "on" : "off";
}

std::optional<std::string> only_on(std::string_view value) {
  return if_among(*on_or_off(value), {"on"}, "on");
}
std::optional<std::string> only_zero(std::string_view value) { return if_among(value, {"0"}, "0"); }
std::optional<std::string> only_hex(std::string_view value) {
  return if_among(value, {"hex"}, "hex");
}

// SQL_ASCII asks for no conversion.
std::optional<std::string> encoding(std::string_view value) {
  if (is_among(value, {"sql_ascii"})) return "SQL_ASCII";
  return names_utf8(value) ? std::optional("UTF8") : std::nullopt;
}

// The order of fields has no say in the ISO form, which is the only one that is read or written.
std::optional<std::string> date_style(std::string_view value) {
  if (is_among(value, {"iso,dmy"})) return "ISO, DMY";
  if (is_among(value, {"iso,ymd"})) return "ISO, YMD";
  return if_among(value, {"iso", "iso,mdy"}, "ISO, MDY");
}

std::optional<std::string> interval_style(std::string_view value) {
  return if_among(value, {"postgres"}, "postgres");
}

// Any positive number asks for the shortest exact form.
std::optional<std::string> float_digits(std::string_view value) {
  return if_among(value, {"1", "2", "3"}, value);
}

// The standard lets a transaction be more isolated than was asked.
std::optional<std::string> isolation(std::string_view value) {
  return if_among(value, {"serializable", "repeatableread", "readcommitted", "readuncommitted"},
                  "serializable");
}

std::optional<std::string> search_path(std::string_view value) {
  return if_among(value, {"public", "$user,public"}, value);
}
std::optional<std::string> message_level(std::string_view value) {
  return if_among(value, {"notice", "warning", "error"}, lowercase(value));
}
std::optional<std::string> read_mode(std::string_view value) {
  return if_among(value, {"linearizable", "stale"}, lowercase(value));
}

constexpr auto kDefinitions = std::to_array<Definition>({
    {"application_name", "", printable_name, true},
    {"bytea_output", "hex", only_hex},
    {"client_encoding", "UTF8", encoding, true},
    {"client_min_messages", "notice", message_level},
    {"DateStyle", "ISO, MDY", date_style, true},
    {"default_transaction_deferrable", "off", on_or_off},
    {"default_transaction_isolation", "serializable", isolation},
    {"default_transaction_read_only", "off", on_or_off, true},
    {"extra_float_digits", "1", float_digits},
    {"idle_in_transaction_session_timeout", "0", only_zero},
    {"ikada.reads", "linearizable", read_mode},
    {"in_hot_standby", "off", nullptr, true},
    {"integer_datetimes", "on", nullptr, true},
    {"IntervalStyle", "postgres", interval_style, true},
    {"is_superuser", "on", nullptr, true},
    {"lock_timeout", "0", only_zero},
    {"max_identifier_length", "63"},
    {"search_path", "public", search_path},
    {"server_encoding", "UTF8", nullptr, true},
    {"server_version", "15.0 (Ikada)", nullptr, true},
    {"server_version_num", "150000"},
    {"session_authorization", "", nullptr, true},
    {"standard_conforming_strings", "on", only_on, true},
    {"statement_timeout", "0", only_zero},
    {"synchronous_commit", "on", only_on},
    {"TimeZone", "UTC", known_zone, true},
    {"transaction_deferrable", "off", on_or_off},
    {"transaction_isolation", "serializable", isolation},
    {"transaction_read_only", "", on_or_off},  // empty while it follows the default
});

constexpr size_t position_of(std::string_view name) {
  for (size_t i = 0; i < kDefinitions.size(); ++i) {
    if (std::ranges::equal(kDefinitions[i].name, name, {}, to_lower, to_lower)) return i;
  }
  unsupported("the setting " + in_quotes(name));
}

constexpr size_t kMessageLevel = position_of("client_min_messages");
constexpr size_t kTimeZone = position_of("TimeZone");
constexpr size_t kReads = position_of("ikada.reads");
constexpr size_t kReadOnly = position_of("transaction_read_only");
constexpr size_t kDefaultReadOnly = position_of("default_transaction_read_only");

}  // namespace

Settings::Settings(const std::string& user, std::span<const Setting> at_start) {
  for (const Definition& definition : kDefinitions) values_.emplace_back(definition.initial);
  values_[position_of("session_authorization")] = user;
  for (const Setting& setting : at_start) set(setting.name, setting.value, false);
  end_transaction(true);
  at_start_ = values_;
}

void Settings::set(std::string_view name, std::optional<std::string_view> value, bool local) {
  const size_t position = position_of(name);
  const Check check = kDefinitions[position].check;
  if (check == nullptr)
    throw Error(state::kFixedSetting, "parameter " + in_quotes(name) + " cannot be changed");
  const std::optional<std::string> checked = value ? check(*value) : at_start_[position];
  if (!checked) unsupported("the value " + in_quotes(*value) + " for " + std::string(name));
  assign(position, *checked, local || kDefinitions[position].name.starts_with("transaction_"));
}

void Settings::assign(size_t position, const std::string& value, bool local) {
  if (!outcomes_) outcomes_ = {values_, values_};
  // A new default is for later transactions.
  if (position == kDefaultReadOnly && values_[kReadOnly].empty())
    values_[kReadOnly] = values_[position];
  values_[position] = value;
  if (!local) outcomes_->if_committed[position] = value;
  may_have_changed_ = true;
}

void Settings::reset_all() {
  for (size_t position = 0; position < values_.size(); ++position) {
    if (position != kReadOnly) assign(position, at_start_[position], false);
  }
}

Setting Settings::show(std::string_view name) const {
  const size_t position = position_of(name);
  const bool follows_default = position == kReadOnly && values_[position].empty();
  return {std::string(kDefinitions[position].name),
          values_[follows_default ? kDefaultReadOnly : position]};
}

void Settings::end_transaction(bool committed) {
  if (!outcomes_) return;
  values_ = std::move(committed ? outcomes_->if_committed : outcomes_->if_rolled_back);
  outcomes_.reset();
  may_have_changed_ = true;
}

std::vector<Setting> Settings::take_changed() {
  std::vector<Setting> changed;
  if (!std::exchange(may_have_changed_, false)) return changed;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (kDefinitions[i].reported && (reported_.empty() || reported_[i] != values_[i]))
      changed.push_back({std::string(kDefinitions[i].name), values_[i]});
  }
  reported_ = values_;
  return changed;
}

const std::string& Settings::time_zone() const { return values_[kTimeZone]; }

bool Settings::reads_stale() const { return values_[kReads] == "stale"; }

bool Settings::read_only() const {
  return values_[values_[kReadOnly].empty() ? kDefaultReadOnly : kReadOnly] == "on";
}

bool Settings::shows(Severity severity) const {
  const std::string& level = values_[kMessageLevel];
  return level == "notice" || (level == "warning" && severity == Severity::kWarning);
}

void set_transaction_modes(Nodes modes, const std::string& prefix, Settings& settings) {
  for (const Node* node : modes) {
    const auto& mode =
        open(expect(node, PG_QUERY__NODE__NODE_DEF_ELEM).def_elem, {"defname", "arg"});
    settings.set(prefix + mode.defname, literal_text(*mode.arg), false);
  }
}

std::string run_set(const PgQuery__VariableSetStmt* node, Settings& settings) {
  const auto& set = open(node, {"kind", "name", "args", "is_local"});
  const Nodes args(set.args, set.n_args);
  std::optional<std::string> value;
  switch (set.kind) {
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_MULTI:
      set_transaction_modes(args, std::string_view(set.name) == "TRANSACTION" ? "" : "default_",
                            settings);
      return "SET";
    case PG_QUERY__VARIABLE_SET_KIND__VAR_RESET_ALL:
      settings.reset_all();
      return "RESET";
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_CURRENT:
      unsupported("SET FROM CURRENT");
    default:
      for (const Node* arg : args) value = (value ? *value + ", " : "") + literal_text(*arg);
      settings.set(set.name, value, set.is_local != 0);
      return set.kind == PG_QUERY__VARIABLE_SET_KIND__VAR_RESET ? "RESET" : "SET";
  }
}

std::string run_show(const PgQuery__VariableShowStmt* node, const Settings& settings, Peer& peer) {
  const Setting setting = settings.show(open(node, {"name"}).name);
  peer.begin_rows({{setting.name, {Type::kText}}});
  peer.send_row({setting.value});
  return "SHOW";
}

}  // namespace ikada::sql
