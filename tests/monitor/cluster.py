"""Real nodes for the tests in this folder. `ikada` must be on the PATH."""

import http.client
import ipaddress
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 120

# As in tests/cli/program.cc: a loopback address that no other test process uses.
OWN_IP = str(ipaddress.ip_address("127.64.0.0") + os.getpid())


def tool(name):
    if path := shutil.which(name):
        return path
    raise RuntimeError(f"{name} is missing; scripts/test installs it")


def wait_for(what, condition):
    """Returns the first true value that the condition gives."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.05)
    return value


def address_of(node):
    return f"{OWN_IP}:{17400 + node}"


def request(address, path, method="GET", **headers):
    """Returns the response with its `text`, or None if nothing listens."""
    connection = http.client.HTTPConnection(address, timeout=PATIENCE_S)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    except ConnectionRefusedError:
        return None
    finally:
        connection.close()


class ClusterTest(unittest.TestCase):
    def init(self, nodes, *flags, memory_mib=96):
        scratch = os.environ.get("TMPDIR", "/var/tmp")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir=scratch)))
        self.processes = {}
        addresses = [f"--node={address_of(node)}" for node in range(1, nodes + 1)]
        subprocess.run(
            ["ikada", "init", self.folder, f"--memory-mib={memory_mib}", "--log-mib=32",
             *addresses, *flags],
            check=True, capture_output=True)

    def spawn(self, *command, **streams):
        process = self.enterContext(subprocess.Popen(command, **streams))
        self.addCleanup(process.kill)
        return process

    def start(self, node, log=None):
        self.processes[node] = self.spawn("ikada", "serve", self.folder / f"node{node}", stderr=log)

    def kill(self, node):
        self.processes[node].kill()
        self.processes[node].wait()

    def launch(self, nodes, *flags, **settings):
        self.init(nodes, *flags, **settings)
        for node in range(1, nodes + 1):
            self.start(node)
        for node in self.processes:
            self.await_answer(node, "/readyz", 200)

    def await_answer(self, node, path, status, text=""):
        def answer():
            response = request(address_of(node), path)
            return response and response.status == status and text in response.text and response
        return wait_for(f"{status} {text} from {path}", answer)

    def ikada(self, *words):
        command = ["ikada", "--config", self.folder / "admin.toml", f"--timeout={PATIENCE_S}"]
        return subprocess.run([*command, *words], capture_output=True, text=True)

    def shard(self):
        return json.loads(self.ikada("status", "--json").stdout)["shards"][0]

    def leader(self):
        return wait_for("a leader", lambda: self.shard()["leader"])
