"""What the rows work with: durations and sizes, shared servers, and the record of raw results."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from .cluster import Cluster, Dataset, Run
from .system import Json, clock_hz
from .table import Figure
from .valkey import Shape, Valkey

_WARMUP_S = 1
_QUICK_SECONDS = 3

# Room for the pages of ten times the standard keys, and for the copies that a checkpoint freezes.
_BIG_MEMORY_MIB = 3072


@dataclass(frozen=True)
class Settings:
    runs: int
    quick: bool
    shrink: int
    other_peers: bool


class Lab:
    """A shared server starts when it is first wanted, and stays until `stack` unwinds."""

    def __init__(self, stack: ExitStack, settings: Settings) -> None:
        self._stack = stack
        self.settings = settings
        self.data = Dataset(self.size(1_000_000))
        self.peer_seconds = 1 if settings.quick else 3
        self.raw: list[Json] = []

    def size(self, standard: int) -> int:
        return standard // self.settings.shrink

    def seconds(self, standard: int) -> int:
        shortened = min(standard, max(_QUICK_SECONDS, standard // 15))
        return shortened if self.settings.quick else standard

    def runs(self) -> Iterator[bool]:
        """For each run, whether the peers that no target names take part. They do so once."""
        return (self.settings.other_peers and run == 0 for run in range(self.settings.runs))

    @cached_property
    def cluster(self) -> Cluster:
        return Cluster(self._stack, self.data)

    @cached_property
    def big_cluster(self) -> Cluster:
        return Cluster(self._stack, Dataset(10 * self.data.keys), ["--memory-mib", _BIG_MEMORY_MIB])

    @cached_property
    def valkey(self) -> Valkey:
        return Valkey(self._stack, self.data)

    def record(self, system: str, report: Json) -> Json:
        self.raw.append({"system": system, **report})
        return report

    def rate(self, system: str, report: Json) -> float:
        return float(self.record(system, report)["ops_per_s"])

    def valkey_writes(self, shapes: Sequence[Shape]) -> Json:
        return self.record("valkey", self.valkey.writes(shapes, self.peer_seconds))

    def bench(self, cluster: Cluster, seconds: int, *flags: object) -> Run:
        run = cluster.bench(self.seconds(seconds), "--warmup", _WARMUP_S, *flags)
        self.record("ikada", {**run.report, "cores_used": run.cores_used(),
                              "status_before": run.before, "status_after": run.after})
        return run


def cpu_figures(run: Run, operation: str) -> Iterator[Figure]:
    """In cycles at the clock rate that the kernel reports, where it does, and in time."""
    hz = clock_hz()
    for part, cores in run.cores_used().items():
        name, seconds = f"CPU for {operation}: {part}", cores / run.rate
        yield Figure(name, "ns", seconds * 1e9)
        if hz:
            yield Figure(name, "cycles", seconds * hz)
