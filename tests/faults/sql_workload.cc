#include "tests/faults/sql_workload.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <set>

#include "tests/sim/timeline.h"

namespace ikada::faults {
namespace {

using sim::Act;
using sim::TransactionRecord;
using Kind = Act::Kind;

constexpr size_t kSessions = 3;
constexpr uint64_t kRows = 12;

std::string statement_for(const Act& act) {
  const std::string range = fmt::format("k >= '{}' AND k < '{}'", act.key, act.end);
  switch (act.kind) {
    case Kind::kGet:
      return fmt::format("SELECT k, v FROM cells WHERE k = '{}'", act.key);
    case Kind::kScan:
      return fmt::format("SELECT k, v FROM cells WHERE {} ORDER BY k", range);
    case Kind::kPut:
      return fmt::format(
          "INSERT INTO cells VALUES ('{}', '{}') ON CONFLICT (k) DO UPDATE SET v = excluded.v",
          act.key, *act.value);
    case Kind::kDelete:
      return fmt::format("DELETE FROM cells WHERE k = '{}'", act.key);
    case Kind::kDeleteRange:
      return "DELETE FROM cells WHERE " + range;
  }
  return {};
}

bool is_write(const Act& act) { return act.kind >= Kind::kPut; }

}  // namespace

// Connects to some host whenever it has no connection. Each serves SQL on its own loopback.
class SqlWorkload::Session {
 public:
  Session(const SqlWorkload& workload, uint64_t seed) : workload_(workload), random_(seed) {}

  // Returns whether there is a connection now.
  bool connect() {
    if (PQstatus(connection_.get()) == CONNECTION_OK) return true;
    workload_.testbed_.network(random_.below(Testbed::kHosts)).visit([&] {
      connection_.reset(PQconnectdb(workload_.url_.c_str()));
    });
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    return PQstatus(connection_.get()) == CONNECTION_OK;
  }

  // The rows, of two columns, or nothing after a failure that faults can explain.
  std::optional<Act::Rows> run(const std::string& statement) {
    const Answer result = ask(statement);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)
      return note_failure(result.get()), std::nullopt;
    Act::Rows rows;
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      rows.emplace_back(PQgetvalue(result.get(), row, 0), PQgetvalue(result.get(), row, 1));
    }
    return rows;
  }

  // Fills in what it saw.
  bool perform(Act& act) {
    const std::optional<Act::Rows> rows = run(statement_for(act));
    if (rows && act.kind == Kind::kScan) act.rows = *rows;
    if (rows && act.kind == Kind::kGet && !rows->empty()) act.value = rows->front().second;
    return rows.has_value();
  }

  // Whether the last failure leaves open what happened.
  bool in_doubt() const { return state_.empty() || state_ == "40003" || state_ == "57P01"; }

 private:
  using Answer = std::unique_ptr<PGresult, decltype(&PQclear)>;

  // As PQexec, which would wait for ever.
  Answer ask(const std::string& statement) {
    PGconn* connection = connection_.get();
    Answer answer(nullptr, PQclear);
    if (PQsendQuery(connection, statement.c_str()) == 0) return answer;
    for (const Instant deadline = Instant::clock::now() + tests::kPatience;;) {
      while (PQisBusy(connection) != 0) {
        if (Instant::clock::now() > deadline) throw sim::Violation("no answer to " + statement);
        pollfd readable{PQsocket(connection), POLLIN, 0};
        sleep_on({&readable, 1}, 1s);
        if (PQconsumeInput(connection) == 0) return {nullptr, PQclear};
      }
      PGresult* next = PQgetResult(connection);
      if (next == nullptr) return answer;
      answer.reset(next);
    }
  }

  void note_failure(const PGresult* result) {
    const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    state_ = state != nullptr ? state : "";
    if (in_doubt() || state_ == "40001" || state_ == "57P03") return;
    throw sim::Violation("SQL failed with " + state_ + ": " + PQerrorMessage(connection_.get()));
  }

  const SqlWorkload& workload_;
  Random random_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::string state_;
};

