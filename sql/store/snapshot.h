#pragma once

#include <ikada/client.h>

namespace ikada::sql {

// Reads from one snapshot in the shape of the Client's asynchronous calls. They block the thread,
// and stale ones do not share a snapshot.
class Snapshot {
 public:
  Snapshot(Client& client, ReadOptions options)
      : client_(&client), options_(options), reads_(client.begin()) {}

  bool get(std::string_view key, const Callback& done) {
    const Result result = options_.stale ? client_->get(key, options_) : reads_.get(key);
    done({result.status, result.reason, result.version, result.value});
    return true;
  }

  bool scan(const KeyRange& range, ScanOptions options, const Callback& done) {
    Cursor cursor =
        options_.stale ? client_->cursor(range, options, options_) : reads_.cursor(range, options);
    std::vector<KeyValue> rows;
    while (const KeyValue* row = cursor.next()) rows.push_back(*row);
    ResultView view{cursor.result().status, cursor.result().reason, cursor.result().version};
    for (const KeyValue& row : rows) view.rows.push_back({row.key, row.value, row.version});
    view.more = rows.size() == options.limit;
    done(view);
    return true;
  }

 private:
  Client* client_;
  ReadOptions options_;
  ikada::Transaction reads_;
};

}  // namespace ikada::sql
