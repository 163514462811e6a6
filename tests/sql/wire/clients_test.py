"""The real psql, psycopg, JDBC driver and pgbench, with their default settings."""

import json
import re
import subprocess
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from cluster import PATIENCE_S, tool, wait_for
from sql_cluster import SharedClusterTest, SqlTest, run_postgres_program


class Psql(SqlTest):
    def test_tables_outlive_the_leader_and_the_loss_of_a_majority(self):
        def enrol(number, name):
            return f"INSERT INTO students VALUES ({number}, '{name}', 'B');"

        names = "SELECT name FROM students ORDER BY id;"
        self.launch(3)
        first = self.leader()
        second, third = {1, 2, 3} - {first}
        self.assertEqual(self.psql("""
            CREATE TABLE students (id INT, name VARCHAR(10), class VARCHAR(1));
            INSERT INTO students (id, name, class) VALUES (1, "sheep", "A");
            INSERT INTO students (id, name, class) VALUES (2, 'goat', 'B'), (3, 'cow', 'A');
            CREATE INDEX by_class ON students (class);
            CREATE TABLE rooms (class VARCHAR(1) PRIMARY KEY, room INT);
            INSERT INTO rooms VALUES ('A', 101), ('B', 102);
            BEGIN;
            DELETE FROM students WHERE class = 'A';
            SELECT count(*) FROM students;
            ROLLBACK;
            SELECT name, room FROM students s JOIN rooms r ON s.class = r.class ORDER BY id;
            """, first), ["1", "sheep|101", "goat|102", "cow|101"])

        self.kill(first)
        self.assertEqual(self.psql(names + enrol(4, "pig"), second), ["sheep", "goat", "cow"])

        self.start(first)
        everyone = ["sheep", "goat", "cow", "pig"]
        stale = "SET ikada.reads = 'stale';" + names
        self.await_answer(first, "/readyz", 200)
        wait_for("the old leader's own copy", lambda: self.psql(stale, first) == everyone)

        self.kill(second)
        self.kill(third)
        self.await_answer(first, "/readyz", 503)
        self.assertRegex(self.try_psql(enrol(5, "lost"), first).stderr, "ERROR:  57P03: .*majority")
        self.assertEqual(self.psql(stale, first), everyone)

        self.start(third)
        self.await_answer(first, "/readyz", 200)
        self.assertEqual(self.psql(enrol(5, "hen") + names, first), [*everyone, "hen"])


class Drivers(SharedClusterTest):
    NODES = 3

    def test_psycopg_sends_and_reads_every_type_in_both_formats(self):
        db = self.connect(autocommit=False)
        db.execute("CREATE TABLE things (a smallint, b integer, c bigint, d double precision,"
                   " e numeric, f boolean, g text, h varchar(5), i char(3), j bytea, k timestamp)")
        row = (-32768, 2**31 - 1, -2**63, 0.1, Decimal("-12345678901234567890.0450"), True, "筏 '\\",
               "five5", "abc", b"\0\xff", datetime(1999, 12, 31, 23, 59, 59, 123456))
        for placeholder in "%s", "%t", "%b":
            for values in row, (None,) * len(row):
                db.execute(f"INSERT INTO things VALUES ({', '.join([placeholder] * len(row))})",
                           values)
                for binary in False, True:
                    cursor = db.execute("SELECT * FROM things", binary=binary)
                    self.assertEqual(cursor.fetchall(), [values])
                db.execute("DELETE FROM things")
        db.commit()

    def test_psycopg_prepares_pipelines_and_rolls_back(self):
        db, other = self.connect(1, autocommit=False), self.connect(2)
        db.execute("CREATE TABLE pets (id serial PRIMARY KEY, name text UNIQUE)")
        names = [[str(n)] for n in range(50)]
        db.cursor().executemany("INSERT INTO pets (name) VALUES (%s)", names)
        db.commit()
        for n in range(10):  # it prepares a statement that it has run five times
            self.assertEqual(db.execute("DELETE FROM pets WHERE name = %s", [str(n)]).rowcount, 1)
        with self.fails_with("23505"):
            db.execute("INSERT INTO pets (name) VALUES (%s)", ["49"])
        db.rollback()
        with other.transaction():
            self.assertEqual(other.execute("SELECT count(*) FROM pets").fetchone(), (50,))

    def test_jdbc(self):
        server = json.loads(self.ikada("sql-url", "--json").stdout)
        done = subprocess.run(
            [tool("java"), "-XX:TieredStopAtLevel=1", "-cp", "/usr/share/java/postgresql.jar",
             Path(__file__).with_name("Jdbc.java"),
             f"jdbc:postgresql://{','.join(server['hosts'])}/{server['database']}",
             server["user"], server["password"]],
            capture_output=True, text=True, timeout=PATIENCE_S)
        self.assertEqual((done.returncode, done.stdout), (0, "passed\n"), done.stderr)

    def test_pgbench_loses_no_money_under_any_protocol(self):
        def pgbench(*flags):
            done = run_postgres_program("pgbench", *flags, self.url())
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertNotIn("error", done.stderr)
            return done.stdout

        def commits(script, protocol):
            report = pgbench("--builtin", script, "--protocol", protocol, "--client=4",
                             "--transactions=25", "--max-tries=1000")
            return int(re.search(r"actually processed: (\d+)", report)[1])

        pgbench("--initialize")
        for protocol in "simple", "extended", "prepared":
            self.assertEqual(commits("tpcb-like", protocol), 100)
        totals = self.psql("""SELECT sum(abalance) FROM pgbench_accounts;
                              SELECT sum(tbalance) FROM pgbench_tellers;
                              SELECT sum(bbalance) FROM pgbench_branches;""", node=2)
        self.assertEqual(totals, [totals[0]] * 3)
        self.assertEqual(commits("select-only", "prepared"), 100)
        self.assertEqual(commits("simple-update", "prepared"), 100)
        self.assertEqual(self.psql("SELECT count(*) FROM pgbench_history"), ["100"])