SqlWorkload::SqlWorkload(const Testbed& testbed, std::string url, uint64_t seed)
    : testbed_(testbed), url_(std::move(url) + "?connect_timeout=30"), random_(seed) {
  insist([](Session& session) {
    return session
        .run(
            "CREATE TABLE IF NOT EXISTS cells (k text PRIMARY KEY, v text UNIQUE);"
            "CREATE TABLE IF NOT EXISTS commits (began bigint PRIMARY KEY)")
        .has_value();
  });
  workers_.reserve(kSessions);
  for (size_t i = 0; i < kSessions; ++i) {
    workers_.push_back(std::async(std::launch::async, &SqlWorkload::work, this, random_.next()));
  }
}

void SqlWorkload::insist(const std::function<bool(Session&)>& attempt) {
  tests::await("SQL to work without faults", [&] {
    Session session(*this, random_.next());
    return session.connect() && attempt(session);
  });
}

SqlWorkload::Records SqlWorkload::work(uint64_t seed) {
  Random random(seed);
  Session session(*this, random.next());
  Records records;
  for (; !stopped_; std::this_thread::sleep_for(random.between(0ms, 30ms))) {
    if (session.connect()) records.push_back(transact(session, random));
  }
  return records;
}

// What a transaction read must make sense even if it did not commit.
TransactionRecord SqlWorkload::transact(Session& session, Random& random) {
  TransactionRecord record{.began = ++moment_};
  bool going = session.run("BEGIN").has_value();
  for (uint64_t left = random.between(1, 5); going && left > 0; --left) {
    const uint64_t row = random.below(kRows);
    Act act{std::array{Kind::kGet, Kind::kGet, Kind::kScan, Kind::kPut, Kind::kPut, Kind::kPut,
                       Kind::kDelete, Kind::kDeleteRange}[random.below(8)],
            fmt::format("{:02}", row), fmt::format("{:02}", row + random.below(4))};
    if (act.kind == Kind::kPut) act.value = std::to_string(++moment_);
    going = session.perform(act);
    if (going) record.acts.push_back(std::move(act));
  }
  if (going && std::ranges::any_of(record.acts, is_write) &&
      session.run(fmt::format("INSERT INTO commits VALUES ({})", record.began))) {
    record.committed = session.run("COMMIT").has_value();
    if (!record.committed && session.in_doubt()) {
      record.ended = TransactionRecord::kUnknown;
      return record;
    }
  } else {
    session.run("ROLLBACK");
  }
  record.ended = ++moment_;
  return record;
}

uint64_t SqlWorkload::finish() {
  stopped_ = true;
  Records records;
  for (std::future<Records>& worker : workers_) {
    std::ranges::move(worker.get(), std::back_inserter(records));
  }

  TransactionRecord last{.acts = {{Kind::kScan, "0", "9"}}, .began = ++moment_};
  std::optional<Act::Rows> commits;
  insist([&](Session& session) {
    return session.run("BEGIN") && session.perform(last.acts.front()) &&
           (commits = session.run("SELECT began, 0 FROM commits"));
  });
  insist([](Session& session) {
    return session.run("DROP TABLE IF EXISTS cells, commits").has_value();
  });
  last.ended = ++moment_;

  std::set<uint64_t> committed;
  for (const auto& [began, unused] : *commits) committed.insert(std::stoull(began));
  for (TransactionRecord& record : records) {
    if (record.ended == TransactionRecord::kUnknown) {
      record.ended = last.ended;
      record.committed = committed.contains(record.began);
    } else if (record.committed != committed.contains(record.began)) {
      throw sim::Violation(record.committed ? "a committed SQL transaction is lost"
                                            : "an SQL transaction failed, and yet committed");
    }
  }
  records.push_back(last);
  const std::string complaint = sim::search_for_serial_order(std::move(records));
  if (!complaint.empty()) throw sim::Violation("in SQL, " + complaint);
  return committed.size();
}

}  // namespace ikada::faults
