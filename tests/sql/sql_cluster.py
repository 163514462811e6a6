"""Real nodes, and PostgreSQL's clients on them, for the SQL tests."""

import os
import subprocess
from contextlib import contextmanager

import psycopg
from cluster import PATIENCE_S, ClusterTest

POSTGRES_PROGRAMS = "/usr/lib/postgresql/15/bin"

# The tester's own settings for libpq must not lead anywhere else.
for name in [name for name in os.environ if name.startswith("PG")]:
    del os.environ[name]


def run_postgres_program(program, *words, stdin=""):
    return subprocess.run([f"{POSTGRES_PROGRAMS}/{program}", *map(str, words)], input=stdin,
                          capture_output=True, text=True, timeout=PATIENCE_S)


class SqlTest(ClusterTest):
    """Each test calls launch() for a cluster of its own."""

    def init(self, nodes, *flags):
        super().init(nodes, *flags)
        self.urls = {}

    def url(self, node=1):
        if node not in self.urls:
            done = self.ikada("sql-url", f"--from={node}")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.urls[node] = done.stdout.strip()
        return self.urls[node]

    def connect(self, node=1, autocommit=True, **options):
        connection = psycopg.connect(self.url(node), autocommit=autocommit, **options)
        self.addCleanup(connection.close)
        return connection

    def try_psql(self, script, node=1, url=None):
        return run_postgres_program(
            "psql", "--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only",
            "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=verbose", url or self.url(node), stdin=script)

    def psql(self, script, node=1, url=None):
        """The lines that it prints."""
        done = self.try_psql(script, node, url)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()

    @contextmanager
    def fails_with(self, sqlstate, message=""):
        with self.assertRaisesRegex(psycopg.Error, message) as caught:
            yield
        self.assertEqual(caught.exception.sqlstate, sqlstate, caught.exception)


class SharedClusterTest(SqlTest):
    """The tests of a class share one cluster."""

    NODES = 1
    FLAGS = ()

    @classmethod
    def setUpClass(cls):
        owner = SqlTest()
        cls.addClassCleanup(owner.doCleanups)
        owner.launch(cls.NODES, *cls.FLAGS)
        cls.folder, cls.processes, cls.urls = owner.folder, owner.processes, owner.urls
