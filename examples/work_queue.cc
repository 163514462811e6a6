// A first-in, first-out queue of jobs, for any number of producers and workers. Taking a job moves
// it to its worker's name in one transaction, so no job is lost or given out twice.
//
//   work_queue CLIENT.TOML push JOB
//   work_queue CLIENT.TOML take WORKER

#include <ikada/client.h>

#include <iostream>
#include <optional>

namespace {

ikada::Result checked(ikada::Result result) {
  if (!result.ok()) throw std::runtime_error(std::string(result.reason));
  return result;
}

// Keys sort as bytes, so numbers in them need leading zeros.
std::string padded(int64_t number) {
  const std::string digits = std::to_string(number);
  return std::string(19 - digits.size(), '0') + digits;
}

void push(ikada::Client& client, const std::string& job) {
  const int64_t ticket = checked(client.add("queue/tickets", 1)).sum;
  checked(client.put("queue/waiting/" + padded(ticket), job));
}

std::optional<std::string> take(ikada::Client& client, const std::string& worker) {
  const std::string waiting = "queue/waiting/";
  std::optional<std::string> job;
  checked(client.transact([&](ikada::Transaction& transaction) {
    job.reset();  // this may be a second attempt
    ikada::Cursor cursor = transaction.cursor(ikada::KeyRange::with_prefix(waiting), {.limit = 1});
    if (const ikada::KeyValue* oldest = cursor.next()) {
      job = oldest->value;
      transaction.put("queue/taken/" + worker + '/' + oldest->key.substr(waiting.size()), *job);
      transaction.del(oldest->key);
    }
  }));
  return job;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view verb = argc == 4 ? argv[2] : "";
  if (verb != "push" && verb != "take") {
    throw std::runtime_error("usage: work_queue CLIENT.TOML push JOB | take WORKER");
  }
  ikada::Client client(ikada::ClientSettings::from_file(argv[1]));
  if (verb == "push") {
    push(client, argv[3]);
  } else if (const std::optional<std::string> job = take(client, argv[3])) {
    std::cout << *job << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
