"""SQLite's sqllogictest files, whose queries come with their right answers."""

import hashlib
import os
import re
import unittest
from pathlib import Path

from sql_cluster import SharedClusterTest

OUTSIDE_DATA = os.environ.get("IKADA_OUTSIDE_DATA")


def records(path):
    """Each record's first line in words, its SQL, and the lines that it expects."""
    for record in re.split(r"\n\s*\n", path.read_text().strip()):
        head, _, body = record.partition("\n")
        sql, _, expected = body.partition("\n----")
        yield head.split(), sql, expected.split("\n")[1:]


def rendered(rows, order):
    rows = [["NULL" if value is None else str(int(value)) for value in row] for row in rows]
    return [value for row in (sorted(rows) if order == "rowsort" else rows) for value in row]


def hashed(values):
    digest = hashlib.md5("".join(f"{value}\n" for value in values).encode()).hexdigest()
    return [f"{len(values)} values hashing to {digest}"]


@unittest.skipUnless(OUTSIDE_DATA, "IKADA_OUTSIDE_DATA is not set")
class LogicTest(SharedClusterTest):
    def count_right_answers(self, name):
        self.connect().execute(f"CREATE DATABASE {name}")
        connection = self.connect(dbname=name)
        count = 0
        for head, sql, expected in records(Path(OUTSIDE_DATA, "sqllogictest", f"{name}.test")):
            if head == ["statement", "ok"]:
                connection.execute(sql)
            elif head[0] == "query":
                values = rendered(connection.execute(sql), head[2])
                self.assertIn(expected, (values, hashed(values)), sql)
                count += 1
        return count

    def test_select1(self):
        self.assertEqual(self.count_right_answers("select1"), 1000)

    def test_select3(self):
        self.assertEqual(self.count_right_answers("select3"), 3320)
