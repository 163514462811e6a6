#pragma once

#include "sql/parser/tree.h"
#include "sql/session.h"

namespace ikada::sql {

// A session's settings. Changes last only if their transaction commits. A setting that would change
// results takes only the values that are implemented.
class Settings {
 public:
  Settings(const std::string& user, std::span<const Setting> at_start);

  // No value resets it. A local one lasts until the transaction ends.
  void set(std::string_view name, std::optional<std::string_view> value, bool local);
  void reset_all();
  Setting show(std::string_view name) const;

  void end_transaction(bool committed);
  std::vector<Setting> take_changed();

  bool reads_stale() const;
  bool read_only() const;
  bool shows(Severity severity) const;
  const std::string& time_zone() const;

 private:
  using Values = std::vector<std::string>;

  struct Outcomes {
    Values if_committed;
    Values if_rolled_back;
  };

  void assign(size_t position, const std::string& value, bool local);

  Values at_start_;
  Values values_;
  std::optional<Outcomes> outcomes_;  // while the transaction has changed any
  Values reported_;
  bool may_have_changed_ = true;
};

// These two return the command tag.
std::string run_set(const PgQuery__VariableSetStmt* node, Settings& settings);
std::string run_show(const PgQuery__VariableShowStmt* node, const Settings& settings, Peer& peer);

// Each mode, such as READ ONLY, is the setting of its name after `prefix`.
void set_transaction_modes(Nodes modes, const std::string& prefix, Settings& settings);

}  // namespace ikada::sql
