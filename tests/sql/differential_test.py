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

    def test_chosen_statements(self):
        [connection] = self.fresh_databases("chosen")
        for line in Path(__file__).with_name("chosen.sql").read_text().splitlines():
            if line and not line.startswith("--"):
                self.compare(Statement(line, ordered="ORDER BY" in line), connection)
