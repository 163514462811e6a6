"""Metrics, probes and alert rules, from real nodes and under promtool."""

import fcntl
import json
import os
import re
import socket
import subprocess
import unittest

from cluster import OWN_IP, PATIENCE_S, ROOT, ClusterTest, address_of, request, tool, wait_for

RULES = ROOT / "cli/monitor/alerts.yml"


def promtool(*words, text=None):
    ended = subprocess.run([tool("promtool"), *words], input=text, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def names_in(text):
    return set(re.findall(r"\bikada_\w+", text))


class Metrics(ClusterTest):
    def scrape(self, node):
        return self.await_answer(node, "/metrics", 200, "ikada_keys").text

    def value(self, node, name, label=""):
        (value,) = re.findall(rf"^ikada_{name}{{.*{label}.*}} (\S+)$", self.scrape(node), re.M)
        return float(value)

    def test_they_are_valid_documented_and_show_the_work_but_not_the_data(self):
        self.launch(3)
        for number in range(5):
            self.assertEqual(self.ikada("put", f"secret{number}", "secret").returncode, 0)
        for node in self.processes:
            self.assertEqual(self.ikada("get", "secret0", f"--from={node}").stdout, "secret\n")
            self.assertEqual(self.value(node, "operations_total", 'kind="write"'), 5)
            self.assertGreaterEqual(self.value(node, "operations_total", 'kind="read"'), 1)
            self.assertEqual(self.value(node, "keys"), 5)
            self.assertGreater(self.value(node, "file_bytes", 'file="log"'), 0)
            self.assertGreater(self.value(node, "worker_seconds_total", 'stage="apply"'), 0)
            promtool("check", "metrics", text=self.scrape(node))
            overview = self.await_answer(node, "/status.json", 200).text
            self.assertNotIn("secret", self.scrape(node) + overview)

        text = wait_for("a leader's metrics", lambda: next(
            (text for text in map(self.scrape, self.processes) if "follower_up" in text), None))
        self.assertLessEqual(names_in(RULES.read_text()), names_in(text))
        manual = (ROOT / "docs/monitoring.md").read_text()
        for name in re.findall(r"^# TYPE ikada_(\w+)", text, re.M):
            self.assertTrue(f"`{name}`" in manual, f"{name} is not in the manual")

    def test_a_node_without_a_majority_answers_and_is_alive_but_not_ready(self):
        self.init(3)
        self.start(1)
        self.await_answer(1, "/readyz", 503, "no word from node 2 3")
        self.start(2)
        self.start(3)
        self.await_answer(1, "/readyz", 200)
        self.kill(2)
        self.kill(3)
        self.await_answer(1, "/readyz", 503, "knows of no leader")
        self.await_answer(1, "/healthz", 200)
        self.assertEqual(self.value(1, "has_leader"), 0)
        shard = json.loads(self.await_answer(1, "/status.json", 200, "no leader").text)["shards"][0]
        self.assertEqual({replica["role"] for replica in shard["replicas"][1:]}, {"unreachable"})

    def test_the_stages_script_shows_each_node(self):
        printed = subprocess.run(
            [ROOT / "bench/stages", "--workload=put", "--keys=100", "--seconds=0.3", "--",
             "--memory-mib=96", "--log-mib=32"], check=True, capture_output=True, text=True).stdout
        self.assertRegex(printed, r"\nreplied +[\d.]+ +[\d.]+ +[\d.]+")
        self.assertRegex(printed, r"\napply( +\d+){3}\n")


class Rules(unittest.TestCase):
    def test_they_are_valid_and_fire_when_they_should(self):
        promtool("check", "rules", RULES)
        promtool("test", "rules", "alerts_test.yml")


class Server(ClusterTest):
    def test_it_only_reads_and_only_under_its_own_names(self):
        self.launch(1, "--management-host=db1.example")
        for host, status in {"localhost:1": 200, "[::1]:1": 200, "DB1.example": 200,
                             "other.example": 421, "127.0.0.1.example:1": 421, ":1": 421}.items():
            self.assertEqual(request(address_of(1), "/metrics", Host=host).status, status, host)
        self.assertEqual(request(address_of(1), "/", "POST").status, 405)
        self.assertEqual(request(address_of(1), "/nothing").status, 404)
        self.assertEqual(request(address_of(1), "/alerts.yml").text, RULES.read_text())
        headers = request(address_of(1), "/status.json", Origin="http://other.example").headers
        self.assertNotIn("Access-Control-Allow-Origin", headers)
        self.assertEqual(headers["Cross-Origin-Resource-Policy"], "same-origin")

    def test_a_silent_client_holds_up_nobody(self):
        self.launch(1)
        with socket.create_connection((OWN_IP, 17401)) as silent:
            silent.sendall(b"GET /metr")
            self.assertEqual(request(address_of(1), "/healthz").status, 200)

    def management(self):
        return wait_for("a status", lambda: self.shard()["replicas"][0].get("port") and
                        self.shard()["replicas"][0])["management"]

    def test_a_default_address_that_is_taken_gives_way_to_another(self):
        self.enterContext(socket.create_server((OWN_IP, 17401)))
        self.init(1)
        self.start(1)
        self.assertNotEqual(self.management(), address_of(1))
        self.assertEqual(request(self.management(), "/healthz").status, 200)

    def test_a_chosen_address_that_is_taken_is_refused(self):
        self.enterContext(socket.create_server((OWN_IP, 17409)))
        self.init(1, f"--management={address_of(9)}")
        ended = self.ikada("serve", self.folder / "node1")
        self.assertEqual(ended.returncode, 2)
        self.assertIn(f"cannot serve HTTP at {address_of(9)}", ended.stderr)

    def test_it_can_be_turned_off(self):
        self.init(1, "--management=off")
        self.start(1)
        self.assertEqual(self.management(), "")
        self.assertIsNone(request(address_of(1), "/healthz"))


class Logs(ClusterTest):
    def test_a_node_whose_log_is_a_full_pipe_serves_and_stops(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        self.init(1)
        self.start(1, log=writer)
        self.assertEqual(self.ikada("add", "count", "3").stdout, "3\n")
        self.processes[1].terminate()
        self.assertEqual(self.processes[1].wait(PATIENCE_S), 0)
