"""What PostgreSQL cannot be the judge of: plans, refusals, limits, loads and psql's listings."""

import re
from datetime import timedelta
from pathlib import Path

from cluster import wait_for
from sql_cluster import SharedClusterTest, SqlTest

# Each statement, and what its error must name.
OUTSIDE_THE_SUBSET = {
    "SELECT 1 UNION SELECT 2": "UNION",
    "WITH w AS (SELECT 1) SELECT * FROM w": "WITH",
    "INSERT INTO a WITH w AS (SELECT 1) VALUES (1)": "WITH",
    "SELECT DISTINCT ON (x) x FROM a": "DISTINCT ON",
    "SELECT sum(x) OVER () FROM a": "window",
    "SELECT count(*) FILTER (WHERE x > 1) FROM a": "FILTER",
    "SELECT x FROM a GROUP BY ROLLUP (x)": "GROUPING SET",
    "SELECT x FROM a ORDER BY x FETCH FIRST 1 ROW WITH TIES": "WITH TIES",
    "SELECT x FROM a FOR UPDATE": "FOR UPDATE",
    "SELECT * INTO c FROM a": "INTO",
    "SELECT * FROM a FULL JOIN b ON true": "FULL JOIN",
    "SELECT * FROM a NATURAL JOIN b": "NATURAL",
    "SELECT * FROM a, LATERAL (SELECT x) l": "LATERAL",
    "SELECT * FROM a, generate_series(1, x)": "LATERAL",
    "SELECT * FROM a TABLESAMPLE SYSTEM (1)": "SAMPLE",
    "SELECT (SELECT max(a.x)) FROM a": "outer query",
    "SELECT ARRAY[1]": "array",
    "SELECT (1, 2) = (1, 2)": "row",
    "SELECT 'a' COLLATE \"C\"": "COLLATE",
    "SELECT 'a' ~ 'a'": "~",
    "SELECT substring('a1' FROM '1')": "substring",
    "SELECT md5('a')": "md5",
    "SELECT '2024-01-01'::date": "date",
    "SELECT 'NaN'::numeric": "NaN",
    "SELECT now() - now()": "timestamps",
    "SELECT * FROM pg_catalog.pg_class": "pg_catalog",
    "SELECT * FROM other.a": "other",
    "UPDATE a SET x = 1 FROM b": "FROM",
    "DELETE FROM a USING b": "USING",
    "DELETE FROM a RETURNING (SELECT 1)": "subquery",
    "CREATE TABLE c (x int CHECK (x > 0))": "CHECK",
    "CREATE TABLE c (x int REFERENCES a)": "FOREIGN KEY",
    "CREATE TABLE c (x int UNIQUE DEFERRABLE)": "DEFERRABLE",
    "CREATE TABLE c (x int UNIQUE NULLS NOT DISTINCT)": "NULLS NOT DISTINCT",
    "CREATE TABLE c (x int GENERATED ALWAYS AS IDENTITY)": "IDENTITY",
    "CREATE TABLE c (x serial[])": "array",
    "CREATE TABLE c (x text DEFAULT current_user)": "default",
    "CREATE TEMP TABLE c (x int)": "TEMPORARY",
    "CREATE TABLE c (x int) PARTITION BY HASH (x)": "PARTITION",
    "CREATE UNIQUE INDEX ON a (x) WHERE x > 0": "WHERE",
    "CREATE INDEX ON a ((x + 1))": "expression",
    "CREATE INDEX ON a USING hash (x)": "hash",
    "CREATE SEQUENCE s": "SEQUENCE",
    "ALTER TABLE a DROP COLUMN x": "DROP COLUMN",
    "DROP SCHEMA public": "DROP SCHEMA",
    "COPY a FROM 'file'": "file",
    "COPY a FROM STDIN WHERE x > 0": "WHERE",
    "EXPLAIN ANALYZE SELECT 1": "EXPLAIN",
    "SAVEPOINT s": "SAVEPOINT",
    "SET statement_timeout = 1": "statement_timeout",
    "SET work_mem = 64": "work_mem",
    "GRANT ALL ON a TO PUBLIC": "GRANT",
}


