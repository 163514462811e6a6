"""The part of bench/stages that reads metrics: `fetch URL`, or `compare BEFORE AFTER`."""

import math
import re
import sys
import urllib.request
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

# By metric, and then by the values of the labels that tell one node's samples apart.
Samples = dict[str, dict[tuple[str, ...], float]]

WRITE_STAGES = ("durable", "committed", "applied", "replied")


def read_nodes(path: str) -> dict[str, Samples]:
    """Adds up each node's shards."""
    nodes: dict[str, Samples] = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
    for name, text, value in re.findall(r"^ikada_(\w+){(.*)} (\S+)$", Path(path).read_text(), re.M):
        labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
        summed = ("cluster", "node", "shard", "worker")
        key = tuple(labels[label] for label in labels if label not in summed)
        nodes[labels["node"]][name][key] += float(value)
    return nodes


class Run:
    """What one node did between two scrapes."""

    def __init__(self, node: str, before: Samples, after: Samples) -> None:
        self.leads = after["is_leader"][()] > 0
        self.title = f"{'leader' if self.leads else 'follower'} {node}"
        self.before = before
        self.after = after

    def rise(self, name: str, *key: str) -> float:
        return self.after[name][key] - self.before[name][key]

    def mean(self, name: str, *key: str) -> float:
        return self.rise(f"{name}_sum", *key) / (self.rise(f"{name}_count", *key) or math.nan)

    def quantile(self, share: float, name: str, *key: str) -> float:
        rank = share * self.rise(f"{name}_count", *key)
        low = below = 0.0
        for *labels, bound in self.after[f"{name}_bucket"]:
            if tuple(labels) != key:
                continue
            count = self.rise(f"{name}_bucket", *key, bound)
            if count >= rank:
                return low + (float(bound) - low) * (rank - below) / (count - below)
            low, below = float(bound), count
        return math.nan


def print_row(label: str, cells: Iterable[str]) -> None:
    print((f"{label:<34}" + "".join(f"{cell:>12}" for cell in cells)).rstrip())


def print_latencies(runs: Sequence[Run]) -> None:
    print()
    print_row("us from a request's arrival until", ("mean", "p50", "p99"))
    for run in runs:
        rows = [(stage, "write_seconds", stage) for stage in WRITE_STAGES]
        for label, name, *key in [*rows, (f"durable on {run.title}", "append_seconds"),
                                  (f"read replied by {run.title}", "read_seconds")]:
            if run.rise(f"{name}_count", *key) > 0:
                times = [run.mean(name, *key), *(run.quantile(q, name, *key) for q in (0.5, 0.99))]
                print_row(label, (f"{seconds * 1e6:.1f}" for seconds in times))


def print_costs(runs: Sequence[Run]) -> None:
    writes = max(run.rise("operations_total", "write") for run in runs)
    reads = sum(run.rise("operations_total", "read") for run in runs)
    operations = writes + reads

    def print_cost(label: str, seconds: Iterable[float]) -> None:
        print_row(label, (f"{total * 1e9 / operations:.0f}" for total in seconds))

    print(f"\nOver {writes:,.0f} writes and {reads:,.0f} reads, with any loading and warm-up:\n")
    print_row("ns for each operation", (run.title for run in runs))
    stages = [stage for (stage,) in runs[0].after["worker_seconds_total"] if stage != "idle"]
    for stage in stages:
        print_cost(stage, (run.rise("worker_seconds_total", stage) for run in runs))
    print_cost("all stages, by the clock",
               (sum(run.rise("worker_seconds_total", stage) for stage in stages) for run in runs))
    print_cost("CPU of the worker", (run.rise("worker_cpu_seconds_total") for run in runs))
    print_cost("CPU of the process", (run.rise("cpu_seconds_total") for run in runs))

    print()
    print_row("operations for each", ())
    for label, *metric in [("turn", "worker_turn_seconds_count"),
                           ("write to the log", "log_batch_bytes_count"),
                           ("datagram in", "datagrams_total", "in"),
                           ("datagram out", "datagrams_total", "out")]:
        print_row(label, (f"{operations / (run.rise(*metric) or math.nan):.2f}" for run in runs))


def compare(before_path: str, after_path: str) -> None:
    before = read_nodes(before_path)
    runs = [Run(node, before[node], after) for node, after in read_nodes(after_path).items()]
    runs.sort(key=lambda run: (not run.leads, run.title))
    print_latencies(runs)
    print_costs(runs)
    if any(run.rise("leader_changes_total") for run in runs):
        print("\nThe leader changed during the run, so the columns mix roles.")


def fetch(url: str) -> None:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        sys.stdout.buffer.write(response.read())


if __name__ == "__main__":
    if sys.argv[1] == "fetch":
        fetch(sys.argv[2])
    else:
        compare(sys.argv[2], sys.argv[3])
