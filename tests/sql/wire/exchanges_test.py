"""Ikada must answer a run of messages with the same messages as PostgreSQL does."""

from raw_client import (SYNC, RawClient, bind, close, describe, execute, message, parse, query, run,
                        session, startup)
from reference import postgres
from sql_cluster import SharedClusterTest

ROWS = parse("SELECT n FROM t ORDER BY n")
SUSPEND = ROWS + bind(portal="p") + execute("p", 1)
FAIL = query("SELECT 1 / 0")
COPY_DONE = message("c")


def queries(*strings):
    return [query(text) for text in strings]


# Each step is answered up to a ReadyForQuery.
EXCHANGES = {
    "a row limit that is just reached": [
        ROWS + bind() + execute(rows=3) * 2 + SYNC,
        bind() + execute(rows=1) + execute(rows=2) * 2 + SYNC],
    "a row limit on a write": [
        parse("DELETE FROM t WHERE n > 0 RETURNING 1") + bind() + execute(rows=2) * 3 + SYNC],
    "a failed transaction": [
        query("BEGIN"), parse("SELECT 1", "s") + SUSPEND + SYNC, FAIL, bind(statement="s") + SYNC,
        describe("S", "s") + SYNC, execute("p") + SYNC, describe("P", "p") + SYNC, run("") + SYNC,
        parse("ROLLBACK") + describe("S") + bind() + describe("P") + execute() + SYNC],
    "portals end with their transaction": [
        query("BEGIN"), SUSPEND + SYNC, query("COMMIT; BEGIN"), execute("p") + SYNC,
        query("ROLLBACK"), SUSPEND + run("COMMIT") + execute("p") + SYNC],
    "a portal outlives its statement": [
        parse("SELECT 1", "s") + bind(statement="s") + close("S", "s") + execute() + SYNC],
    "the unnamed statement outlives the named": [
        ROWS + parse("DEALLOCATE ALL", "d") + bind(statement="d") + execute() + bind() + execute()
        + SYNC, bind(statement="d") + SYNC],
    "parameters that nothing uses": [
        parse(text, oids=[23]) + describe("S") + bind(b"1") + execute() + SYNC
        for text in ("", "SELECT 1", "SHOW bytea_output")] + [parse("SELECT $2::int") + SYNC],
    "bad names and formats": [
        message("P", b"\xff\0SELECT 1\0\0\0") + SYNC, message("E", b"\xff" + bytes(5)) + SYNC,
        parse("SELECT $1::int") + bind(b"1", formats=[2]) + SYNC],
    "statements that stand alone": [
        run("DISCARD ALL") * 2 + SYNC, run("SET application_name = a") + run("DISCARD ALL") + SYNC],
    "a query inside a pipeline": [
        run("INSERT INTO t VALUES (9)") + FAIL, run("SELECT none") + query("SELECT 1") + SYNC,
        query("SELECT count(*) FROM t")],
    "COPY": [
        query("COPY t FROM STDIN") + message("d", b"x\n") + message("d", b"5\n") + COPY_DONE,
        run("COPY t FROM STDIN") + SYNC + message("d", b"x\n") + COPY_DONE + SYNC,
        query("COPY t FROM STDIN; COPY t TO STDOUT") + message("d", b"5\r6\r") + COPY_DONE,
        parse("COPY t TO STDOUT") + describe("S") + bind() + execute(rows=1) + SYNC,
        query("COPY (SELECT 1 / (n - 2) FROM t) TO STDOUT")],
    "reported settings": queries(
        "BEGIN; SET application_name = a; ROLLBACK", "SET application_name = 'é'",
        "SET DateStyle = iso, dmy", "SET IntervalStyle = postgres", "SHOW is_superuser"),
    "time zones": queries(*(f"SET TIME ZONE {zone}" for zone in (
        "'europe/PARIS'", "'utc'", "2", "-3.5", "'gmt-02:00'", "'+05:30'", "'Europe'", "'nowhere'",
        "'../zoneinfo/UTC'", "'/etc/localtime'", "'zone.tab'", "''"))),
    "settings of the transaction": queries(
        "SET LOCAL application_name = a", "SET TRANSACTION READ ONLY",
        "SET LOCAL application_name = a; SHOW application_name",
        "BEGIN READ ONLY; SELECT 1; SET TRANSACTION READ WRITE", "ROLLBACK",
        "SET default_transaction_read_only = on; INSERT INTO t VALUES (8)",
        "SET default_transaction_read_only = off; INSERT INTO t VALUES (9)"),
    "positions of errors": queries(
        "SELECT 'é', none", "SELECT 'é' + FROM", "SELECT 1; SELECT none", "SELECT 007, none",
        "\n  SELECT " + "1, 12345, " * 6 + "none, 5", "SELECT 5 FROM none WHERE n = 100"),
}


def answers_to(client, steps):
    client.ask(query("""DROP TABLE IF EXISTS t; CREATE TABLE t (n int PRIMARY KEY);
                        INSERT INTO t VALUES (1), (2), (3)"""))
    answers = []
    for step in steps:
        client.bodies.clear()
        answers.append(client.ask(step) + [client.bodies.get("t")])
        if answers[-1][0].startswith("E 42") and step.startswith(b"Q"):
            answers[-1] += [field for field in client.bodies["E"].split(b"\0") if field[:1] == b"P"]
    return answers


class Exchanges(SharedClusterTest):
    maxDiff = None

    def test_every_exchange(self):
        path = self.enterContext(postgres()).info.host + "/.s.PGSQL.5432"
        for name, steps in EXCHANGES.items():
            with self.subTest(name), RawClient(path) as reference:
                reference.ask(startup(user="postgres", TimeZone="UTC"))
                self.assertEqual(answers_to(session(self), steps), answers_to(reference, steps))
