"""The rows that set Ikada in hard conditions against Ikada in easy ones, or against a limit."""

import re
import statistics
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from .cluster import Cluster, Run, leader_of
from .lab import Lab, cpu_figures
from .system import MIB, Json, Trouble, cpu_seconds, running, wait_until, output_of
from .table import Figure, at_least, at_most, under

# Three times the default log_mib: what gathers, what comes during a checkpoint, and what is kept.
_LOG_BOUND_MIB = 3 * 512

_IN_FLIGHT_PER_CLIENT = 256
_CLIENT_LADDER = (2, 4, 8, 16, 32, 64)
_SATURATED_SHARE = 0.95

_LOSS_RULES = """
table ip loss {
  chain input {
    type filter hook input priority 0
    meta l4proto udp counter numgen random mod 100 == 0 counter drop
  }
}"""


def more_keys(lab: Lab) -> Iterator[Figure]:
    for _ in lab.runs():
        standard = lab.bench(lab.cluster, 10)
        run = lab.bench(lab.big_cluster, 20)
        yield Figure("writes", "/s", run.rate, "a tenth", standard.rate, at_least(0.6))
        yield from cpu_figures(run, "a write")


def steadiness(run: Run) -> Iterator[Figure]:
    seconds = run.report["per_second"]
    yield Figure("elections", "", max(run.growth("term")), target=at_most(0))
    yield Figure("slowest second", "/s", min(seconds), "median", statistics.median(seconds),
                 at_least(0.5))

    half = len(run.samples) // 2

    def peaks_mib(node: int) -> tuple[float, float]:
        sizes = [sample.resident_bytes[node] / MIB for sample in run.samples]
        return max(sizes[half:]), max(sizes[:half])

    late, early = max(map(peaks_mib, run.after), key=lambda peaks: peaks[0] / peaks[1])
    yield Figure("memory in the second half, worst node", "MiB", late, "first half", early,
                 at_most(1.05))


def soak(lab: Lab) -> Iterator[Figure]:
    """One run, since a median would hide the very events that it looks for."""
    run = lab.bench(lab.cluster, 300)
    yield Figure("writes", "/s", run.rate)
    yield from steadiness(run)
    yield Figure("largest log file", "MiB", lab.cluster.log_bytes() / MIB, "bound", _LOG_BOUND_MIB,
                 at_most(1))
    yield Figure("snapshots sent to followers", "", sum(run.growth("snapshots_installed")))
    yield from cpu_figures(run, "a write")


def saturating(rates: Mapping[int, float]) -> int:
    """The least load that comes close to the best rate."""
    return min(load for load, rate in rates.items()
               if rate >= _SATURATED_SHARE * max(rates.values()))


def overload(lab: Lab) -> Iterator[Figure]:
    def bench(clients: int, seconds: int) -> Run:
        return lab.bench(lab.cluster, seconds, "--clients", clients, "--own-sockets",
                         "--in-flight", clients * _IN_FLIGHT_PER_CLIENT)

    rates = {clients: bench(clients, lab.peer_seconds).rate for clients in _CLIENT_LADDER}
    enough = saturating(rates)
    for _ in lab.runs():
        peak = bench(max(rates, key=rates.__getitem__), 10)
        run = bench(10 * enough, 10)
        yield Figure("writes", "/s", run.rate, "peak", peak.rate, at_least(0.9))
        yield Figure("in flight", "", run.report["in_flight"], "saturating",
                     enough * _IN_FLIGHT_PER_CLIENT)
        yield from cpu_figures(run, "a write")


@contextmanager
def _losing_packets(cluster: Cluster) -> Iterator[None]:
    cluster.configure_network("nft", _LOSS_RULES)
    yield
    cluster.configure_network("nft", "delete table ip loss")


