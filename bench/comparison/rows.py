"""Every row in the order in which they run, and how to get what they need."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial

from . import etcd, postgres, speed, stress, valkey
from .lab import Lab
from .system import ROOT, Trouble
from .table import Figure


class Need(Flag):
    NOTHING = 0
    VALKEY = auto()
    ETCD = auto()
    POSTGRES = auto()
    FIO = auto()
    NFTABLES = auto()
    MICRO = auto()
    ROOT = auto()


_PACKAGES = {Need.ETCD: etcd.PACKAGES, Need.POSTGRES: postgres.PACKAGES, Need.FIO: ["fio"],
             Need.NFTABLES: ["nftables"]}


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    measure: Callable[[Lab], Iterator[Figure]]
    needs: Need = Need.NOTHING
    by_default: bool = True

    def figures(self, lab: Lab) -> list[Figure]:
        if Need.ROOT in self.needs and os.geteuid() != 0:
            raise Trouble("this needs root")
        return list(self.measure(lab))


_PEERS = Need.VALKEY | Need.ETCD

ROWS = [
    Row("batched", "Batched writes, across checkpoints", speed.batched, _PEERS),
    Row("many", "Many clients, one write a datagram", speed.many, _PEERS),
    Row("memif", "Writes over DPDK on memif", speed.memif, Need.VALKEY | Need.ROOT),
    Row("single", "One write at a time", speed.single, _PEERS),
    Row("open", "Open loop at Valkey's peak rate", speed.open_loop, Need.VALKEY),
    Row("reads", "Linearizable reads, batched", speed.reads, _PEERS),
    Row("tree", "The B+tree alone", speed.tree, Need.MICRO),
    Row("large-4k", "Values of 4 KiB", partial(speed.large, value_bytes=4 << 10)),
    Row("large-256k", "Values of 256 KiB", partial(speed.large, value_bytes=256 << 10)),
    Row("cold", "Data ten times the buffer pool", speed.cold, Need.FIO),
    Row("overload", "Ten times the in-flight count that saturates it", stress.overload),
    Row("loss", "1% packet loss on every link", stress.loss, Need.NFTABLES | Need.ROOT),
    Row("soak", "Five minutes at saturation", stress.soak),
    Row("idle", "Idle, on the socket port", stress.idle),
    Row("shards-batched", "Batched writes to 16 shards", stress.batched_shards),
    Row("shards-transfers", "Transfers across shards", stress.transfers_across),
    Row("shards-idle", "64 idle shards", stress.idle_shards),
    Row("keys", "Ten times the keys, all cached", stress.more_keys),
    Row("replay", "kill -9 of a follower at saturation, ten times the keys", stress.replay),
    *(Row(f"sql-{script}", f"pgbench's {script}", partial(speed.sql, script=script, ratio=ratio),
          Need.POSTGRES, by_default=False)
      for script, ratio in [("simple-update", 2), ("select-only", 1), ("tpcb-like", 2)]),
    Row("transfers", "Transfers beside PostgreSQL", speed.transfers, Need.POSTGRES,
        by_default=False),
]


def choose(names: Sequence[str]) -> list[Row]:
    """A name also stands for the rows that add a dash and more to it."""
    def matches(row: Row, name: str) -> bool:
        return f"{row.name}-".startswith(f"{name}-")

    for name in names:
        if not any(matches(row, name) for row in ROWS):
            raise Trouble(f"there is no row '{name}'; the rows are "
                          + ", ".join(row.name for row in ROWS))
    if not names:
        return [row for row in ROWS if row.by_default]
    return [row for row in ROWS if any(matches(row, name) for name in names)]


def prepare(rows: Sequence[Row], other_peers: bool) -> None:
    """Installs and builds everything first, so that none of it disturbs a measurement."""
    needs = Need.NOTHING
    for row in rows:
        needs |= row.needs
    if not other_peers:
        needs &= ~Need.ETCD
    packages = [name for need, names in _PACKAGES.items() if need in needs for name in names]
    script = ('source scripts/lib/common.sh; install_packages "$@"; configure;'
              "build_targets ikada ikada-bench ikada-floor")
    if Need.MICRO in needs:
        script += "; bench/micro/run --benchmark_list_tests >/dev/null"
    if subprocess.run(["bash", "-euc", script, "bash", *packages], cwd=ROOT).returncode != 0:
        raise Trouble("what the rows need could not be installed or built")
    if Need.VALKEY in needs:
        valkey.install()
