"""PostgreSQL: a primary and two standbys on loopback with quorum commit, under pgbench."""

import os
import shutil
from contextlib import ExitStack

from .system import Json, find, free_ports, output_of, scratch_folder, wait_until

PACKAGES = ["postgresql-15"]

_PROGRAMS = "/usr/lib/postgresql/15/bin"


def measure(seconds: int) -> Json:
    """pgbench's simple-update, at scale 10, from 32 clients."""
    with ExitStack() as stack:
        folder = scratch_folder(stack)
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(program: str, *flags: object) -> str:
            return output_of(f"{_PROGRAMS}/{program}", *flags, cwd=folder, user=user)

        def start(port: int) -> None:
            run("pg_ctl", "start", "--pgdata", port, "--log", f"{port}.log", "--options",
                f"-h 127.0.0.1 -p {port} -k '' -c shared_buffers=1GB -c max_wal_size=8GB")
            stack.callback(run, "pg_ctl", "stop", "--pgdata", port, "--mode", "immediate")

        primary, *standbys = free_ports(3)
        server = ["--host", "127.0.0.1", "--port", primary]

        def query(sql: str) -> str:
            return run("psql", *server, "--no-psqlrc", "--tuples-only", "-c", sql, "postgres")

        run("initdb", "--auth", "trust", "--pgdata", primary)
        start(primary)
        run("pgbench", *server, "--initialize", "--quiet", "--scale", 10, "postgres")
        for standby in standbys:
            run("pg_basebackup", *server, "--checkpoint", "fast", "--write-recovery-conf",
                "--pgdata", standby)
            start(standby)
        query("alter system set synchronous_standby_names = 'ANY 1 (*)'")
        query("select pg_reload_conf()")
        wait_until(lambda: query("select sync_state from pg_stat_replication").count("quorum") == 2,
                   "PostgreSQL's standbys follow")
        text = run("pgbench", *server, "--protocol", "prepared", "--builtin", "simple-update",
                   "--client", 32, "--time", seconds, "postgres")
    return {"ops_per_s": float(find(r"^tps = ([\d.]+)", text))}