def loss(lab: Lab) -> Iterator[Figure]:
    """Loopback carries a train of datagrams as one packet, unless it is told to split them."""
    with ExitStack() as stack:
        cluster = Cluster(stack, lab.data, isolated=True)
        for _ in lab.runs():
            for packets, offload in (("datagrams", "off"), ("trains", "on")):
                cluster.configure_network("ethtool", "--offload", "lo", "tx-udp-segmentation",
                                          offload)
                peak = lab.bench(cluster, 5)
                with _losing_packets(cluster):
                    run = lab.bench(cluster, 5)
                    rules = cluster.configure_network("nft", "list table ip loss")
                seen, lost = map(int, re.findall(r"packets (\d+)", rules))
                yield Figure(f"writes, losing {packets}", "/s", run.rate, "no loss", peak.rate,
                             at_least(0.5))
                yield Figure(f"{packets} lost", "%", 100 * lost / seen)


def _await_long_log(cluster: Cluster, node: int) -> dict[int, Json]:
    """Returns the status once the node's log is nearly as long as before its last checkpoint."""
    previous = longest = 0
    for _ in range(600):
        status = cluster.status()
        unsaved = status[node]["applied"] - status[node]["checkpoint"]
        if unsaved < previous:
            longest = previous
        elif longest and unsaved >= 0.85 * longest:
            return status
        previous = unsaved
        time.sleep(0.2)
    raise Trouble(f"node {node} finishes no checkpoint")


def replay(lab: Lab) -> Iterator[Figure]:
    cluster = lab.big_cluster
    for _ in lab.runs():
        victim = min(set(cluster.pids) - {leader_of(cluster.status())})
        with running(cluster.bench_command(600)) as load:
            status = _await_long_log(cluster, victim)[victim]
            cluster.call("kill_node", victim)
            killed_at = time.monotonic()
            cluster.call("restart_node", victim)
            wait_until(lambda: (cluster.status()[victim]["applied"] or 0) >= status["commit"],
                       f"node {victim} has replayed its log", 300)
            seconds = time.monotonic() - killed_at
            if load.poll() is not None:
                raise Trouble("the load ended before the replay did")
        cluster.settle()
        lab.record("ikada", {"replay_s": seconds, "at_kill": status, "after": cluster.status()})
        yield Figure("from the kill until replayed", "s", seconds, target=at_most(15))
        yield Figure("entries to replay", "", status["commit"] - status["checkpoint"])


def idle(lab: Lab) -> Iterator[Figure]:
    return _idle_shares(lab, lab.cluster, 2)


def idle_shards(lab: Lab) -> Iterator[Figure]:
    with ExitStack() as stack:
        yield from _idle_shares(lab, Cluster(stack, lab.data, ["--shards", 64]), 10)


def batched_shards(lab: Lab) -> Iterator[Figure]:
    with ExitStack() as stack:
        sharded = Cluster(stack, lab.data, ["--shards", 16])
        for _ in lab.runs():
            one = lab.bench(lab.cluster, 10)
            yield Figure("writes", "/s", lab.bench(sharded, 10).rate, "one shard", one.rate,
                         at_least(0.6))


def transfers_across(lab: Lab) -> Iterator[Figure]:
    with ExitStack() as stack:
        cluster = Cluster(stack, lab.data, ["--shards", 16])
        output_of(*cluster.bench_command(0.01, "--workload", "transfer"))
        for _ in lab.runs():
            within, across = (lab.bench(cluster, 5, "--workload", "transfer", "--pairs", pairs)
                              for pairs in ("within", "across"))
            yield Figure("transactions", "/s", across.rate, "within a shard", within.rate,
                         at_least(0.2))


def _idle_shares(lab: Lab, cluster: Cluster, limit_percent: int) -> Iterator[Figure]:
    pids = cluster.pids.values()
    for _ in lab.runs():
        began, before = time.monotonic(), [cpu_seconds(pid) for pid in pids]
        time.sleep(lab.peer_seconds)
        shares = [(cpu_seconds(pid) - used) / (time.monotonic() - began)
                  for pid, used in zip(pids, before)]
        lab.record("ikada", {"cores_used": shares})
        yield Figure("share of a core, busiest node", "%", 100 * max(shares),
                     target=under(limit_percent))
