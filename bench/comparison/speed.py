"""The rows that set Ikada against a peer, the floor or the bare disk."""

from collections.abc import Iterator
from contextlib import ExitStack

from . import baselines, etcd, pgbench, postgres, valkey
from .cluster import KEY_BYTES, Cluster, Dataset, Run
from .lab import Lab, cpu_figures
from .system import MIB, output_of, scratch_folder
from .table import Figure, at_least, at_most, under

_MANY_CLIENTS = ("--clients", 512, "--in-flight", 512, "--no-batch")
_LARGE_BYTES_IN_FLIGHT = 8 * MIB

# What dataplane/worker_options.cc leaves for the buffer pool out of that much memory.
_COLD_MEMORY_MIB = 192
_COLD_POOL_BYTES = 84 * MIB


def _etcd_rate(lab: Lab, method: str, connections: int, streams: int) -> float:
    return lab.rate("etcd", etcd.measure(method, connections, streams, lab.peer_seconds))


def _checkpoints(lab: Lab, run: Run) -> Figure:
    return Figure("checkpoints, fewest on a node", "", min(run.growth("checkpoints")),
                  target=None if lab.settings.quick else at_least(2))


def batched(lab: Lab) -> Iterator[Figure]:
    for with_others in lab.runs():
        peer = lab.valkey_writes(valkey.BATCHED)
        run = lab.bench(lab.cluster, 60)
        yield Figure("writes", "/s", run.rate, "Valkey", peer["ops_per_s"], at_least(4))
        if with_others:
            yield Figure("writes", "/s", run.rate, "etcd", _etcd_rate(lab, "Put", 8, 128))
        yield _checkpoints(lab, run)
        yield from cpu_figures(run, "a write")


def many(lab: Lab) -> Iterator[Figure]:
    for with_others in lab.runs():
        peer = lab.valkey_writes(valkey.MANY_CLIENTS)
        run = lab.bench(lab.cluster, 5, *_MANY_CLIENTS)
        apart = lab.bench(lab.cluster, 5, *_MANY_CLIENTS, "--own-sockets")
        yield Figure("writes", "/s", run.rate, "Valkey", peer["ops_per_s"], at_least(3))
        yield Figure("writes, a socket each", "/s", apart.rate, "Valkey", peer["ops_per_s"])
        if with_others:
            yield Figure("writes", "/s", run.rate, "etcd", _etcd_rate(lab, "Put", 8, 64))
        yield from cpu_figures(run, "a write")


def memif(lab: Lab) -> Iterator[Figure]:
    for _ in lab.runs():
        peer = lab.valkey_writes(valkey.MANY_CLIENTS)
        on_sockets = lab.bench(lab.cluster, 10)
        # A mesh polls even when it is idle, so it must be gone before anything else is measured.
        with ExitStack() as stack:
            mesh = Cluster(stack, lab.data, ["--memif"])
            alone = lab.bench(mesh, 5, *_MANY_CLIENTS)
            deeper = lab.bench(mesh, 5, "--clients", 512, "--in-flight", 2048, "--no-batch")
            together = lab.bench(mesh, 10)
        yield Figure("writes, one a datagram", "/s", alone.rate, "Valkey", peer["ops_per_s"],
                     at_least(8))
        yield Figure("writes, one a datagram, four a client", "/s", deeper.rate, "Valkey",
                     peer["ops_per_s"])
        yield Figure("writes, batched", "/s", together.rate, "sockets", on_sockets.rate,
                     at_least(1))
        yield from cpu_figures(alone, "a lone write")
        yield from cpu_figures(together, "a batched write")


def single(lab: Lab) -> Iterator[Figure]:
    for with_others in lab.runs():
        floor = lab.record("floor", baselines.floor(baselines.ONE_WRITE, lab.peer_seconds))
        # valkey-benchmark stops its own clock at the SET's reply, before the WAIT has returned.
        peer_us = 1e6 / lab.valkey_writes(valkey.ONE_AT_A_TIME)["ops_per_s"]
        run = lab.bench(lab.cluster, 3, "--clients", 1, "--in-flight", 1)
        mean_us = 1e6 / run.rate
        yield Figure("p50", "us", run.report["p50_us"], "floor", floor["p50_us"], at_most(1.25))
        yield Figure("mean", "us", mean_us, "Valkey", peer_us, at_most(0.5))
        if with_others:
            yield Figure("mean", "us", mean_us, "etcd", 1e6 / _etcd_rate(lab, "Put", 1, 1))
        yield from cpu_figures(run, "a write")


def open_loop(lab: Lab) -> Iterator[Figure]:
    for _ in lab.runs():
        peer = lab.valkey_writes(valkey.BATCHED)
        run = lab.bench(lab.cluster, 15, "--rate", round(peer["ops_per_s"]))
        yield Figure("p99", "us", run.report["p99_us"], "Valkey", peer["p99_us"], under(0.5))
        yield Figure("writes", "/s", run.rate, "Valkey", peer["ops_per_s"], at_least(0.99))
        yield from cpu_figures(run, "a write")


