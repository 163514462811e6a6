"""Random statements whose rows and errors do not depend on the plan.

SQL leaves open which rows an expression is evaluated on, and in what order. So conditions cannot
fail, LIMIT follows a total order, and doubles are exact. Expressions that may fail stand alone, in
`lone_expression`, or are the only thing that can go wrong in their statement.
"""

import random
from dataclasses import dataclass

LITERALS = {
    "int": ["0", "1", "2", "3", "5", "7", "(-1)", "(-4)"],
    "numeric": ["0.0", "1.00", "1.5", "2.25", "(-0.5)", "(-4.0)", "3.0", "10.75"],
    "float8": ["0::float8", "0.5::float8", "1::float8", "(-2.25)::float8", "3::float8"],
    "text": ["''", "'a'", "'a '", "'ab'", "'b'", "'B'", "'é'", "'a%'", "'abc'"],
    "bool": ["true", "false"],
    "bytea": [r"'\x'::bytea", r"'\x00'::bytea", r"'\x0001'::bytea", r"'\xff'::bytea", "'a'::bytea"],
    "timestamp": ["'1999-12-31 23:59:59.5'::timestamp", "'2000-01-01'::timestamp",
                  "'2024-02-29 12:00'::timestamp"],
}
NUMBERS = ["int", "numeric", "float8"]

# Each column's name, type and family of literals.
COLUMNS = [("s", "smallint", "int"), ("i", "integer", "int"), ("b", "bigint", "int"),
           ("n", "numeric(8,2)", "numeric"), ("f", "double precision", "float8"),
           ("t", "text", "text"), ("v", "varchar(5)", "text"), ("c", "char(3)", "text"),
           ("o", "boolean", "bool"), ("y", "bytea", "bytea"), ("m", "timestamp", "timestamp")]
TABLES = ["keyed", "paired", "heap"]
KEYS = {"keyed": ", PRIMARY KEY (k)", "paired": ", UNIQUE (k)", "heap": ""}
VIEWS = {"picked": "SELECT * FROM keyed WHERE i > 0", "sorted": "SELECT * FROM heap ORDER BY k"}

EDGES = ["0", "1", "(-1)", "7", "2", "32767::int2", "(-32768)::int2", "3::int2", "2147483647",
         "(-2147483648)", "9223372036854775807", "(-9223372036854775808)", "0.5", "1.5", "(-2.5)",
         "0.000", "12345.678", "0.00001234", "99999999999999999999.99", "1e3", "1e308::float8",
         "1e-300::float8", "2.5::float8", "0.1::float8", "'-0'::float8", "1e15::float8", "NULL",
         "NULL::int", "true", "'1'", "' 12 '", "'1.5'", "'x'", "'t'", "''", "'héllo'::text",
         "'ab '::char(4)", "'ab '::varchar(4)", "'99999'::text", r"'\x41'::text", "'a_%'::text",
         "'ab'::bytea"]
TIMES = ["2024-02-30", "2024-02-29 23:59:59.9999996", "1969-07-20T20:17:40.12345Z", "2000-1-2 3:04",
         "1999-12-31 23:59:59.5", "2023-01-01 25:00", "0000-01-01", "soon"]
CASTS = ["smallint", "integer", "bigint", "numeric", "numeric(5,2)", "numeric(3)", "float8",
         "boolean", "text", "varchar(2)", "char(3)", "bytea"]

# An untyped literal minus a string is an operator on jsonb, so coalesce() gives it a type.
FORMS = ["{} + {}", "coalesce({}) - {}", "{} * {}", "{} / {}", "{} % {}", "- {}", "{} || {}",
         "{} = {}", "{} < {}", "{} >= {}", "{} IS DISTINCT FROM {}", "{} IN ({}, {})", "NOT {}",
         "round({})", "round({}, 2)", "round({}, -1)", "floor({})", "ceil({})", "length({})",
         "upper({})", "substr({}::text, 0, 3)", "btrim({}::text)", "coalesce({}, {})",
         "nullif({}, {})", "greatest({}, {})", "{}::text LIKE {}::text", "{} BETWEEN {} AND {}",
         "abs({})", "CASE WHEN true THEN {} ELSE {} END"]


