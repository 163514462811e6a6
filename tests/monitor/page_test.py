"""The status page in headless Chromium. With IKADA_SCREENSHOTS=FOLDER it leaves pictures there."""

import functools
import http.server
import json
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from cluster import OWN_IP, ROOT, ClusterTest, address_of, tool, wait_for
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server
    --window-size=1280,1090""".split()


class Page(ClusterTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = tool("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*")
        cls.browser = webdriver.Chrome(service=Service(tool("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.get("about:blank")
        # A breach of the content policy would show here, and so would an exception.
        self.assertEqual(
            [line for line in self.browser.get_log("browser") if line["source"] != "network"], [])

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def await_text(self, selector, wanted):
        wait_for(f"'{wanted}' in {selector}", lambda: wanted in "".join(self.texts(selector)))

    def await_writes(self):
        wait_for("writes", lambda: self.texts("dd")[0] not in ("–", "0"))

    def start_load(self):
        self.spawn("ikada-bench", "--config", self.folder / "client.toml", "--workload=put",
                   "--keys=1000", "--rate=2000", "--seconds=600",
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.await_writes()

    def picture(self, name):
        if folder := os.environ.get("IKADA_SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def test_a_failover_and_a_lost_majority_show_as_they_happen(self):
        self.launch(3, "--election-min-ms=1000", "--election-max-ms=1500")
        leader = self.leader()
        watched, other = sorted({1, 2, 3} - {leader})
        self.browser.get(f"http://{address_of(watched)}/")
        self.await_text("#verdict", f"HealthyNode {leader} leads")
        self.assertEqual(self.texts("#nodes td:nth-child(4)"), ["kernel"] * 3)
        self.start_load()
        wait_for("a latency", lambda: self.texts("dd")[2].endswith("s"))
        self.picture("healthy")

        self.kill(leader)
        self.await_text("#events", f"Node {leader} stopped answering")
        self.await_text("#verdict", f"Serving, with problemsNode {self.leader()} leads")
        self.await_text("#throughput text.election", f"node {self.leader()} leads")
        self.assertEqual(self.texts("#replicas td:nth-child(3)")[leader - 1], "unreachable")
        self.assertTrue(self.texts(f"#replicas tr:nth-child({leader}) rect.leader"))
        self.await_writes()
        self.picture("failover")

        self.kill(other)
        self.await_text("#verdict", "No leader")
        self.picture("no-majority")
        self.start(leader)
        self.start(other)
        self.await_text("#verdict", "Healthy")

        self.kill(watched)
        self.await_text("#verdict", "No word from this node")
        self.assertCountEqual(self.texts("#verdict a"), [f"node {leader}", f"node {other}"])
        self.picture("silent")
        origins = self.browser.execute_script(
            "return performance.getEntriesByType('resource').map(r => new URL(r.name).host)")
        self.assertEqual(set(origins), {address_of(watched)})

    def open_beside(self, status):
        """Opens the page from a plain file server, where /status.json is `status`."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "cli/monitor/page", folder, dirs_exist_ok=True)
        (folder / "status.json").write_text(json.dumps(status))
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        server = self.enterContext(http.server.ThreadingHTTPServer((OWN_IP, 0), handler))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.browser.get(f"http://{OWN_IP}:{server.server_port}/")

    def test_a_node_shows_the_shards_that_it_does_not_hold_too(self):
        self.launch(5, "--shards=16", "--replicas=3", memory_mib=256)
        self.browser.get(f"http://{address_of(1)}/")
        self.await_text("#verdict", "HealthyAll 16 shards have a leader")
        self.assertEqual(self.texts("#replicas td:first-child"), [str(n) for n in range(16)])
        self.assertEqual(len(self.texts("#replicas svg")), 16 * 3)
        self.start_load()
        self.picture("shards")

        self.kill(5)
        self.await_text("#events", "Node 5 stopped answering in shards ")
        self.await_text("#verdict", "Serving, with problems")
        self.await_writes()
        self.picture("shards-failover")
        self.kill(4)
        self.await_text("#verdict", "No leader in 6 of 16 shards")

    def test_markup_stays_text(self):
        self.launch(1)
        status = json.loads(self.await_answer(1, "/status.json", 200).text)
        markup = "<b>bold</b>"
        status["problems"] = [markup]
        status["shards"][0]["replicas"][0]["driver"] = markup
        self.open_beside(status)
        self.await_text("#verdict", markup)
        self.assertEqual(self.texts("#nodes td:nth-child(4)"), [markup])
        self.assertEqual(self.texts("b"), [])

    def test_the_loopback_of_another_machine_gets_no_link(self):
        self.launch(1)
        status = json.loads(self.await_answer(1, "/status.json", 200).text)
        replicas = status["shards"][0]["replicas"]
        for node, management in (2, "127.0.0.1:7400"), (3, "0.0.0.0:7400"):
            replicas.append({**replicas[0], "node": node, "address": f"192.0.2.{node}:7400",
                             "management": management})
        self.open_beside(status)
        self.await_text("#nodes", "127.0.0.1:7400")
        self.assertEqual(self.texts("#nodes a"), [address_of(1), "192.0.2.3:7400"])

    def test_rates_count_a_write_once_and_survive_a_repeat_and_a_restart(self):
        def status(seconds, writes, counts):
            load = {"clock_us": seconds * 1e6, "writes": writes, "reads": writes / 10,
                    "write_latency": counts, "read_latency": [0, 0, 0]}
            replicas = [{"node": node, "load": load} for node in (1, 2)]
            return {"latency_bounds_us": [100, 200],
                    "shards": [{"id": 0, "leader": 1, "replicas": replicas}]}

        self.open_beside(None)
        steady, restarted = self.browser.execute_async_script(
            """const [statuses, done] = arguments;
               import('/history.js').then(({History}) => {
                 const history = new History();
                 statuses.forEach((status, time) => history.add(time, status));
                 done(history.samples.slice(1).map(({status, ...figures}) => figures));
               });""",
            [status(1, 100, [5, 0, 0]), *[status(3, 700, [30, 75, 0])] * 2,
             status(4, 10, [1, 0, 0])])
        self.assertEqual((steady["writes"], steady["reads"], steady["readP50"]), (300, 60, None))
        self.assertAlmostEqual(steady["writeP50"], 100 + 100 / 3)
        self.assertNotIn("writes", restarted)
