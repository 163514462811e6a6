"""Concurrent connections, on different nodes, must act as if they had taken turns."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
from cluster import wait_for
from sql_cluster import SharedClusterTest, SqlTest

ABORTED = {"40001", "23505", "57P03"}
UNKNOWN = "40003"


def one(connection, sql, *parameters):
    return connection.execute(sql, parameters).fetchone()[0]


class InterleavingTest(SharedClusterTest):
    """Two transactions run side by side, and the second to commit must fail."""

    NODES = 3

    def setUp(self):
        self.other = self.connect(3)
        self.other.execute("""DROP TABLE IF EXISTS t;
                              CREATE TABLE t (k int PRIMARY KEY, v int, u int UNIQUE);
                              CREATE INDEX ON t (v);
                              INSERT INTO t VALUES (1, 10, 1), (2, 20, 2)""")

    def begin(self, sql, node=1):
        connection = self.connect(node, autocommit=False)
        connection.execute(sql)
        return connection

    def assert_conflict(self, first_sql, second_sql):
        for node in (1, 2):
            with self.subTest(second_on_node=node):
                self.setUp()
                first, second = self.begin(first_sql), self.begin(second_sql, node)
                first.commit()
                with self.fails_with("40001"):
                    second.commit()

    def test_no_lost_update(self):
        self.assert_conflict(*["UPDATE t SET v = v + 1 WHERE k = 1"] * 2)

    def test_no_write_skew(self):
        self.assert_conflict("SELECT v FROM t WHERE k = 2; UPDATE t SET v = 0 WHERE k = 1",
                             "SELECT v FROM t WHERE k = 1; UPDATE t SET v = 0 WHERE k = 2")

    def test_no_phantom_in_a_table_a_range_or_an_absent_key(self):
        for condition in ("v + 0 = 15", "v BETWEEN 11 AND 19", "k > 2", "k = 3", "u = 3"):
            self.assert_conflict("INSERT INTO t VALUES (3, 15, 3)",
                                 f"SELECT * FROM t WHERE {condition}; DELETE FROM t WHERE k = 1")

    def test_no_row_vanishes_from_a_range(self):
        self.assert_conflict("DELETE FROM t WHERE k = 2",
                             "SELECT count(*) FROM t; INSERT INTO t VALUES (0, 0, 0)")

    def test_no_duplicate(self):
        self.assert_conflict("INSERT INTO t VALUES (3, 0, 7)", "INSERT INTO t VALUES (4, 0, 7)")

    def test_no_write_by_an_outdated_definition(self):
        for change in ("CREATE UNIQUE INDEX ON t (v)", "TRUNCATE t", "DROP TABLE t"):
            self.assert_conflict(change, "INSERT INTO t VALUES (3, 10, 3)")

    def test_writes_elsewhere_are_no_conflict(self):
        connection = self.begin("UPDATE t SET u = 5 WHERE v BETWEEN 5 AND 15")
        self.other.execute("UPDATE t SET v = 21 WHERE k = 2; CREATE TABLE unrelated (a int)")
        connection.commit()
        self.assertEqual(one(self.other, "SELECT u FROM t WHERE k = 1"), 5)

    def test_a_reader_keeps_its_snapshot(self):
        connection = self.begin("SELECT v FROM t WHERE k = 1")
        self.other.execute("UPDATE t SET v = v + 1")
        self.assertEqual(one(connection, "SELECT sum(v) FROM t"), 30)
        connection.commit()

    def test_an_update_moves_on_only_if_the_earlier_reads_still_hold(self):
        for changed, seen in (("k = 2", 21), ("true", 21)):
            connection = self.begin("SELECT v FROM t WHERE k = 1")
            self.other.execute(f"UPDATE t SET v = v + 1 WHERE {changed}")
            self.assertEqual(one(connection, "UPDATE t SET u = 2 WHERE k = 2 RETURNING v"), seen)
            connection.rollback()

    def test_an_outdated_cache_of_the_catalog_is_no_conflict(self):
        connection = self.begin("SELECT 1", node=3)
        self.assertEqual(one(connection, "SELECT count(*) FROM t"), 2)

    def test_another_nodes_definitions_count_at_once(self):
        connection = self.connect(1)
        connection.execute("INSERT INTO t VALUES (3, 0, 3)")
        self.other.execute("ALTER TABLE t ADD COLUMN w int DEFAULT 4")
        self.assertEqual(one(connection, "SELECT min(w) FROM t"), 4)
        for definition in ("(k int)", "(v int, k int)"):
            self.other.execute(f"DROP TABLE t; CREATE TABLE t {definition}")
            connection.execute("INSERT INTO t (k) VALUES (3)")
            self.assertEqual(self.other.execute("SELECT k FROM t").fetchall(), [(3,)])


class Workload:
    """Transactions of four kinds, each of which keeps a rule that one anomaly would break."""

    SCHEMA = """CREATE TABLE counters (id int PRIMARY KEY, n int);
                INSERT INTO counters SELECT g, 0 FROM generate_series(0, 2) g;
                CREATE TABLE doctors (id int PRIMARY KEY, on_call boolean);
                INSERT INTO doctors VALUES (0, true), (1, true);
                CREATE TABLE seats (flight int, id serial);
                CREATE INDEX ON seats (flight);
                CREATE TABLE names (name int UNIQUE, holder int)"""
    SEATS = 2

    def __init__(self, connection, seed):
        self.connection = connection
        self.random = random.Random(seed)
        self.steps = 0

    def increment(self):
        counter = self.random.randrange(3)
        n = one(self.connection, "SELECT n FROM counters WHERE id = %s", counter)
        self.connection.execute("UPDATE counters SET n = %s WHERE id = %s", (n + 1, counter))

    def swap_shift(self):
        on_call = one(self.connection, "SELECT count(*) FROM doctors WHERE on_call")
        assert on_call > 0, "write skew"
        self.connection.execute("UPDATE doctors SET on_call = %s WHERE id = %s",
                                (on_call == 1, self.random.randrange(2)))

    def book(self):
        flight = self.steps // 16
        taken = one(self.connection, "SELECT count(*) FROM seats WHERE flight = %s", flight)
        if taken < self.SEATS:
            self.connection.execute("INSERT INTO seats VALUES (%s)", (flight,))

    def register(self):
        self.connection.execute("INSERT INTO names VALUES (%s)", (self.steps // 4,))

    def step(self):
        """Returns the kind of transaction and its SQLSTATE, if it has one."""
        self.steps += 1
        body = self.random.choice([self.increment, self.swap_shift, self.book, self.register])
        try:
            with self.connection.transaction():
                body()
        except psycopg.Error as error:
            if error.sqlstate not in {*ABORTED, UNKNOWN}:
                raise
            return body.__name__, error.sqlstate
        return body.__name__, None


class CrowdTest(SqlTest):
    @contextmanager
    def crowd(self, steps):
        """Repeats each function on a thread of its own. Gives a count of what they return."""
        results, stop = [], threading.Event()

        def repeat(step):
            try:
                while not stop.is_set():
                    results.append(step())
            finally:
                stop.set()

        def await_more(count, wanted):
            target = Counter(results)[wanted] + count
            wait_for(wanted, lambda: stop.is_set() or Counter(results)[wanted] >= target)

        with ThreadPoolExecutor(len(steps)) as pool:
            futures = [pool.submit(repeat, step) for step in steps]
            try:
                yield await_more
            finally:
                stop.set()
        for future in futures:
            future.result()
        self.outcomes = Counter(results)

    def test_the_rules_hold_across_a_failover(self):
        self.launch(3)
        leader = self.leader()
        survivors = [node for node in self.processes if node != leader]
        connection = self.connect(survivors[0])
        connection.execute(Workload.SCHEMA)
        workloads = [Workload(self.connect(node), seed) for seed, node in enumerate(survivors * 3)]
        with self.crowd([workload.step for workload in workloads]) as await_more:
            await_more(60, ("increment", None))
            self.kill(leader)
            await_more(60, ("increment", None))

        surplus = one(connection, "SELECT sum(n) FROM counters") - self.outcomes["increment", None]
        self.assertIn(surplus, range(self.outcomes["increment", UNKNOWN] + 1))
        self.assertTrue(one(connection, "SELECT bool_or(on_call) FROM doctors"))
        most = "SELECT max(n) FROM (SELECT count(*) n FROM {} GROUP BY {}) groups"
        self.assertEqual(one(connection, most.format("seats", "flight")), Workload.SEATS)
        self.assertEqual(one(connection, most.format("seats", "id")), 1)
        self.assertEqual(one(connection, most.format("names", "name")), 1)

    def test_statements_outside_a_transaction_are_retried(self):
        self.launch(3)
        connections = [self.connect(node) for node in (1, 1, 2, 2, 3, 3)]
        connections[0].execute("CREATE TABLE t (k int PRIMARY KEY, n int)")
        connections[0].execute("INSERT INTO t VALUES (1, 0)")
        sql = "UPDATE t SET n = n + 1 WHERE k = 1"
        with self.crowd([lambda c=c: c.execute(sql).rowcount for c in connections]) as await_more:
            await_more(300, 1)
        self.assertEqual(one(connections[0], "SELECT n FROM t"), self.outcomes[1])

    def test_indexes_built_under_writes_miss_nothing_and_admit_no_duplicate(self):
        self.launch(3)
        builder = self.connect(1)
        builder.execute("""CREATE TABLE t (k int, u int, v int);
                           INSERT INTO t SELECT g, g, 0 FROM generate_series(1, 30000) g""")

        def writer(node):
            connection, keys = self.connect(node), iter(range(node * 10**6, 10**7))

            def step():
                key = next(keys)
                connection.execute("INSERT INTO t VALUES (%s, %s, 1)", (key, key))
                return "written"
            return step

        with self.crowd([writer(node) for node in (1, 2, 3)]) as await_more:
            for build in ("CREATE UNIQUE INDEX ON t (u)", "ALTER TABLE t ADD PRIMARY KEY (k)",
                          "CREATE INDEX ON t (v)"):
                await_more(30, "written")
                builder.execute(build)
            await_more(30, "written")

        for condition in ("v + 0 = 1", "v = 1", "u > 30000", "k > 30000"):
            count = one(builder, f"SELECT count(*) FROM t WHERE {condition}")
            self.assertEqual(count, self.outcomes["written"], condition)
        again = "INSERT INTO t SELECT -k, u FROM t WHERE v = 1 ON CONFLICT DO NOTHING"
        self.assertEqual(builder.execute(again).rowcount, 0)

    def test_a_duplicate_that_commits_during_a_build_fails_one_of_the_two(self):
        self.launch(1)
        builder, writer = self.connect(autocommit=False), self.connect(autocommit=False)
        self.connect().execute("CREATE TABLE t (u int); INSERT INTO t VALUES (1)")
        writer.execute("INSERT INTO t VALUES (1)")
        builder.execute("CREATE UNIQUE INDEX ON t (u)")
        with self.fails_with("40001"):
            writer.commit()
        builder.commit()
        with self.fails_with("23505"):
            writer.execute("INSERT INTO t VALUES (1)")

    def test_a_transaction_outlives_its_snapshot_if_its_reads_still_hold(self):
        self.launch(3)
        leader = self.leader()
        node = leader % 3 + 1
        other = self.connect(node)
        other.execute("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
        untouched, outdated = (self.connect(node, autocommit=False) for _ in range(2))
        untouched.execute("SELECT * FROM t WHERE k = 1")
        outdated.execute("SELECT * FROM t WHERE k = 2")
        self.kill(leader)
        wait_for("a new leader", lambda: self.leader() != leader)
        other.execute("DELETE FROM t WHERE k = 2")
        self.assertEqual(one(untouched, "SELECT count(*) FROM t"), 1)
        untouched.commit()
        with self.fails_with("40001"):
            outdated.execute("SELECT count(*) FROM t")
