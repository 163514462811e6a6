// Exits with 0 if an exception that the library throws is counted as caught once it is.

#include <ikada/client.h>

#include <exception>

int main() {
  try {
    ikada::ClientSettings::from_file("absent.toml");
    return 1;
  } catch (const std::exception&) {
    return std::uncaught_exceptions() == 0 ? 0 : 1;
  }
}
