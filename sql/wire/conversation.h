#pragma once

#include "sql/wire/responder.h"

namespace ikada::sql::wire {

// The simple and the extended query protocol, between a client that has logged in and its session.
class Conversation {
 public:
  Conversation(Channel& channel, Session& session);

  // Until the client says that it is leaving. Throws Stream::Hangup.
  void run();

 private:
  // A prepared statement with its parameters. Its first Execute runs it to the end.
  struct Portal {
    SharedPrepared prepared;
    Row parameters;
    Formats formats;
    std::optional<std::string> tag;  // once it has run
    Surplus surplus;
  };

  void serve();
  void ready();

  void handle(const Query& query);
  void handle(const Parse& parse);
  void handle(const Bind& bind);
  void handle(const Describe& describe);
  void handle(const Execute& execute);
  void handle(const Close& close);
  void handle(Sync) { session_.sync(); }
  void handle(Flush) { channel_.flush(); }
  static void handle(FunctionCall) { unsupported("the FunctionCall message"); }
  static void handle(Terminate) {}

  // What is left of a COPY that has failed.
  static void handle(const CopyData&) {}
  static void handle(CopyDone) {}
  static void handle(const CopyFail&) {}

  Row parameters_in(const Bind& bind, std::span<const Type> types) const;
  Portal& portal_named(Bytes name);
  void describe_rows(const Prepared& prepared, const Formats& formats);
  // These two return how many rows they have sent, or more if some are left.
  uint64_t start(Portal& portal, uint64_t max_rows);
  uint64_t resume(Portal& portal, uint64_t max_rows);

  Channel& channel_;
  Session& session_;
  Shelf<SharedPrepared> statements_;
  Shelf<Portal> portals_;
  bool awaiting_sync_ = false;  // after an error in the extended protocol
};

}  // namespace ikada::sql::wire
