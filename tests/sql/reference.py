"""A PostgreSQL of the tests' own, which listens only on a socket in a scratch folder."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager

import psycopg
from cluster import wait_for
from sql_cluster import POSTGRES_PROGRAMS

# It refuses to run as root.
ACCOUNT = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


def try_to_connect(folder):
    try:
        return psycopg.connect(host=folder, user="postgres", autocommit=True)
    except psycopg.OperationalError:
        return None


@contextmanager
def postgres():
    """Gives a connection to it."""
    with tempfile.TemporaryDirectory() as folder:
        if ACCOUNT:
            shutil.chown(folder, **ACCOUNT)
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, **ACCOUNT}
        subprocess.run([f"{POSTGRES_PROGRAMS}/initdb", "--username=postgres", "--auth=trust",
                        "--locale=C", "--encoding=UTF8", "--no-sync", "data"],
                       check=True, **options)
        command = [f"{POSTGRES_PROGRAMS}/postgres", "-D", "data", "-k", folder, "-F",
                   "--listen_addresses=", "--jit=off"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as server:
            try:
                with wait_for("PostgreSQL", lambda: try_to_connect(folder)) as connection:
                    yield connection
            finally:
                server.send_signal(signal.SIGQUIT)