def reads(lab: Lab) -> Iterator[Figure]:
    for with_others in lab.runs():
        peer = lab.rate("valkey", lab.valkey.reads(lab.peer_seconds))
        run = lab.bench(lab.cluster, 5, "--workload", "get")
        yield Figure("reads", "/s", run.rate, "Valkey", peer, at_least(2))
        if with_others:
            yield Figure("reads", "/s", run.rate, "etcd", _etcd_rate(lab, "Range", 8, 128))
        yield from cpu_figures(run, "a read")


def tree(lab: Lab) -> Iterator[Figure]:
    keys = lab.size(2_000_000)
    targets = {("LMDB", "insert"): at_least(5), ("LMDB", "get"): at_least(4)}
    for with_others in lab.runs():
        ours = lab.record("ikada", baselines.tree("ikada", keys))
        for peer in ["LMDB", "RocksDB"] if with_others else ["LMDB"]:
            engine = peer.lower()
            for name, theirs in lab.record(engine, baselines.tree(engine, keys)).items():
                yield Figure(f"{name}s", "/s", ours[name]["ops_per_s"], peer, theirs["ops_per_s"],
                             targets.get((peer, name)))
        for name, result in ours.items():
            yield Figure(f"CPU for one {name}", "ns", result["cpu_ns"])


def large(lab: Lab, value_bytes: int) -> Iterator[Figure]:
    def floor_mb_per_s(shape: tuple[int, int]) -> float:
        report = lab.record("floor", baselines.floor(shape, lab.peer_seconds))
        return float(report["bytes_per_s"]) / 1e6

    with ExitStack() as stack:
        cluster = Cluster(stack, Dataset(lab.size(2048 * MIB) // value_bytes, value_bytes))
        for with_others in lab.runs():
            floor = floor_mb_per_s(baselines.FULL_DATAGRAMS)
            run = lab.bench(cluster, 60, "--in-flight", _LARGE_BYTES_IN_FLIGHT // value_bytes)
            ours = run.rate * value_bytes / 1e6
            yield Figure("values written", "MB/s", ours, "floor", floor, at_least(0.35))
            if with_others:
                yield Figure("values written", "MB/s", ours, "60 kB floor",
                             floor_mb_per_s(baselines.LARGEST_DATAGRAMS))
            yield _checkpoints(lab, run)
            yield from cpu_figures(run, "a write")


def cold(lab: Lab) -> Iterator[Figure]:
    data_bytes = lab.size(10 * _COLD_POOL_BYTES)
    with ExitStack() as stack:
        data = Dataset(data_bytes // (KEY_BYTES + lab.data.value_bytes))
        cluster = Cluster(stack, data, ["--memory-mib", _COLD_MEMORY_MIB])
        file = scratch_folder(stack) / "fio"

        def disk_rate(pattern: str) -> float:
            return lab.rate("fio", baselines.fio(file, data_bytes, pattern, lab.peer_seconds))

        for _ in lab.runs():
            disk_reads = disk_rate("randread")
            gets = lab.bench(cluster, 5, "--workload", "get")
            disk_mixed = disk_rate("randrw")
            puts = lab.bench(cluster, 15)
            yield Figure("reads", "/s", gets.rate, "fio", disk_reads, at_least(0.7))
            yield Figure("writes", "/s", puts.rate, "fio mixed", disk_mixed, at_least(1 / 12))
            yield from cpu_figures(gets, "a read")
            yield from cpu_figures(puts, "a write")


def _pgbench_scale(lab: Lab) -> int:
    return max(1, lab.size(10))


def sql(lab: Lab, script: str, ratio: float) -> Iterator[Figure]:
    """Each side runs alone, on tables that pgbench has just made."""
    scale, seconds = _pgbench_scale(lab), lab.seconds(8)
    for _ in lab.runs():
        peer = lab.rate("postgres", postgres.measure(script, scale, seconds))
        with ExitStack() as stack:
            cluster = Cluster(stack, Dataset(0))
            url = cluster.sql_url()
            pgbench.initialize(url, scale)
            cluster.settle()
            ours = lab.rate("ikada", pgbench.run(url, script, seconds))
        yield Figure("committed transactions", "/s", ours, "PostgreSQL", peer, at_least(ratio))


def transfers(lab: Lab) -> Iterator[Figure]:
    with ExitStack() as stack:
        cluster = Cluster(stack, lab.data)  # its keys become accounts, so no other row can share it
        output_of(*cluster.bench_command(0.01, "--workload", "transfer"))
        for _ in lab.runs():
            peer = lab.rate("postgres", postgres.measure("simple-update", _pgbench_scale(lab),
                                                         lab.peer_seconds))
            run = lab.bench(cluster, 5, "--workload", "transfer")
            yield Figure("transactions", "/s", run.rate, "PostgreSQL", peer)
            yield from cpu_figures(run, "a transfer")