@dataclass
class Statement:
    sql: str
    ordered: bool = False


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.aliases = 0

    def pick(self, *choices):
        """Calls the choice, if it is a function."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def some(self, make, most, least=1):
        return [make() for _ in range(self.random.randint(least, most))]

    def chance(self, share):
        return self.random.random() < share

    def schema(self):
        columns = ", ".join(f"{name} {kind}" for name, kind, _ in COLUMNS)
        for table in TABLES:
            yield f"CREATE TABLE {table} (k integer NOT NULL, {columns}{KEYS[table]})"
            rows = (self.row(key) for key in self.random.sample(range(30), 14))
            yield f"INSERT INTO {table} VALUES {', '.join(rows)}"
        for view, query in VIEWS.items():
            yield f"CREATE VIEW {view} AS {query}"

    def indexes(self):
        for table in TABLES:
            for first, _, _ in self.random.sample(COLUMNS, 7):
                others = self.some(lambda: self.pick(*COLUMNS)[0], 2, least=0)
                yield f"CREATE INDEX ON {table} ({', '.join([first, *others])})"
        yield "ALTER TABLE paired ADD PRIMARY KEY (k)"

    def literal(self, family):
        return f"NULL::{family}" if self.chance(0.15) else self.pick(*LITERALS[family])

    def row(self, key):
        return f"({key}, {', '.join(self.literal(family) for _, _, family in COLUMNS)})"

    def column(self, family, scope):
        names = [name for name, _, own in COLUMNS if own == family]
        return f"{self.pick(*scope)}.{self.pick(*names, *['k'] * (family == 'int'))}"

    def value(self, family, scope, depth):
        if depth == 0 or self.chance(0.4):
            return self.column(family, scope) if self.chance(0.7) else self.literal(family)
        if family == "bool":
            return self.condition(scope, depth - 1)

        def same():
            return self.value(family, scope, depth - 1)

        forms = [lambda: f"coalesce({same()}, {same()})",
                 lambda: f"nullif({self.column(family, scope)}, {same()})",
                 lambda: f"CASE WHEN {self.condition(scope, depth - 1)} THEN {same()} END",
                 lambda: self.scalar_subquery(family, scope, depth - 1)]
        if family in ("int", "numeric"):
            forms += [lambda: f"({same()} {self.pick('+', '-')} {self.value('int', scope, 0)})",
                      lambda: f"({same()} {self.pick('*', '/', '%')} 3)",
                      lambda: f"abs({same()})",
                      lambda: f"CASE {same()} WHEN {same()} THEN {same()} ELSE {same()} END"]
        if family == "text":
            forms += [lambda: f"({same()} || {same()})", lambda: f"upper({same()})"]
        return self.pick(*forms)

    def new_table(self):
        self.aliases += 1
        return self.pick(*TABLES, *TABLES, *VIEWS), f"a{self.aliases}"

    def subquery(self, output, scope, depth):
        table, alias = self.new_table()
        visible = [alias, *scope] if self.chance(0.6) else [alias]
        return f"(SELECT {output([alias])} FROM {table} {alias} {self.where(visible, depth)})"

    def scalar_subquery(self, family, scope, depth):
        if family == "bytea":
            return self.column(family, scope)
        return self.subquery(
            lambda own: f"{self.pick('min', 'max')}({self.column(family, own)})", scope, depth)

    def comparison(self):
        return self.pick("=", "=", "=", "<", "<=", ">", ">=", "<>")

    def condition(self, scope, depth):
        family = self.pick(*LITERALS, "int", "int", "text")
        other = self.pick(*NUMBERS) if family in NUMBERS and self.chance(0.2) else family
        left = self.column(family, scope) if self.chance(0.7) else self.value(family, scope, depth)
        negation = self.pick("", "", "NOT ")

        def right():
            return self.literal(other) if self.chance(0.5) else self.value(other, scope, depth)

        def rows():
            return self.subquery(lambda own: self.column(other, own), scope, depth - 1)

        def inner():
            return self.condition(scope, depth - 1)

        forms = [lambda: f"{left} {self.comparison()} {right()}",
                 lambda: f"{right()} {self.comparison()} {left}",
                 lambda: f"{left} {negation}BETWEEN {right()} AND {right()}",
                 lambda: f"{left} {negation}IN ({', '.join(self.some(right, 4))})",
                 lambda: f"{left} IS {negation}{self.pick('NULL', 'DISTINCT FROM ' + right())}",
                 lambda: f"{self.column('text', scope)} {negation}LIKE "
                         + self.pick("'a%'", "'_'", "'%b%'", r"'a\%'", "'a__'", "'%'")]
        if depth > 0:
            forms += [lambda: f"{inner()} {self.pick('AND', 'OR')} {inner()}",
                      lambda: f"{inner()} IS {negation}{self.pick('TRUE', 'FALSE', 'UNKNOWN')}",
                      lambda: f"{negation}EXISTS {rows()}",
                      lambda: f"{left} {negation}IN {rows()}",
                      lambda: f"{left} {self.comparison()} {self.pick('ANY', 'ALL')} {rows()}"]
        return f"({self.pick(*forms)})"

    def where(self, scope, depth):
        conjuncts = self.some(lambda: self.condition(scope, depth), 2, least=0)
        return "WHERE " + " AND ".join(conjuncts) if conjuncts else ""

    def joined(self, tables):
        """A FROM item of that many tables, and their aliases."""
        if tables == 1:
            table, alias = self.new_table()
            if self.chance(0.15):
                table = f"(SELECT * FROM {table} z {self.where(['z'], 0)} ORDER BY k LIMIT 99)"
            return f"{table} {alias}", [alias]
        split = self.random.randint(1, tables - 1)
        (left, before), (right, after) = self.joined(split), self.joined(tables - split)
        family = self.pick(*LITERALS, "int", "int")
        on = [f"{self.column(family, before)} {self.comparison()} {self.column(family, after)}",
              *self.some(lambda: self.condition(before + after, 0), 1, least=0)]
        kind = self.pick("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN")
        return f"({left} {kind} {right} ON {' AND '.join(on)})", before + after

    def plain_column(self, scope):
        """Its equal values also look the same, so it does not matter which stands for them."""
        return self.column(self.pick(*LITERALS, "int"), scope)

    def aggregate(self, scope):
        number = self.column(self.pick(*NUMBERS), scope)
        ordered = self.column(self.pick(*NUMBERS, "text", "timestamp"), scope)
        distinct = self.pick("", "", "DISTINCT ")
        return self.pick("count(*)", f"count({distinct}{self.plain_column(scope)})",
                         f"sum({distinct}{number})", f"avg({number})", f"min({ordered})",
                         f"max({ordered})", f"bool_and({self.condition(scope, 0)})")

    def select(self):
        source, scope = self.joined(self.pick(1, 1, 1, 2, 2, 3))
        depth = 3 - len(scope)  # each table and each level of subqueries multiplies the work
        rest = f"FROM {source} {self.where(scope, depth)}"
        if self.chance(0.4):
            outputs = self.some(lambda: self.value(self.pick(*LITERALS), scope, depth), 3)
            return Statement(f"SELECT {', '.join(outputs)} {rest}")
        outputs = self.some(lambda: self.plain_column(scope), 2, least=0)
        if not outputs or self.chance(0.3):
            rest += f" GROUP BY {', '.join(outputs)}" if outputs else ""
            rest += self.pick("", "", " HAVING count(*) > 1")
            outputs += self.some(lambda: self.aggregate(scope), 3)
        direction = self.pick("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
        order = ", ".join(f"{position + 1}{direction}" for position in range(len(outputs)))
        limit = self.pick("", " LIMIT 3", " LIMIT 5 OFFSET 2", " OFFSET 1")
        return Statement(f"SELECT {self.pick('', '', 'DISTINCT ')}{', '.join(outputs)} {rest} "
                         f"ORDER BY {order}{limit}", ordered=True)

    def assignment(self, scope):
        name, _, family = self.pick(*COLUMNS)
        value = self.column(family, scope) if family != "text" else self.literal(family)
        if family == "int":
            value = f"({self.value(family, scope, 0)} + 1) % 9"
        return f"{name} = {self.pick(value, value, self.literal(family), 'DEFAULT')}"

    def change(self):
        table = self.pick(*TABLES)
        key = self.random.randrange(40)
        where = f"WHERE {self.pick(f'k = {key}', lambda: self.condition([table], 1))}"
        rows = ", ".join(self.some(lambda: self.row(self.random.randrange(40)), 3))
        forms = [f"INSERT INTO {table} VALUES {rows}",
                 f"INSERT INTO {table} VALUES {rows} ON CONFLICT DO NOTHING",
                 f"INSERT INTO {table} VALUES {rows} ON CONFLICT (k) DO UPDATE "
                 f"SET {self.assignment([table, 'excluded'])}",
                 f"INSERT INTO {table} (k, i, t) SELECT k + 1, i, v FROM {self.pick(*TABLES)} "
                 f"WHERE k = {key}",
                 f"INSERT INTO {table} (k, {self.pick(*COLUMNS[:8])[0]}) "
                 f"VALUES ({self.pick(key, key, 'NULL')}, "
                 + self.pick("'abcdefg'", "100000", "1e12", "true", "2.5") + ")",
                 f"UPDATE {table} SET {self.assignment([table])} {where}",
                 f"UPDATE {table} SET {self.assignment([table])} {where}",
                 f"UPDATE {table} SET k = {self.random.randrange(40)} WHERE k = {key}",
                 f"DELETE FROM {table} {where} AND k % 4 = {key % 4}"]
        return Statement(self.pick(*forms) + self.pick("", " RETURNING *"))

    def lone_expression(self):
        form = self.pick(*FORMS, *["{}::" + self.pick(*CASTS)] * 8,
                         f"'{self.pick(*TIMES)}'::timestamp({self.random.randrange(7)})")
        return Statement("SELECT " + form.format(*self.some(lambda: self.pick(*EDGES), 3, 3)))

    def statements(self, count):
        for _ in range(count):
            if self.chance(0.05):
                yield Statement("BEGIN")
                yield from self.some(lambda: self.pick(self.select, self.change), 6)
                yield Statement(self.pick("COMMIT", "ROLLBACK"))
            else:
                yield self.pick(self.select, self.select, self.change, self.lone_expression)
