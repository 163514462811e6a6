// A bank transfer that never overdraws, as an interactive transaction. If another transfer gets in
// between the reading and the commit, transact() runs the function again.
//
//   bank_transfer CLIENT.TOML FROM TO AMOUNT

#include <ikada/client.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: bank_transfer CLIENT.TOML FROM TO AMOUNT");
  ikada::Client client(ikada::ClientSettings::from_file(argv[1]));
  const std::string from = argv[2];
  const std::string to = argv[3];
  const int64_t amount = std::stoll(argv[4]);
  if (amount <= 0) throw std::runtime_error("the amount must be above 0");

  const ikada::Result result = client.transact([&](ikada::Transaction& transaction) {
    // An exception rolls the transaction back.
    const ikada::Result debit = transaction.add("account/" + from, -amount);
    if (!debit.ok()) throw std::runtime_error(std::string(debit.reason));
    if (debit.sum < 0) throw std::runtime_error(from + " has too little money");
    const ikada::Result credit = transaction.add("account/" + to, amount);
    if (!credit.ok()) throw std::runtime_error(std::string(credit.reason));
  });
  if (!result.ok()) throw std::runtime_error(std::string(result.reason));
  std::cout << from << " paid " << to << ' ' << amount << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