class StatementTest(SharedClusterTest):
    def setUp(self):
        self.connection = self.connect()
        self.connection.execute("""
            DROP TABLE IF EXISTS a, b CASCADE;
            CREATE TABLE a (id serial PRIMARY KEY, x int, name varchar(9) NOT NULL DEFAULT 'it''s');
            CREATE INDEX by_x ON a (x, name);
            CREATE TABLE b (x int, y bigint UNIQUE)""")

    def column(self, sql, *parameters):
        return [row[0] for row in self.connection.execute(sql, parameters or None)]

    def plan(self, sql):
        return [line.strip(" ->") for line in self.column(f"EXPLAIN {sql}")]

    def test_what_is_outside_the_subset_is_named(self):
        for sql, feature in OUTSIDE_THE_SUBSET.items():
            with self.subTest(sql), self.fails_with("0A000", feature):
                self.connection.execute(sql)

    def test_indexes_serve_points_ranges_and_order(self):
        for sql, plan in {
            "SELECT * FROM a WHERE id = 1 AND x = 2": ["Index Scan using a_pkey on a (id = ?)"],
            "SELECT * FROM a WHERE x = 2 AND 'm' > name":
                ["Index Scan using by_x on a (x = ? AND name < ?)"],
            "SELECT * FROM b WHERE y IN (1, 2)": ["Index Scan using b_y_key on b (y IN (?))"],
            "SELECT * FROM a WHERE id = 1 OR 2 = id": ["Index Scan using a_pkey on a (id IN (?))"],
            "SELECT * FROM a WHERE id = 1 OR x = 2": ["Seq Scan on a"],
            "SELECT * FROM a WHERE id IN (SELECT 1)":
                ["Index Scan using a_pkey on a (id IN (?))", "InitPlan", "Subquery Scan", "Result"],
            "SELECT max(name) FROM a WHERE x = 1":
                ["Aggregate", "Index Scan Backward using by_x on a (x = ?)"],
            "SELECT * FROM a ORDER BY x DESC LIMIT 1":
                ["Limit", "Index Scan Backward using by_x on a"],
            "SELECT * FROM a WHERE name = 'n' ORDER BY name": ["Sort", "Seq Scan on a"],
            "DELETE FROM a WHERE id >= 5":
                ["Delete on a", "Index Scan using a_pkey on a (id >= ?)"],
        }.items():
            self.assertEqual(self.plan(sql), plan)

    def test_joins_use_an_index_or_else_a_hash_table(self):
        self.connection.execute("CREATE VIEW ids AS SELECT id FROM a")
        self.assertEqual(self.plan("SELECT * FROM ids JOIN b ON id = b.x WHERE y = 1"),
                         ["Nested Loop", "Index Scan using b_y_key on b (y = ?)",
                          "Index Scan using a_pkey on a (id = ?)"])
        self.assertEqual(self.plan("SELECT * FROM a LEFT JOIN b ON a.x = b.x"),
                         ["Hash Left Join", "Seq Scan on a", "Hash", "Seq Scan on b"])

    def test_a_word_in_double_quotes_is_a_string_only_as_an_item_of_values(self):
        self.assertEqual(self.column('INSERT INTO a (name) VALUES ("A ""b""") RETURNING "name"'),
                         ['A "b"'])
        for sql in ('INSERT INTO a (name) VALUES (upper("b"))', 'INSERT INTO a (name) SELECT "b"',
                    'SELECT * FROM a WHERE name = "b"'):
            with self.fails_with("42703"):
                self.connection.execute(sql)

    def test_the_current_time_is_in_the_sessions_zone(self):
        self.connection.execute("ALTER TABLE b ADD COLUMN at timestamp DEFAULT CURRENT_TIMESTAMP")
        self.assertEqual(self.column("INSERT INTO b DEFAULT VALUES RETURNING at = now()"), [True])
        with self.connection.transaction():
            [in_utc] = self.column("SELECT now()")
            for zone, hours in ("'asia/tokyo'", 9), ("-3.5", -3.5), ("'GMT-02:00'", 2):
                self.connection.execute(f"SET LOCAL TIME ZONE {zone}")
                self.assertEqual(self.column("SELECT now()"), [in_utc + timedelta(hours=hours)])

    def test_nesting_is_limited(self):
        for shape in (lambda n: "1" + " + 1" * n, lambda n: "NOT " * n + "true",
                      lambda n: "(SELECT " * (n // 3) + "1" + ")" * (n // 3),
                      lambda n: "CASE WHEN true THEN " * (n // 3) + "1" + " END" * (n // 3)):
            self.assertEqual(len(self.column(f"SELECT {shape(900)}")), 1)
            with self.fails_with("54001", "1,000 levels"):
                self.connection.execute(f"SELECT {shape(30_000)}")
        with self.fails_with("54001", "1,000 levels"):
            self.connection.execute("SELECT 1" + " + a./**/and" * 30_000)
        self.assertEqual(self.column("SELECT false" + " OR 1 = 2" * 5000), [False])

    def test_keywords_that_are_names_hide_no_nesting(self):
        for link in ("t.or + ", "(SELECT 1 end, 2) + ", "1 case UNION SELECT 1 end, "):
            with self.subTest(link), self.fails_with("54001", "1,000 levels"):
                self.connection.execute(f"SELECT {link * 50_000} 1")
        self.assertEqual(self.column("SELECT " + "1 case, " * 1500 + "1"), [1])

    def test_lists_are_limited(self):
        items = ", ".join(f"sum({n})" for n in range(1601))
        for sql, what in ((f"SELECT 1 ORDER BY {items}", "ORDER BY"),
                          (f"SELECT 1 GROUP BY {items}", "GROUP BY"),
                          (f"SELECT coalesce({items})", "aggregates")):
            with self.subTest(what), self.fails_with("54011", f"1,600 .*{what}"):
                self.connection.execute(sql)

    def test_words_are_limited_wherever_the_text_is_cut_to_count_them(self):
        items = "'a,(', /* ( */ $$ ' $$, E'\\'(', '筏' -- '\n, " * 3000
        self.assertEqual(self.column(f"SELECT 'b' IN ({items} 'b')"), [True])
        with self.fails_with("54000", "500,000 words"):
            self.connection.execute(f"SELECT 'b' IN ({items} {'1, ' * 488_000} 'b')")
        for piece in "SELECT;", "(SELECT),":
            with self.fails_with("54000", "100,000 statements"):
                self.connection.execute(f"SELECT {piece * 100_001} 1")

    def test_a_long_list_is_not_searched_anew_for_each_row(self):
        items = ", ".join(str(3 * n) for n in range(50_000))
        self.assertEqual(self.connection.execute(f"""
            SELECT count(*), count(g IN ({items}, NULL)) FROM generate_series(1, 300000) g
            """).fetchone(), (300_000, 49_999))

    def test_like_takes_long_text(self):
        for pattern, matches in ("%aaaaaaaab%", False), ("%aaaaaaaaa", True), ("%b_", False):
            self.assertEqual(self.column("SELECT repeat('a', 16000000) LIKE %s", pattern),
                             [matches])

    def test_large_values_count_as_memory_wherever_they_are(self):
        large = "repeat(repeat('x', 4000), 4000)"
        for place, sql in {
            "a row": "SELECT " + f"{large}, " * 20 + "1",
            "operands": "SELECT " + f"greatest({large}, " * 20 + "''" + ")" * 20,
            "groups": f"SELECT max({large}) = '' FROM generate_series(1, 20) g GROUP BY g",
            "subqueries": "SELECT " + f"(SELECT {large}) = '', " * 20 + "1",
            "numbers": "SELECT 1 IN (" + "1e131071, " * 2100 + "1)",
            "copies": f"SELECT CASE '{'x' * 10**6}' " + "WHEN name THEN 1 " * 300 + "END FROM a",
        }.items():
            with self.subTest(place), self.fails_with("53200", "256 MiB"):
                self.connection.execute(sql)

    def test_few_but_costly_rows_let_others_run_and_can_be_cancelled(self):
        # The first row is large enough to be sent at once, and the rest would take minutes.
        rows = self.connection.cursor().stream("""
            SELECT repeat('x', 2000000) FROM generate_series(1, 4000) g
            WHERE g <= 2 OR repeat('x', 16000000) = 'y'""")
        next(rows)
        self.assertEqual(self.connect().execute("SELECT 1").fetchall(), [(1,)])
        self.connection.cancel()
        with self.fails_with("57014"):
            list(rows)

    def test_stale_reads_never_pass_for_linearizable(self):
        self.connection.execute("SET ikada.reads = stale; BEGIN; SELECT 1; RESET ikada.reads")
        with self.fails_with("25001", "stale"):
            self.connection.execute("SELECT * FROM a")

    def test_the_deepest_plan_fits_the_stack(self):
        self.connection.execute("INSERT INTO a (x, name) VALUES (1, 'n')")
        tables = "".join(f" JOIN a a{n} ON a{n}.x = head.x" for n in range(63))
        sql = "SELECT 1 AS x"
        for _ in range(13):
            sql = f"SELECT head.x + 0 AS x FROM ({sql}) head {tables}"
        self.assertEqual(self.column(sql), [1])
        with self.fails_with("54001", "1,000 tables"):
            self.connection.execute(f"SELECT ({sql}), ({sql})")

    def test_sizes_are_limited(self):
        self.connection.execute("ALTER TABLE b ADD COLUMN t text, ADD COLUMN u text UNIQUE")
        for sql, code, limit in (
                ("INSERT INTO b (t) VALUES (repeat('x', 1 + 1048576))", "54000", "1 MiB"),
                ("INSERT INTO b (u) VALUES (repeat('x', 1025))", "54000", "1 KiB"),
                ("SELECT repeat('xx', 2000000000)", "54000", "16 MiB"),
                ("CREATE TABLE c (t text DEFAULT repeat('x', 1048576))", "54000", "definition"),
                ("INSERT INTO b (t) SELECT repeat('x', 999) FROM generate_series(1, 20000)",
                 "54000", "16 MiB"),
                ("SELECT 'x'::char(999999) FROM generate_series(1, 300) g ORDER BY g",
                 "53200", "256 MiB")):
            with self.subTest(sql), self.fails_with(code, limit):
                self.connection.execute(sql)
        self.assertEqual(self.column("SELECT count(*) FROM b"), [0])

    def test_psql_lists_and_describes(self):
        self.connection.execute("CREATE DATABASE listed")
        self.assertEqual([line.split("|")[0] for line in self.psql(r"\l")], ["ikada", "listed"])
        self.assertEqual(self.psql(r"\dt"), ["public|a|table|ikada", "public|b|table|ikada"])
        self.assertEqual(self.psql(r"\di public.b?_*"), ["public|by_x|index|ikada|a"])
        self.assertEqual(self.psql("\\t off\n\\d a"), [
            'Table "public.a"', "Column|Type|Collation|Nullable|Default",
            "id|integer||not null|nextval('a_id_seq'::regclass)", "x|integer|||",
            "name|character varying(9)||not null|'it''s'::character varying",
            "Indexes:", '    "a_pkey" PRIMARY KEY, btree (id)', '    "by_x" btree (x, name)'])

    def test_psql_describes_indexes_and_views_and_at_length(self):
        self.connection.execute("CREATE VIEW v (n) AS SELECT x AS y FROM a")
        for command, lines in {
            r"\d by_x": ['Index "public.by_x"', "Column|Type|Key?|Definition", "x|integer|yes|x",
                         "name|character varying(9)|yes|name", 'btree, for table "public.a"'],
            r"\d+ a_pkey": ['Index "public.a_pkey"',
                            "Column|Type|Key?|Definition|Storage|Stats target",
                            "id|integer|yes|id|plain|", 'primary key, btree, for table "public.a"'],
            r"\d+ v": ['View "public.v"',
                       "Column|Type|Collation|Nullable|Default|Storage|Description",
                       "n|integer||||plain|", "View definition:", " SELECT x AS y FROM a;"],
        }.items():
            self.assertEqual(self.psql(f"\\t off\n{command}"), lines)
        self.assertEqual(self.psql(r"\d+ b"), ["x|integer||||plain|||", "y|bigint||||plain|||"])
        self.assertEqual(self.psql(r"\d+")[0], "public|a|table|ikada|permanent|||")
        self.assertEqual(self.psql(r"\di+ by*"), ["public|by_x|index|ikada|a|permanent|btree||"])
        self.assertEqual(self.psql(r"\l+ ik*"), ["ikada|ikada|UTF8|C|C||libc||||"])


def sanitized(pid):
    """Then freed memory is not used again soon."""
    return re.search(r"lib[at]san", Path(f"/proc/{pid}/maps").read_text())


class StorageTest(SqlTest):
    # Past the 16 MiB of a transaction.
    ROWS = 20_000
    LOAD = f"""INSERT INTO t SELECT g * 7919 % {ROWS}, repeat('x', 900)
               FROM generate_series(1, {ROWS}) g"""

    def setUp(self):
        self.launch(1)
        self.connection = self.connect()

    def count(self, condition="true"):
        return self.connection.execute(f"SELECT count(*) FROM t WHERE {condition}").fetchone()[0]

    def await_collection(self):
        def stored_keys():
            return self.shard()["replicas"][0]["keys"]
        wait_for("the collector", lambda: stored_keys() < 20)

    def test_loads_and_builds_are_not_bound_by_the_transaction_limit(self):
        self.connection.execute(f"CREATE TABLE t (k int, filler text); {self.LOAD}")
        self.connection.execute("CREATE INDEX ON t (filler)")
        self.connection.execute("ALTER TABLE t ADD PRIMARY KEY (k)")
        self.assertEqual(self.count("filler > 'x'"), self.ROWS)
        with self.connection.transaction():
            self.connection.execute(f"TRUNCATE t; {self.LOAD}; DELETE FROM t WHERE k >= 100")
            self.assertEqual(self.count(), 100)
        self.assertEqual(self.count("filler > 'x'"), 100)
        self.connection.execute("DROP TABLE t")
        self.await_collection()

    def test_large_rows_pass_through_in_little_memory(self):
        def peak_mib():
            status = Path(f"/proc/{self.processes[1].pid}/status").read_text()
            return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) >> 10

        self.connection.execute("""
            CREATE TABLE t (k int PRIMARY KEY, n int UNIQUE, filler text);
            INSERT INTO t SELECT g, g, repeat('x', 1000000) FROM generate_series(1, 64) g;
            CREATE TABLE u (k int); INSERT INTO u SELECT * FROM generate_series(1, 400)""")
        self.assertEqual(self.count(), 64)
        before = peak_mib()
        self.assertEqual(self.count("n > 0"), 64)
        self.assertEqual(self.count(f"k IN {tuple(range(100))}"), 64)
        self.connection.execute("""
            INSERT INTO t SELECT * FROM generate_series(1, 64) ON CONFLICT DO NOTHING;
            ALTER TABLE u ADD COLUMN filler text DEFAULT repeat('x', 400000)""")
        self.connection.execute("CREATE INDEX ON u (k)")
        self.connection.execute("SELECT " + """
            (SELECT length(x) FROM (SELECT repeat(repeat('x', 999), 999) x) q),""" * 200 + "1")
        if not sanitized(self.processes[1].pid):
            self.assertLess(peak_mib() - before, 64)

    def test_a_transaction_is_refused_only_by_its_own_limit(self):
        self.connection.execute("CREATE TABLE t (k int PRIMARY KEY, filler text)")
        rows = "INSERT INTO t SELECT g, repeat('x', 1000000) FROM generate_series(1, 16) g"
        with self.fails_with("54000", "16 MiB"):
            self.connection.execute(f"{rows}; INSERT INTO t VALUES (0, repeat('x', 777000))")
        # What it loads does not count, even if that is still to be sent.
        self.connection.execute(f"""{rows}; INSERT INTO t VALUES (0, repeat('x', 775000));
            CREATE TABLE u (filler text); INSERT INTO u VALUES (repeat('x', 400000))""")
        self.assertEqual(self.count(), 17)
        with self.fails_with("54000", "200,000 keys"):
            self.connection.execute("INSERT INTO u SELECT '' FROM generate_series(1, 199999)")

    def test_a_failed_load_leaves_nothing(self):
        self.connection.execute("""CREATE TABLE t (k int PRIMARY KEY, filler text);
                                   INSERT INTO t VALUES (1)""")
        with self.fails_with("23505"):
            self.connection.execute(f"TRUNCATE t; {self.LOAD}; INSERT INTO t VALUES (7919)")
        self.assertEqual(self.count(), 1)
        self.await_collection()

    def test_a_dropped_database_takes_no_more_and_leaves_nothing(self):
        self.connection.execute("CREATE DATABASE brief")
        with self.fails_with("42P04"):
            self.connection.execute("CREATE DATABASE brief")
        inside = self.connect(dbname="brief")
        inside.execute("CREATE TABLE t (k int); INSERT INTO t SELECT * FROM generate_series(1, 99)")
        with self.fails_with("42P01"):
            self.count()
        with self.fails_with("55006"):
            inside.execute("DROP DATABASE brief")
        self.connection.execute("DROP DATABASE brief")
        for sql in ("INSERT INTO t VALUES (1)", "SELECT * FROM t", "CREATE TABLE u (k int)"):
            with self.fails_with("3D000"):
                inside.execute(sql)
        self.await_collection()
