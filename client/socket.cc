#include "client/socket.h"

#include "base/limits.h"
#include "client/settings_file.h"

namespace ikada::client {
namespace {

template <class T>
T value_or_throw(Expected<T> result) {
  if (!result) throw SettingsError(result.error().message);
  return *std::move(result);
}

// A client inside a node has the node's keys.toml, in which a role's first key is the one in use.
std::optional<link::Key> key_in_file(const std::filesystem::path& path, Authority role) {
  try {
    if (path.filename() != "keys.toml") return key_in(read_client_file(path));
    const TomlTable table = TomlTable::read(path, std::to_array<std::string_view>({"keys"}));
    for (const Setting& listed : table.require("keys").list()) {
      if (link::Key key = listed.parsed(link::Key::parse); key.role() == role) return key;
    }
    return std::nullopt;
  } catch (const SettingsError&) {
    return std::nullopt;  // it may be being replaced, and the key at hand may still be good
  }
}

// Looks in the settings file for a newer key while handshakes go unanswered.
class KeyFollower {
 public:
  KeyFollower(std::string path, Authority role, const Clock& clock)
      : path_(std::move(path)), role_(role), clock_(&clock) {}

  std::optional<link::Keyring> operator()(bool unanswered) {
    if (!unanswered || clock_->now() < next_look_) return std::nullopt;
    next_look_ = clock_->now() + 1s;
    const std::optional<link::Key> key = key_in_file(path_, role_);
    if (!key || key->role() != role_) return std::nullopt;
    return link::Keyring{*key};
  }

 private:
  std::string path_;
  Authority role_;
  const Clock* clock_;
  Instant next_look_;
};

}  // namespace

link::LinkOptions link_options(const ClientSettings& settings, const Clock& clock) {
  const link::Key key = value_or_throw(link::Key::parse(settings.key));
  if (key.role() == Authority::kPeer) throw SettingsError("a peer key is for nodes, not clients");
  link::LinkOptions options{.cluster = {settings.cluster}, .keys = {key}, .role = key.role()};
  // A caller that has put in a key of its own does not want the file's.
  if (!settings.key_file.empty() && key_in_file(settings.key_file, key.role()) == key) {
    options.new_keys = KeyFollower(settings.key_file, key.role(), clock);
  }
  return options;
}

std::vector<Address> checked_nodes(const ClientSettings& settings) {
  if (settings.nodes.empty()) throw SettingsError("the settings name no node");
  if (settings.mtu < kMinMtu || settings.mtu > kMaxMtu) {
    throw SettingsError("the MTU must be from " + std::to_string(kMinMtu) + " to " +
                        std::to_string(kMaxMtu));
  }
  if (settings.timeout <= Duration::zero() || settings.timeout > 24h) {
    throw SettingsError("the timeout must be above zero and at most a day");
  }
  std::vector<Address> nodes;
  nodes.reserve(settings.nodes.size());
  for (const std::string& node : settings.nodes)
    nodes.push_back(value_or_throw(parse_address(node)));
  return nodes;
}

Socket::Socket(const ClientSettings& settings, std::unique_ptr<Port> given)
    : nodes(checked_nodes(settings)), wire(std::move(given)) {
  link::LinkOptions link = link_options(settings, clock);
  role = link.role;
  link.on_mismatch = [this](const std::string& why) { mismatch = why; };
  if (!wire) wire = value_or_throw(UdpPort::open({}, settings.mtu));
  port = std::make_unique<link::SealedPort>(*wire, clock, std::move(link));
}

void Socket::wait(Instant until) const {
  pollfd readable{port->descriptor(), POLLIN, 0};
  const Instant now = clock.now();
  if (until > now) sleep_on({&readable, 1}, until - now);
}

}  // namespace ikada::client
