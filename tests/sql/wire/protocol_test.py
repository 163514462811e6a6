"""The messages of the simple and the extended protocol."""

import random
import select
import socket
import struct

from raw_client import (FLUSH, GSS_REQUEST, SSL_REQUEST, SYNC, RawClient, bind, close, counted,
                        describe, execute, message, parse, query, run, session, startup, texts)
from sql_cluster import SharedClusterTest

ENDLESS = "SELECT count(*) FROM " + ", ".join(f"digits d{n}" for n in range(14))


class Protocol(SharedClusterTest):
    def setUp(self):
        self.client = session(self)
        self.client.ask(query("DROP TABLE IF EXISTS digits"))
        self.expect(query("CREATE TABLE digits (n int PRIMARY KEY); INSERT INTO digits VALUES "
                          + ", ".join(f"({n})" for n in range(10))),
                    "C CREATE TABLE", "C INSERT 0 10", "Z I")

    def expect(self, messages, *answers):
        self.assertEqual(self.client.ask(messages), list(answers))

    def stranger(self):
        return self.enterContext(RawClient(self.url()))

    def cancel(self, key):
        self.assertEqual(self.stranger().ask(struct.pack("!ihh", 16, 1234, 5678), key), ["closed"])

    def test_a_login_reports_the_settings_that_drivers_need(self):
        answers = self.stranger().log_in(application_name="named",
                                         options=r"-c application_name=weaker --ikada.reads=stale")
        for setting in ("client_encoding=UTF8", "integer_datetimes=on", "application_name=named",
                        "standard_conforming_strings=on", "DateStyle=ISO, MDY"):
            self.assertIn(f"S {setting}", answers)
        self.expect(query("SET application_name = 'new'"), "C SET", "S application_name=new", "Z I")

    def test_startup_options_take_effect_or_are_refused(self):
        client = session(self, options=r"-capplication_name=two\ words  -c ikada.reads=stale")
        self.assertIn("D two words", client.ask(query("SHOW application_name")))
        self.assertIn("D stale", client.ask(query("SHOW ikada.reads")))
        for parameters, code in [({"options": "-B 5"}, "08P01"), ({"user": ""}, "28000"),
                                 ({"replication": "database"}, "0A000")]:
            self.assertEqual(self.stranger().ask(startup(**parameters)), [f"E {code}", "closed"])
        self.assertEqual(self.stranger().log_in(database="none")[-2:], ["E 3D000", "closed"])
        self.assertEqual(self.stranger().log_in(TimeZone="none")[-2:], ["E 22023", "closed"])

    def test_other_versions_are_negotiated_or_refused(self):
        client = self.stranger()
        self.assertEqual(client.ask(startup((3, 2), **{"_pq_.new": "1"}), until="R"), ["v", "R"])
        self.assertEqual(client.bodies["v"], struct.pack("!hhi", 3, 0, 1) + texts("_pq_.new"))
        self.assertEqual(self.stranger().ask(startup((2, 0))), ["E 0A000", "closed"])

    def test_encryption_is_declined_once_and_the_login_goes_on(self):
        for requests in (GSS_REQUEST, SSL_REQUEST), (SSL_REQUEST, GSS_REQUEST):
            client = self.stranger()
            for request in requests:
                client.send(request)
                self.assertEqual(client.read(1), b"N")
            self.assertEqual(client.log_in()[-1], "Z I")

    def test_nothing_runs_before_the_password(self):
        client = self.stranger()
        client.ask(startup(), until="R")
        self.assertEqual(client.ask(query("DROP TABLE digits")), ["E 08P01", "closed"])
        self.assertEqual(self.stranger().ask(struct.pack("!i", 20_000)), ["E 08P01", "closed"])
        self.assertEqual(self.stranger().log_in(user="other"), ["E 28P01", "closed"])

    def test_a_query_string_is_one_transaction(self):
        self.expect(query("DELETE FROM digits; SELECT 1, NULL; SELECT none; SELECT 2"),
                    "C DELETE 10", "T", "D 1|NULL", "C SELECT 1", "E 42703", "Z I")
        self.expect(query("SELECT count(*) FROM digits"), "T", "D 10", "C SELECT 1", "Z I")

    def test_an_empty_query_says_so(self):
        self.expect(query(" ; -- nothing"), "I", "Z I")
        self.expect(parse("") + describe("S") + bind() + execute() + SYNC,
                    "1", "t", "n", "2", "I", "Z I")

    def test_the_status_follows_the_transaction(self):
        self.expect(query("BEGIN"), "C BEGIN", "Z T")
        self.expect(bind(statement="none") + SYNC, "E 26000", "Z E")
        self.expect(query("SELECT 1"), "E 25P02", "Z E")
        self.expect(run("COMMIT") + SYNC, "1", "2", "C ROLLBACK", "Z I")
        self.expect(query("COMMIT"), "N 25P01", "C COMMIT", "Z I")

    def test_a_statement_is_described_and_takes_both_formats(self):
        self.expect(parse("SELECT n, n + $2 FROM digits WHERE n = $1", "s", oids=[0, 20])
                    + describe("S", "s") + SYNC, "1", "t", "T", "Z I")
        self.assertEqual(self.client.bodies["t"], counted("i", [23, 20]))
        self.expect(bind(struct.pack("!i", 7), b"30", statement="s", formats=[1, 0], results=[1, 0])
                    + describe("P") + execute() + SYNC,
                    "2", "T", "D \0\0\0\7|37", "C SELECT 1", "Z I")
        self.assertTrue(self.client.bodies["T"].startswith(
            b"\0\2n\0" + struct.pack("!ihihih", 0, 0, 23, 4, -1, 1)))

    def test_an_error_undoes_and_skips_the_pipeline_up_to_its_sync(self):
        insert = "INSERT INTO digits VALUES ($1)"
        self.expect(run(insert, b"10") + run("SELECT * FROM none") + run(insert, b"11") + SYNC
                    + run(insert, b"12") + SYNC, "1", "2", "C INSERT 0 1", "E 42P01", "Z I")
        self.expect(b"", "1", "2", "C INSERT 0 1", "Z I")
        self.expect(query("SELECT n FROM digits WHERE n > 9"), "T", "D 12", "C SELECT 1", "Z I")

    def test_flush_sends_the_answers_so_far(self):
        self.assertEqual(self.client.ask(run("SELECT 5"), FLUSH, until="C"),
                         ["1", "2", "D 5", "C SELECT 1"])

    def test_portals_hand_out_rows_until_their_transaction_ends(self):
        self.client.ask(query("BEGIN"))
        self.expect(parse("SELECT n FROM digits WHERE n < 5 ORDER BY n") + bind(portal="a")
                    + bind(portal="b") + execute("a", 2) + execute("b", 1) + SYNC,
                    "1", "2", "2", "D 0", "D 1", "s", "D 0", "s", "Z T")
        self.expect(execute("a", 2) + execute("a") + execute("a") + SYNC,
                    "D 2", "D 3", "s", "D 4", "C SELECT 1", "C SELECT 0", "Z T")
        self.client.ask(query("COMMIT"))
        self.expect(execute("b") + SYNC, "E 34000", "Z I")

    def test_a_write_never_runs_twice(self):
        self.expect(run("DELETE FROM digits WHERE n = 1") + execute() + SYNC,
                    "1", "2", "C DELETE 1", "E 55000", "Z I")

    def test_statements_are_closed_and_deallocated(self):
        self.expect(parse("SELECT 1", "a") + parse("SELECT 2", "a") + SYNC, "1", "E 42P05", "Z I")
        self.expect(close("S", "a") + close("S", "a") + parse("SELECT 2", "a") + SYNC,
                    "3", "3", "1", "Z I")
        self.expect(query("DEALLOCATE a"), "C DEALLOCATE", "Z I")
        self.expect(query("DEALLOCATE a"), "E 26000", "Z I")

    def test_a_prepared_statement_never_changes_its_columns(self):
        self.client.ask(parse("SELECT * FROM digits", "all"), SYNC)
        self.client.ask(query("ALTER TABLE digits ADD COLUMN name text"))
        self.expect(bind(statement="all", results=[0]) + execute() + SYNC, "2", "E 0A000", "Z I")

    def test_a_bad_message_fails_alone(self):
        self.client.ask(parse("SELECT $1::int, 2", "s"), SYNC)
        for bad, code in [(bind(statement="s"), "08P01"), (bind(b"x", statement="s"), "22P02"),
                          (bind(b"1", statement="s", formats=[1]), "22P03"),
                          (bind(b"1", statement="s", formats=[0, 0]), "08P01"),
                          (bind(b"1", statement="s", results=[0, 0, 0]), "08P01"),
                          (bind(b"1", statement="s", results=[2]), "22023"),
                          (parse("SELECT $1", oids=[3802]), "0A000"),
                          (parse("SELECT 1; SELECT 2"), "42601"),
                          (message("P", b"\0SELECT '\xff'\0\0\0"), "22021"),
                          (message("P", b"no end"), "08P01"), (describe("X"), "08P01"),
                          (message("P", bytes((16 << 20) + 1)), "54000")]:
            self.expect(bad + SYNC, f"E {code}", "Z I")
        self.expect(message("F", bytes(10)), "E 0A000", "Z I")

    def test_lost_framing_ends_the_connection(self):
        for bad in message("?"), b"Q\0\0\0\3", b"Q\xff\xff\xff\xff":
            self.assertEqual(session(self).ask(bad), ["E 08P01", "closed"])

    def test_portals_are_limited(self):
        binds = b"".join(bind(portal=str(n)) for n in range(1001))
        self.expect(parse("SELECT 1") + binds + SYNC, "1", *["2"] * 1000, "E 54000", "Z I")

    def test_what_statements_and_portals_hold_is_limited(self):
        huge = [b"1e131071"] * 800  # 100 MiB
        binds = b"".join(bind(*huge, portal=str(n)) for n in range(3))
        self.expect(parse("", oids=[1700] * 800) + binds + SYNC, "1", "2", "2", "E 53200", "Z I")
        self.expect(parse("", oids=[1700] * 2400) + bind(*huge * 3) + SYNC, "1", "E 53200", "Z I")
        text = "SELECT 1 IN (" + "1," * 1000 + "1)"  # its tree and plan take over 200 KiB
        answers = self.client.ask(*(parse(text, str(n)) for n in range(1400)), SYNC)
        self.assertEqual(answers[-3:], ["1", "E 53200", "Z I"])

    def test_whatever_takes_long_lets_others_run_and_can_be_cancelled(self):
        for work in ("SELECT repeat('a', 9000000) LIKE '%' || repeat('a_', 9000) || 'b%'",
                     "SELECT FROM digits WHERE n < 0;" * 20_000 + ENDLESS):
            with self.subTest(work[:30]):
                # Its first rows show that it has begun.
                self.client.ask(query(f"SELECT repeat('x', 99999); {work}"), until="D")
                self.assertEqual(session(self).ask(query("SELECT 1"))[1], "D 1")
                self.cancel(self.client.bodies["K"])
                self.assertEqual(self.client.ask()[-2:], ["E 57014", "Z I"])

    def test_messages_with_random_damage_get_an_error_or_an_answer(self):
        good = [parse("SELECT n FROM digits WHERE n = $1", oids=[23]), bind(b"3", results=[1]),
                describe("P"), execute(rows=1), close("S")]
        for seed in range(500):
            chance = random.Random(seed)
            messages = list(map(bytearray, good))
            victim = chance.choice(messages)
            victim[chance.randrange(5, len(victim))] = chance.choice([0, 1, 127, 128, 255])
            answers = self.client.ask(*messages, SYNC)
            self.assertEqual(answers[-1], "Z I", seed)
            self.assertRegex(answers[-2], "^(3|E [0-5])", seed)

    def test_a_slow_reader_holds_up_nobody_and_loses_nothing(self):
        self.client.send(query(f"SELECT '{'x' * 20_000}' FROM digits a, digits b, digits c"))
        self.assertEqual(self.client.receive(), "T")
        self.assertEqual(session(self).ask(query("SELECT 1"))[1], "D 1")
        self.expect(b"", *["D " + "x" * 20_000] * 1000, "C SELECT 1000", "Z I")

    def test_a_statement_is_cancelled_with_its_own_key_only(self):
        key = self.client.bodies["K"]
        self.client.send(query(ENDLESS))
        other = session(self)  # which a long statement does not keep waiting
        self.cancel(key[:4] + bytes(byte ^ 1 for byte in key[4:]))
        self.cancel(other.bodies["K"])
        self.assertEqual(other.ask(query("SELECT 1"))[1], "D 1")
        self.assertEqual(select.select([self.client.socket], [], [], 0)[0], [])
        self.cancel(key)
        self.assertEqual(self.client.ask()[-2:], ["E 57014", "Z I"])
        self.expect(query("SELECT 1"), "T", "D 1", "C SELECT 1", "Z I")

    def test_a_client_that_goes_away_takes_its_statement_and_transaction_with_it(self):
        leaver = session(self)
        leaver.ask(query("BEGIN; INSERT INTO digits VALUES (10)"))
        leaver.send(query(ENDLESS))
        leaver.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([a for a in leaver.ask(until="closed") if a[0] in "CDEZ"], [])
        self.expect(query("INSERT INTO digits VALUES (10)"), "C INSERT 0 1", "Z I")
