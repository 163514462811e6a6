#include <ikada/client.h>

#include <algorithm>

#include "cli/folders.h"
#include "tests/cli/program.h"

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Settings : public testing::Test {
 protected:
  void create(const cli::NodeFlags& flags = {}) {
    cli::create_cluster(folder_.path(), {own_address(1), own_address(2)}, flags);
  }

  dataplane::NodeSettings node(const char* name = "node1") {
    return cli::read_node(folder_ / name);
  }
  ClientSettings client() { return ClientSettings::from_file(folder_ / "client.toml"); }

  static std::string complaint(const std::function<void()>& read) {
    try {
      read();
      return "none";
    } catch (const SettingsError& error) {
      return error.what();
    }
  }

  // Appends each line in turn to `file`, and expects a complaint that points at it.
  void expect_rejected(const std::string& file, const std::function<void()>& read,
                       const std::map<std::string, std::string>& reasons_by_line) {
    const std::string clean = read_file(folder_ / file);
    const auto place = file + ":" + std::to_string(std::ranges::count(clean, '\n') + 1) + ": ";
    for (const auto& [line, reason] : reasons_by_line) {
      write_file(folder_ / file, clean + line);
      EXPECT_THAT(complaint(read), AllOf(HasSubstr(place), HasSubstr(reason))) << line;
    }
  }

  TempFolder folder_;
};

TEST_F(Settings, ANewNodeHasTheDefaultsAndKnowsItsFounders) {
  create();
  const dataplane::NodeSettings second = node("node2");
  EXPECT_EQ(second.id, NodeId{2});
  EXPECT_EQ(second.address, own_address(2));
  EXPECT_EQ(second.cluster.value, client().cluster);
  EXPECT_THAT(second.founders,
              ElementsAre(Member{{1}, own_address(1)}, Member{{2}, own_address(2)}));
  EXPECT_EQ(second.log_folder, folder_ / "node2/data");
  EXPECT_EQ(second.pages_folder, folder_ / "node2/data");
  EXPECT_FALSE(second.timing.leader_leases || !second.cores.empty() || second.dpdk);
}

TEST_F(Settings, EveryOptionReachesTheNode) {
  const std::string awkward = "/mnt/a \"b\"\\\n# 筏";
  const cli::NodeFlags flags{{"memory_mib", {"200"}},
                             {"log_mib", {"40"}},
                             {"log_folder", {awkward}},
                             {"pages_folder", {"123"}},
                             {"cores", {"3", "5"}},
                             {"workers", {"1"}},
                             {"management", {"0.0.0.0:9400", "off"}},
                             {"management_host", {"db.example"}},
                             {"sql.address", {"0.0.0.0:5432", "off"}},
                             {"sql.certificate", {"a.crt"}},
                             {"sql.private_key", {"/etc/a.key"}},
                             {"sql.max_connections", {"7"}},
                             {"dpdk.device", {"net_ring0 net_tap0,iface=t", "net_ring1"}},
                             {"dpdk.netmask", {"255.0.0.0"}},
                             {"dpdk.gateway", {"127.0.0.9"}},
                             {"dpdk.huge_pages", {"false"}},
                             {"mtu", {"9000"}},
                             {"timing.heartbeat_ms", {"10"}},
                             {"timing.election_min_ms", {"50"}},
                             {"timing.election_max_ms", {"70"}},
                             {"timing.leader_leases", {"true"}}};
  ASSERT_EQ(flags.size(), cli::node_options().size());
  create(flags);

  const dataplane::NodeSettings first = node();
  EXPECT_EQ(std::tie(first.memory_bytes, first.log_bytes), std::tuple(200 * kMiB, 40 * kMiB));
  EXPECT_EQ(first.log_folder, awkward);
  EXPECT_EQ(first.pages_folder, folder_ / "node1/123");
  EXPECT_THAT(first.cores, ElementsAre(3));
  EXPECT_THAT(node("node2").cores, ElementsAre(5));
  EXPECT_EQ(first.management.address, (Address{0, 9400}));
  EXPECT_EQ(first.management.host_name, "db.example");
  EXPECT_FALSE(node("node2").management.address);
  EXPECT_EQ(first.sql.address, (Address{0, 5432}));
  EXPECT_EQ(std::tie(first.sql.certificate, first.sql.private_key, first.sql.max_connections),
            std::tuple(folder_ / "node1/a.crt", "/etc/a.key", 7U));
  EXPECT_FALSE(node("node2").sql.address);
  const dpdk::Settings& dpdk = first.dpdk.value();
  EXPECT_EQ(std::tie(dpdk.netmask, dpdk.gateway, dpdk.huge_pages),
            std::tuple(0xff000000, 0x7f000009U, false));
  EXPECT_THAT(dpdk.devices, ElementsAre("net_ring0", "net_tap0,iface=t"));
  EXPECT_THAT(node("node2").dpdk.value().devices, ElementsAre("net_ring1"));
  EXPECT_EQ(std::tuple(first.mtu, client().mtu), std::tuple(9000U, 9000U));
  const Timing& timing = first.timing;
  EXPECT_EQ(std::tie(timing.heartbeat, timing.election_min, timing.election_max),
            std::tuple(10ms, 50ms, 70ms));
  EXPECT_TRUE(timing.leader_leases);
}

TEST_F(Settings, TheManagementAddressIsOnLoopbackUnlessAnotherIsGiven) {
  const Address outside = *parse_address("192.0.2.1:7411");
  cli::create_cluster(folder_.path(), {own_address(1), outside}, {});
  EXPECT_EQ(node().management.address, own_address(1));
  EXPECT_EQ(node("node2").management.address, *parse_address("127.0.0.1:7411"));
}

