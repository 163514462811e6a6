"""COPY in and out, in its three formats."""

import csv
import io
import random
import struct

from raw_client import SYNC, bind, execute, message, parse, query, session, sized, texts
from sql_cluster import SharedClusterTest

AWKWARD = ["a", "筏", " ", "\t", "\n", "\r", "\\", "\\.", "\\N", ",", ";", '"', "'", "\ufeff", "\b"]
FORMATS = ["FORMAT text", "FORMAT binary", "FORMAT csv", "FORMAT csv, HEADER",
           "DELIMITER ';', NULL 'nil'", "FORMAT csv, QUOTE '''', ESCAPE '\\', NULL 'a'"]
BINARY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)


def random_rows(chance):
    def cell():
        return "".join(chance.choices(AWKWARD, k=chance.randrange(4)))
    return [(None if chance.random() < 0.2 else cell(), n) for n in range(40)]


class Copy(SharedClusterTest):
    def setUp(self):
        self.db = self.connect()
        self.db.execute("DROP TABLE IF EXISTS t")
        self.db.execute("CREATE TABLE t (s text, n int)")

    def load(self, data, options="FORMAT text", piece_bytes=1 << 20):
        self.db.execute("TRUNCATE t")
        with self.db.cursor().copy(f"COPY t FROM STDIN ({options})") as copy:
            for at in range(0, len(data), piece_bytes):
                copy.write(data[at:at + piece_bytes])
        return self.rows()

    def dump(self, options):
        with self.db.cursor().copy(f"COPY t TO STDOUT ({options})") as copy:
            return b"".join(copy)

    def rows(self):
        return self.db.execute("SELECT * FROM t ORDER BY n").fetchall()

    def test_rows_survive_every_format_however_the_data_is_cut(self):
        for seed in range(5):
            chance = random.Random(seed)
            rows = random_rows(chance)
            self.db.execute("TRUNCATE t")
            self.db.cursor().executemany("INSERT INTO t VALUES (%s, %s)", rows)
            for options in FORMATS:
                self.assertEqual(self.load(self.dump(options), options, chance.randint(1, 9)), rows,
                                 (seed, options))

    def test_psycopg_agrees_on_text_and_binary(self):
        rows = [("first", -1), *random_rows(random.Random(1))]
        for options in "FORMAT text", "FORMAT binary":
            self.db.execute("TRUNCATE t")
            with self.db.cursor().copy(f"COPY t FROM STDIN ({options})") as copy:
                copy.set_types(["text", "int4"])
                for row in rows:
                    copy.write_row(row)
            self.assertEqual(self.rows(), rows)
            with self.db.cursor().copy(f"COPY t TO STDOUT ({options})") as copy:
                copy.set_types(["text", "int4"])
                self.assertCountEqual([row for row in copy.rows() if "\ufeff" not in str(row[0])],
                                      [row for row in rows if "\ufeff" not in str(row[0])])

    def test_python_agrees_on_csv(self):
        rows = [(s, n) for s, n in random_rows(random.Random(2)) if s is not None]
        file = io.StringIO()
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        self.assertEqual(self.load(file.getvalue().encode(), "FORMAT csv"), rows)
        header, *lines = csv.reader(io.StringIO(self.dump("FORMAT csv, HEADER").decode(), ""))
        self.assertEqual(header, ["s", "n"])
        self.assertCountEqual([(s, int(n)) for s, n in lines], rows)

    def test_escapes_and_the_end_marker_are_understood(self):
        self.assertEqual(self.load(b"\\101\\x42\\xz\\q\\\n\\\t\t1\n\\N\t2\n\\.\nignored"),
                         [("ABxzq\n\t", 1), (None, 2)])

    def test_a_file_saved_on_windows_reads_like_any_other(self):
        self.assertEqual(self.load(b'\xef\xbb\xbf"a",1\r\n\r\nb,2\r\n\r\n', "FORMAT csv", 1),
                         [("a", 1), ("b", 2)])
        self.assertEqual(self.load(b"\xef\xbb\xbfa\t1\r\n\nb\t2"), [("a", 1), ("b", 2)])

    def test_lines_may_all_end_in_a_carriage_return(self):
        self.assertEqual(self.load(b"a\t1\rb\t2\r", "ENCODING 'UTF-8'", 1), [("a", 1), ("b", 2)])

    def test_bad_data_names_its_row_and_loads_nothing(self):
        text, as_csv, binary = "FORMAT text", "FORMAT csv", "FORMAT binary"
        row = struct.pack("!h", 2) + sized(b"a") + sized(bytes(4))
        for data, options, code, why in [
                (b"a\t1\nb\n", text, "22P04", '(?s)missing data for column "n".*row 2'),
                (b"a\t1\nb\t2\t3\n", text, "22P04", "extra data"),
                (b"a\t1\nb\tx\n", text, "22P02", "row 2"),
                (b"a\t1\nb\rc\t2\n", text, "22P04", "carriage return"),
                (b"a\t1\rb\t2\n", text, "22P04", "newline"),
                (b"a\\.b\t1\n", text, "22P04", "marker corrupt"),
                (b"\\377\t1\n", text, "22021", ""), (b"\\0\t1\n", text, "22021", ""),
                (b'a,1\n"b,2\n', as_csv, "22P04", "unterminated"),
                (b"a" * ((16 << 20) + 1), text, "54000", "16 MiB"),
                (b"a text file\t1\n" * 2, binary, "22P04", "signature"),
                (BINARY_HEADER + row + row[:-1], binary, "22P04", "unexpected EOF"),
                (BINARY_HEADER + row + b"\0\3", binary, "22P04", "field count"),
                (BINARY_HEADER + row + b"\xff\xff\0", binary, "22P04", "after EOF")]:
            with self.subTest(data[:40]), self.fails_with(code, why):
                self.load(data, options)
            self.assertEqual(self.rows(), [])

    def test_a_client_can_give_up_and_can_use_the_extended_protocol(self):
        client = session(self)
        start = parse("COPY t FROM STDIN") + bind() + execute() + SYNC
        give_up = message("f", texts("no"))
        self.assertEqual(client.ask(start, message("d", b"a\t1\n"), give_up, SYNC),
                         ["1", "2", "G", "E 57014", "Z I"])
        self.assertEqual(client.ask(start, message("d", b"b\t2\n"), message("c"), SYNC),
                         ["1", "2", "G", "C COPY 1", "Z I"])
        self.assertEqual(client.ask(query("COPY t TO STDOUT")), ["H", "d", "c", "C COPY 1", "Z I"])
        self.assertEqual(client.bodies["d"], b"b\t2\n")

    def test_a_query_in_the_middle_of_the_data_ends_the_connection(self):
        self.assertEqual(session(self).ask(query("COPY t FROM STDIN"), query("SELECT 1")),
                         ["G", "E 08P01", "closed"])
