"""What needs no servers: the floor, the bare disk under fio, and the B+tree's microbenchmarks."""

import json
import tempfile
from pathlib import Path

from .system import BUILD, Json, output_of

# Bytes in a datagram, and datagrams in flight.
ONE_WRITE = (100, 1)
FULL_DATAGRAMS = (1400, 1024)
LARGEST_DATAGRAMS = (60_000, 64)

# As many as the reads that a node's buffer pool keeps in flight.
_FIO_DEPTH = 256


def floor(shape: tuple[int, int], seconds: int) -> Json:
    return dict(json.loads(
        output_of(BUILD / "bin/ikada-floor", tempfile.gettempdir(), *shape, seconds)))


def fio(file: Path, file_bytes: int, pattern: str, seconds: int) -> Json:
    """Reads and writes of one page each, together. The first call writes the file."""
    job = json.loads(output_of(
        "fio", "--name=pages", "--output-format=json", f"--filename={file.name}",
        f"--size={file_bytes}", "--overwrite=1", f"--rw={pattern}", "--bs=4k", "--direct=1",
        "--ioengine=io_uring", f"--iodepth={_FIO_DEPTH}", "--iodepth_batch_submit=32",
        f"--iodepth_batch_complete_max={_FIO_DEPTH}", "--norandommap", "--randrepeat=0",
        "--time_based", f"--runtime={seconds}", cwd=file.parent))["jobs"][0]
    return {"ops_per_s": job["read"]["iops"] + job["write"]["iops"], "pattern": pattern}


def tree(engine: str, keys: int) -> Json:
    """For each of insert, overwrite and get, its rate and its CPU time."""
    report = json.loads(output_of(BUILD / "bin/ikada-micro", f"--keys={keys}",
                                  f"--benchmark_filter=^tree/[a-z]+/{engine}/",
                                  "--benchmark_format=json"))
    return {result["name"].split("/")[1]: {"ops_per_s": result["items_per_second"],
                                           "cpu_ns": result["cpu_time"]}
            for result in report["benchmarks"]}
