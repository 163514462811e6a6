"""PostgreSQL: a primary and two standbys on loopback with quorum commit, under pgbench."""

import getpass
import os
import shutil
from contextlib import ExitStack

from . import pgbench
from .system import Json, free_ports, output_of, scratch_folder, wait_until

PACKAGES = ["postgresql-15"]


def measure(script: str, scale: int, seconds: int) -> Json:
    """One of pgbench's built-in scripts, on a new cluster."""
    with ExitStack() as stack:
        folder = scratch_folder(stack)
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(program: str, *flags: object) -> str:
            return output_of(f"{pgbench.PROGRAMS}/{program}", *flags, cwd=folder, user=user)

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
        url = f"postgresql://{user or getpass.getuser()}@127.0.0.1:{primary}/postgres"
        pgbench.initialize(url, scale)
        for standby in standbys:
            run("pg_basebackup", *server, "--checkpoint", "fast", "--write-recovery-conf",
                "--pgdata", standby)
            start(standby)
        query("alter system set synchronous_standby_names = 'ANY 1 (*)'")
        query("select pg_reload_conf()")
        wait_until(lambda: query("select sync_state from pg_stat_replication").count("quorum") == 2,
                   "PostgreSQL's standbys follow")
        if script == pgbench.CONTENDED:
            url += "?options=-cdefault_transaction_isolation%3Dserializable"
        report = pgbench.run(url, script, seconds)
    return report
