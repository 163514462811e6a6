"""Ikada, with and without indexes, must answer as PostgreSQL does.

IKADA_SQL_SEEDS=FIRST:END runs other seeds.
"""

import os
from pathlib import Path

from generator import Generator, Statement
from psycopg.pq import DiagnosticField
from reference import postgres
from sql_cluster import SharedClusterTest

SEEDS = range(*map(int, os.environ.get("IKADA_SQL_SEEDS", "0:3").split(":")))
STATEMENTS_PER_SEED = 500

# More rows than fit a batch of lookups or the first page of a scan, with some values far more
# frequent than others.
MANY_ROWS = """
    CREATE TABLE m (id int PRIMARY KEY, u int UNIQUE, g int, s text);
    CREATE INDEX ON m (g, u);
    CREATE TABLE pairs (a int, b int, PRIMARY KEY (a, b));
    INSERT INTO m SELECT n, nullif(n * 7 % 1201, 14), nullif(1000 / n, 3), repeat('x', n % 5)
        FROM generate_series(1, 1000) n;
    INSERT INTO pairs SELECT 600 / n, n FROM generate_series(1, 600) n"""
LOOKUPS = [
    "SELECT a.id, b.s FROM m a JOIN m b ON b.id = a.u ORDER BY a.id",
    "SELECT a.id, b.id, c.id FROM m a LEFT JOIN m b ON b.u = a.id LEFT JOIN m c ON c.id = b.u + 9",
    "SELECT a.id, count(b.s), sum(b.id) FROM m a LEFT JOIN m b ON b.g = a.id % 90 GROUP BY 1",
    "SELECT a.s, b.id FROM m a JOIN m b ON b.g = a.id AND b.u > a.u",
    "SELECT m.id, p.b, o.s FROM m JOIN pairs p ON p.a = m.id JOIN m o ON o.u = p.b",
    "SELECT m.id, p.b, o.g FROM m LEFT JOIN (pairs p JOIN m o ON o.id = p.b) ON p.b = m.u",
    "SELECT a.id, b.id FROM m a JOIN m b ON b.id = a.u ORDER BY a.id DESC LIMIT 100",
    "SELECT id, (SELECT sum(o.u) FROM pairs JOIN m o ON o.id = b WHERE a = m.id) FROM m",
    f"SELECT g, u FROM m WHERE g IN {tuple(range(200))} ORDER BY g DESC, u DESC",
    "SELECT id FROM m WHERE u = 7 OR u = 14 OR u = NULL OR 21 = u",
    "SELECT id FROM m WHERE u IN (SELECT g FROM m)",
    "SELECT a, b FROM pairs WHERE a IN (SELECT u FROM m) ORDER BY a DESC, b DESC",
    "SELECT id FROM m WHERE id IN (SELECT 3 * n FROM generate_series(1, 10001) n) ORDER BY id",
    "SELECT (SELECT max(g) FROM m), (SELECT min(u) FROM m WHERE s = 'x'),"
    " (SELECT max(u) FROM m WHERE g = 1), (SELECT max(id) FROM m WHERE id < 0)",
    "SELECT id FROM m ORDER BY id LIMIT 300", "SELECT id FROM m ORDER BY id DESC LIMIT 300",
]
CHANGES = """
    DELETE FROM m WHERE id % 7 = 0 OR id / 40 = 2; UPDATE m SET g = g + 1 WHERE id % 3 = 0;
    INSERT INTO m SELECT n, n + 2000, n % 4, 'new' FROM generate_series(1001, 1200) n;
    DELETE FROM pairs WHERE b IN (SELECT u FROM m WHERE g = 2)"""


def outcome(connection, statement):
    """The SQLSTATE, or else the command tag, each column's name and type, and the rows as text."""
    result = connection.pgconn.exec_(statement.sql.encode())
    if code := result.error_field(DiagnosticField.SQLSTATE):
        return code.decode()
    columns = range(result.nfields)
    rows = [[result.get_value(row, column) for column in columns] for row in range(result.ntuples)]
    return (result.command_status, [(result.fname(i), result.ftype(i)) for i in columns],
            rows if statement.ordered else sorted(rows, key=repr))


class DifferentialTest(SharedClusterTest):
    maxDiff = 2000

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.postgres = cls.enterClassContext(postgres())

    def fresh_databases(self, *names):
        self.postgres.execute("ROLLBACK; DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        with self.connect() as connection:
            for name in names:
                connection.execute(f"CREATE DATABASE {name}")
        return [self.connect(dbname=name) for name in names]

    def compare(self, statement, *connections):
        expected = outcome(self.postgres, statement)
        for connection in connections:
            with self.subTest(database=connection.info.dbname, sql=statement.sql):
                self.assertEqual(outcome(connection, statement), expected)
        return expected

    def test_random_statements(self):
        for seed in SEEDS:
            generator = Generator(seed)
            plain, indexed = self.fresh_databases(f"plain{seed}", f"indexed{seed}")
            for sql in generator.schema():
                self.compare(Statement(sql), plain, indexed)
            for sql in generator.indexes():
                indexed.execute(sql)
            outcomes = [self.compare(statement, plain, indexed)
                        for statement in generator.statements(STATEMENTS_PER_SEED)]
            with_rows = [one for one in outcomes if isinstance(one, tuple) and one[2]]
            self.assertGreater(len(with_rows), STATEMENTS_PER_SEED / 3)
            plain.close()
            indexed.close()

    def test_lookups_in_batches(self):
        [connection] = self.fresh_databases("lookups")
        for step in f"BEGIN; {MANY_ROWS}", "COMMIT", f"BEGIN; {CHANGES}", "COMMIT":
            self.compare(Statement(step), connection)
            for sql in LOOKUPS:
                _, _, rows = self.compare(Statement(sql, ordered="ORDER BY" in sql), connection)
                self.assertTrue(rows)

    def test_chosen_statements(self):
        [connection] = self.fresh_databases("chosen")
        for line in Path(__file__).with_name("chosen.sql").read_text().splitlines():
            if line and not line.startswith("--"):
                self.compare(Statement(line, ordered="ORDER BY" in line), connection)
