"""A throwaway Ikada cluster, and ikada-bench on it."""

import json
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .system import (BUILD, Command, Json, Trouble, await_quiet_disk, cpu_seconds, failure,
                     output_of, resident_bytes, running, wait_until, words)

KEY_BYTES = 16
_SAMPLE_INTERVAL_S = 0.25


@dataclass(frozen=True)
class Dataset:
    keys: int
    value_bytes: int = 64

    def flags(self) -> Command:
        return ["--keys", self.keys, "--value-size", self.value_bytes]


@dataclass(frozen=True)
class Sample:
    """What the processes had used by one moment."""

    at: float
    generator_cpu_s: float
    cpu_s: dict[int, float]
    resident_bytes: dict[int, int]


@dataclass(frozen=True)
class Run:
    """ikada-bench's report, the replicas' status around it, and samples from the timed part."""

    report: Json
    before: dict[int, Json]
    after: dict[int, Json]
    samples: list[Sample]

    @property
    def rate(self) -> float:
        return float(self.report["ops_per_s"])

    def growth(self, counter: str) -> list[int]:
        return [self.after[node][counter] - self.before[node][counter] for node in self.after]

    def cores_used(self) -> dict[str, float]:
        first, last = self.samples[0], self.samples[-1]
        used = {node: last.cpu_s[node] - first.cpu_s[node] for node in last.cpu_s}
        seconds = {"leader": used.pop(leader_of(self.after)),
                   "a follower": statistics.mean(used.values()),
                   "generator": last.generator_cpu_s - first.generator_cpu_s}
        return {part: cpu_s / (last.at - first.at) for part, cpu_s in seconds.items()}


def leader_of(status: dict[int, Json]) -> int:
    return next(node for node, replica in status.items() if replica["role"] == "leader")


class Cluster:
    """Three nodes that hold every key of a data set, until `stack` unwinds."""

    def __init__(self, stack: ExitStack, data: Dataset, flags: Command = (),
                 isolated: bool = False) -> None:
        self.data = data
        holder = [Path(__file__).with_name("hold-cluster"), *flags]
        if isolated:
            holder = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh",
                      *holder]
        self._holder = stack.enter_context(subprocess.Popen(
            words(holder), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        self._entry = ["nsenter", f"--net=/proc/{self._holder.pid}/ns/net"] if isolated else []
        self._read_description()
        if data.keys:
            output_of(*self.bench_command(0.01, "--preload", "--in-flight", 1))
        self.settle()

    def _read_description(self) -> None:
        assert self._holder.stdout
        folder, config, prefix, pids = (self._holder.stdout.readline().strip() for _ in range(4))
        if not pids:
            raise Trouble("the cluster does not work")
        self.folder = Path(folder)
        self._prefix = [*self._entry, *prefix.split(), "env", f"IKADA_CONFIG={config}"]
        self.pids = {int(node): int(pid) for node, pid in (p.split("=") for p in pids.split())}

    def call(self, function: str, node: int) -> None:
        """Calls a function of scripts/lib/cluster.sh."""
        print(function, node, file=self._holder.stdin, flush=True)
        self._read_description()

    def configure_network(self, *command: object) -> str:
        assert self._entry, "only a network namespace of the cluster's own may be changed"
        return output_of(*self._entry, *command)

    def status(self) -> dict[int, Json]:
        report = json.loads(output_of(*self._prefix, BUILD / "bin/ikada", "status", "--json"))
        return {replica["node"]: replica for replica in report["shards"][0]["replicas"]}

    def sql_url(self) -> str:
        """Of the leader, as PostgreSQL's clients are given its primary."""
        return output_of(*self._prefix, BUILD / "bin/ikada", "sql-url", "--from",
                         leader_of(self.status())).strip()

    def settle(self) -> None:
        def in_step() -> bool:
            return len({replica["applied"] for replica in self.status().values()}) == 1

        wait_until(in_step, "every replica has applied the whole log", 300)
        await_quiet_disk(self.pids.values())

    def log_bytes(self) -> int:
        """The size of the largest log file. None ever shrinks."""
        return max(file.stat().st_size for file in self.folder.glob("node*/data/log"))

    def bench_command(self, seconds: float, *flags: object) -> Command:
        return [*self._prefix, BUILD / "bin/ikada-bench", "--json", "--seconds", seconds,
                *self.data.flags(), *flags]

    def bench(self, seconds: float, *flags: object) -> Run:
        command = self.bench_command(seconds, "--no-load", *flags)
        before = self.status()
        samples = []
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            with running(command, output, errors) as generator:
                while generator.poll() is None:
                    samples.append(self._sample(generator.pid))
                    time.sleep(_SAMPLE_INTERVAL_S)
            output.seek(0)
            errors.seek(0)
            if generator.returncode != 0:
                raise failure(command, generator.returncode, errors.read())
            report = json.load(output)
        self.settle()
        timed = [sample for sample in samples if sample.at >= samples[-1].at - seconds
                 + _SAMPLE_INTERVAL_S]
        return Run(report, before, self.status(), timed)

    def _sample(self, generator: int) -> Sample:
        return Sample(time.monotonic(), cpu_seconds(generator),
                      {node: cpu_seconds(pid) for node, pid in self.pids.items()},
                      {node: resident_bytes(pid) for node, pid in self.pids.items()})