TEST_F(Settings, SqlIsOnLoopbackByDefaultAndNeverAtThePortOfPostgres) {
  const auto at = [](const char* text) { return *parse_address(text); };
  cli::create_cluster(folder_.path(),
                      {at("127.0.0.2:7400"), at("192.0.2.1:5400"), at("192.0.2.2:65530")}, {});
  EXPECT_EQ(node().sql.address, at("127.0.0.2:7432"));
  const Address any_free_port{at("127.0.0.1:1").ip, 0};
  EXPECT_EQ(node("node2").sql.address, any_free_port);
  EXPECT_EQ(node("node3").sql.address, any_free_port);
}

TEST_F(Settings, AWrongNodeSettingIsNamedWithItsFileAndLine) {
  create();
  expect_rejected("node1/node.toml", [&] { node(); },
                  {{"memroy_mib = 200", "memroy_mib: there is no such setting"},
                   {"timing.pulse = 1", "timing.pulse: there is no such setting"},
                   {"memory_mib = 1", "memory_mib: must be a whole number from"},
                   {"memory_mib = \"200\"", "must be a whole number"},
                   {"log_mib = 64.5", "must be a whole number"},
                   {"cores = [-1]", "must be a whole number from 0"},
                   {"cores = []", "cores: must name from 1 to"},
                   {"cores = 1", "cores: must be a list"},
                   {"workers = 0", "must be a whole number from 1"},
                   {"management = '127.0.0.1'", "has no port"},
                   {"management_host = 'db1:80'", "must be a bare name"},
                   {"sql.certificate = 'a.crt'", "needs a private key"},
                   {"sql.private_key = 'a.key'", "needs a certificate"},
                   {"sql.max_connections = 0", "from 1 to 10000"},
                   {"mtu = 9001", "from 1280 to 9000"},
                   {"log_folder = 7", "must be text"},
                   {"log_folder = \"\"", "must not be empty"},
                   {"timing.leader_leases = 1", "must be true or false"},
                   {"timing.heartbeat_ms = 51", "at least 3 heartbeats"},
                   {"timing.election_max_ms = 150", "must be above the shortest"},
                   {"timing.election_min_ms = 300", "must be above the shortest"},
                   {"dpdk.huge_pages = false", "needs a DPDK device"},
                   {"dpdk.device = []", "from 1 to 16 devices"},
                   {"dpdk.device = [7]", "must be text"},
                   {"[dpdk]", "is empty"},
                   {"dpdk = {device = 'd', netmask = '255.0.255.0'}", "must be a netmask"},
                   {"dpdk = {device = 'd', gateway = '192.0.2.1'}", "not on the same network"},
                   {"node = 2", "redefine"},
                   {"mtu: 1500", "expected '='"}});
}

TEST_F(Settings, AWrongClientSettingIsNamedWithItsFileAndLine) {
  create();
  expect_rejected("client.toml", [&] { client(); },
                  {{"timeout = 5", "there is no such setting"},
                   {"timeout_ms = 0", "must be a whole number from 1"},
                   {"timing.heartbeat_ms = 100", "at least 3 heartbeats"}});
}

TEST_F(Settings, AWrongAddressIsNamedWithItsOwnLine) {
  const auto complaint_about = [&](const std::string& nodes) {
    write_file(folder_ / "client.toml", "cluster = '00000000000000a1'\nnodes = " + nodes);
    return complaint([&] { client(); });
  };
  EXPECT_THAT(complaint_about("[\n'127.0.0.1:1',\n'127.0.0.1']"),
              HasSubstr("client.toml:4: nodes: '127.0.0.1' has no port"));
  EXPECT_THAT(complaint_about("'127.0.0.1:1'"), HasSubstr(":2: nodes: must be a list"));
  EXPECT_THAT(complaint_about("[]"), HasSubstr(":2: nodes: must name at least one node"));
}

TEST_F(Settings, WhatIsMissingOrUnreadableIsNamed) {
  EXPECT_THAT(complaint([&] { client(); }), HasSubstr("client.toml: No such file"));
  EXPECT_THAT(complaint([&] { ClientSettings::from_file(folder_.path()); }),
              HasSubstr("directory"));
  EXPECT_THAT(complaint([] { ClientSettings::from_file("/dev/zero"); }), HasSubstr("too large"));
  write_file(folder_ / "client.toml", "");
  EXPECT_THAT(complaint([&] { client(); }), HasSubstr("client.toml: cluster is missing"));
  write_file(folder_ / "client.toml", "cluster = 'a1'");
  EXPECT_THAT(complaint([&] { client(); }), HasSubstr(":1: cluster: must be the 16 hex"));
}

TEST_F(Settings, AFileSavedOnWindowsReadsLikeAnyOther) {
  write_file(folder_ / "client.toml",
             "\xef\xbb\xbf\r\ncluster = \"00000000000000a1\"  \r\n\r\n\t\r\n"
             "nodes = [\"127.0.0.1:1\"]\r\ntimeout_ms = 250\r\nkey = 'admin:" +
                 std::string(64, 'a') + "'");
  EXPECT_EQ(client().cluster, 0xa1U);
  EXPECT_THAT(client().nodes, ElementsAre("127.0.0.1:1"));
  EXPECT_EQ(client().timeout, 250ms);
}

}  // namespace
}  // namespace ikada::tests
