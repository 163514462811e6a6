"""Valkey: a primary and two replicas on loopback, which sync every write."""

import csv
import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from .cluster import Dataset
from .system import (BUILD, Json, Trouble, await_quiet_disk, find, free_ports, output_of, running,
                     scratch_folder, wait_until, words)

_HOME = BUILD / "valkey"
_INSTALL = ["micromamba", "create", "--yes", "--quiet", "--prefix", _HOME, "--override-channels",
            "--channel", "conda-forge", "valkey-server>=9"]

# Clients, and SETs to a WAIT or GETs to a pipeline. Valkey is credited with its best.
Shape = tuple[int, int]
ONE_AT_A_TIME = [(1, 1)]
MANY_CLIENTS = [(64, 1), (512, 1)]
BATCHED = [(16, 64), (16, 256)]


def locate() -> Path:
    """The folder with Valkey's programs."""
    for path in (os.environ["PATH"], str(_HOME / "bin")):
        server = shutil.which("valkey-server", path=path)
        if server and int(find(r" v=(\d+)\.", output_of(server, "--version"))) >= 9:
            return Path(server).parent
    raise Trouble("this needs Valkey 9, which Debian 12 lacks. Put its valkey-server, with "
                  "valkey-cli and valkey-benchmark, on PATH; or put micromamba there, and it will "
                  "be installed from conda-forge")


def install() -> None:
    try:
        locate()
    except Trouble:
        if shutil.which("micromamba"):
            subprocess.run(words(_INSTALL))


def parse_report(text: str, counted_share: float = 1) -> Json:
    """From valkey-benchmark's CSV, whose rate counts every command, the WAITs too."""
    report = next(csv.DictReader(line for line in text.splitlines() if line.startswith('"')), None)
    if report is None:
        raise Trouble(f"valkey-benchmark gave no result: {text[-1000:]}")
    return {"ops_per_s": float(report["rps"]) * counted_share,
            "p99_us": float(report["p99_latency_ms"]) * 1000}


def _best_of(reports: Sequence[Json]) -> Json:
    return {**max(reports, key=lambda report: float(report["ops_per_s"])), "tried": reports}


class Valkey:
    """It holds every key of the data set, until `stack` unwinds."""

    def __init__(self, stack: ExitStack, data: Dataset) -> None:
        self._programs = locate()
        self._data = data
        ports = free_ports(3)
        self._port = ports[0]
        self._pids = [self._start(stack, port) for port in ports]
        wait_until(lambda: self._client("cli", "info", "replication").count("state=online") == 2,
                   "Valkey's replicas follow")
        self._benchmark("-n", data.keys, "--sequential", "-P", 64, "-t", "set")

    def _start(self, stack: ExitStack, port: int) -> int:
        follow = [] if port == self._port else ["--replicaof", "127.0.0.1", self._port]
        return stack.enter_context(running([
            self._programs / "valkey-server", "--bind", "127.0.0.1", "--port", port,
            "--dir", scratch_folder(stack), "--appendonly", "yes", "--appendfsync", "always",
            "--save", "", "--auto-aof-rewrite-percentage", 0, "--repl-diskless-sync-delay", 0,
            *follow])).pid

    def _client(self, program: str, *flags: object) -> str:
        return output_of(self._programs / f"valkey-{program}", "-h", "127.0.0.1", "-p", self._port,
                         *flags)

    def _benchmark(self, *flags: object) -> str:
        report = self._client("benchmark", "--csv", "-r", self._data.keys,
                              "-d", self._data.value_bytes, *flags)
        await_quiet_disk(self._pids)
        return report

    def writes(self, shapes: Sequence[Shape], seconds: int) -> Json:
        """SETs that a replica has confirmed."""
        reports = []
        for clients, sets in shapes:
            text = self._benchmark("--duration", seconds, "-c", clients, "--", sets, "set",
                                   "key:__rand_int__", "__data__", ";", "wait", 1, 0)
            reports.append({**parse_report(text, sets / (sets + 1)),
                            "clients": clients, "sets_per_wait": sets})
        return _best_of(reports)

    def reads(self, seconds: int) -> Json:
        """Plain GETs from the primary, which are not linearizable."""
        reports = []
        for clients, gets in BATCHED:
            text = self._benchmark("--duration", seconds, "-c", clients, "-P", gets, "-t", "get")
            reports.append({**parse_report(text), "clients": clients, "pipeline": gets})
        return _best_of(reports)
