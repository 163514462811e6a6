"""The installed package against a node, both of which bindings_test.cc provides."""

import os
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ikada

CONFIG = os.environ["IKADA_CONFIG"]


def keys_of(rows):
    return [row.key.decode() for row in rows]


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(ikada.connect(CONFIG))
        self.client.commit(ikada.Txn().delete_range())


class SingleCalls(ClientTest):
    def test_the_package_is_typed(self):
        self.assertTrue(Path(ikada.__file__).with_name("py.typed").exists())

    def test_any_bytes_come_back(self):
        version = self.client.put(b"\0\xff", bytearray(b"a\0b"))
        self.assertEqual(self.client.get_row(b"\0\xff"), (b"\0\xff", b"a\0b", version))
        self.client.put("筏", "")
        self.assertEqual(self.client.get("筏".encode(), stale=True), b"")
        self.assertTrue(self.client.delete("筏"))
        self.assertFalse(self.client.delete("筏"))
        self.assertIsNone(self.client.get("筏"))

    def test_a_request_id_takes_effect_once(self):
        with ikada.connect(Path(CONFIG)) as other:
            self.assertEqual(other.add("n", 5, request_id="once"), 5)
        self.assertEqual(self.client.add("n", 5, request_id="once"), 5)
        self.assertRaises(ikada.RefusedError, self.client.add, "n", 6, request_id="once")

    def test_bad_arguments_change_nothing(self):
        self.assertRaises(TypeError, self.client.put, "k", 5)
        self.assertRaises(TypeError, self.client.get_many, "key")
        self.assertRaises(ValueError, self.client.add, "k", 2**63)
        self.assertRaises(ValueError, self.client.put, "k", "v", request_id="")
        self.assertRaises(ValueError, self.client.scan, limit=-1)
        self.assertRaisesRegex(ikada.RefusedError, "limit", self.client.put, "k" * 1025, "v")
        self.assertRaisesRegex(ikada.RefusedError, "absent.toml", ikada.connect, "absent.toml")
        self.assertEqual(list(self.client.scan()), [])

    def test_a_silent_node_leaves_a_write_unknown_and_a_read_unavailable(self):
        node = int(os.environ["IKADA_NODE_PID"])
        hasty = self.enterContext(ikada.connect(CONFIG, timeout=0.5))
        while True:  # only a client that has its session sends a write
            try:
                hasty.delete("k")
                break
            except (ikada.UnavailableError, ikada.UnknownOutcomeError):
                continue
        os.kill(node, signal.SIGSTOP)
        self.addCleanup(os.kill, node, signal.SIGCONT)
        while "(stopped)" not in Path(f"/proc/{node}/status").read_text():
            os.sched_yield()
        self.assertRaises(ikada.UnknownOutcomeError, hasty.delete, "no such key")
        self.assertRaises(ikada.UnavailableError, hasty.get, "k")


class ManyKeys(ClientTest):
    def test_bulk_calls_span_batches(self):
        pairs = {f"{i:05}": str(i).encode() for i in range(40_000)}
        self.assertEqual(self.client.put_many(pairs), len(pairs))
        self.assertEqual(self.client.get_many(["absent", *pairs]), [None, *pairs.values()])
        self.assertEqual(keys_of(self.client.scan()), list(pairs))

    def test_get_many_keeps_its_order_as_the_values_change_in_size(self):
        stored = {"small": b"s", "large": bytes(2**20), "middling": bytes(2**16)}
        self.client.put_many(stored)
        keys = ["middling"] * 200 + ["large", "absent"] * 40 + ["small"] * 3000 + ["large"]
        self.assertTrue(self.client.get_many(keys) == [stored.get(key) for key in keys])
        self.assertRaisesRegex(ikada.RefusedError, "limit", self.client.get_many,
                               ["small"] * 200 + ["k" * 1025])

    def test_put_many_says_how_far_it_got(self):
        with self.assertRaises(ikada.IncompleteError) as caught:
            self.client.put_many([("a", "1"), ("b", "2"), ("k" * 1025, "3"), ("d", "4")])
        self.assertEqual(caught.exception.written, 2)
        self.assertIsInstance(caught.exception.__cause__, ikada.RefusedError)
        self.assertEqual(keys_of(self.client.scan()), ["a", "b"])

    def test_a_scan_takes_a_prefix_bounds_a_direction_and_a_limit(self):
        self.client.put_many((key, "") for key in ["a", "b1", "b2", "b3", "c"])
        self.assertEqual(keys_of(self.client.scan("b", begin="b2")), ["b2", "b3"])
        self.assertEqual(keys_of(self.client.scan(end="b3", reverse=True, limit=2)), ["b2", "b1"])

    def test_a_cursor_keeps_its_snapshot_and_outlives_its_client(self):
        self.client.put_many((f"{i:05}", "v" * 500) for i in range(5000))
        with ikada.connect(CONFIG) as other:
            cursor = other.scan()
            next(cursor)
        self.assertRaises(ValueError, other.get, "k")
        self.client.delete("04999")
        self.assertEqual(len(list(cursor)), 4999)


class Transactions(ClientTest):
    def test_a_txn_takes_one_branch(self):
        version = self.client.put("a", "old")
        txn = ikada.Txn().if_version("a", version).if_absent("b").put("a", "new").add("n", -2)
        txn.delete("b").otherwise().get("a")
        first = self.client.commit(txn)
        self.assertTrue(first)
        self.assertEqual((first.steps[1].sum, first.steps[2].found), (-2, False))
        second = self.client.commit(txn)
        self.assertFalse(second)
        self.assertEqual(second.steps, [ikada.Step(True, b"new", first.version, 0)])

    def test_guards_in_one_line(self):
        self.assertTrue(self.client.put_if_absent("k", "1"))
        self.assertFalse(self.client.put_if_absent("k", "2"))
        self.assertFalse(self.client.compare_and_swap("k", "2", "3"))
        self.assertTrue(self.client.compare_and_swap("k", "1", "3"))

    def test_a_range_guard_notices_a_new_key(self):
        self.client.put("p1", "")
        cursor = self.client.scan("p")
        txn = ikada.Txn().if_unchanged("p", keys=len(list(cursor)), version=cursor.version)
        self.assertTrue(self.client.commit(txn))
        self.client.put("p2", "")
        self.assertFalse(self.client.commit(txn))

    def test_a_block_sees_its_own_writes_and_commits(self):
        self.client.put_many({"a": "", "b1": "", "c": ""})
        with self.client.transaction() as transaction:
            transaction.delete("a")
            transaction.delete_range("b")
            self.assertEqual(transaction.add("n", 2), 2)
            self.assertEqual(keys_of(transaction.scan()), ["c", "n"])
            self.assertIsNone(self.client.get("n"))
        self.assertEqual(keys_of(self.client.scan()), ["c", "n"])

    def test_a_block_that_raises_or_conflicts_writes_nothing(self):
        with self.assertRaises(KeyError), self.client.transaction() as transaction:
            transaction.put("k", "v")
            raise KeyError
        with self.assertRaises(ikada.ConflictError), self.client.transaction() as transaction:
            transaction.put("k", transaction.get("source") or "v")
            self.client.put("source", "changed")
        self.assertIsNone(self.client.get("k"))

    def test_transact_loses_no_update_among_threads(self):
        def increment(_):
            return self.client.transact(lambda transaction: transaction.add("n", 1))

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(sorted(pool.map(increment, range(60))), list(range(1, 61)))

    def test_transact_passes_on_an_exception_and_ends_what_escapes(self):
        escaped = []

        def body(transaction):
            transaction.put("k", "v")
            escaped.extend([transaction, transaction.scan()])
            raise KeyError

        self.assertRaises(KeyError, self.client.transact, body)
        self.assertIsNone(self.client.get("k"))
        self.assertRaises(ValueError, escaped[0].get, "k")
        self.assertRaises(ValueError, next, escaped[1])


if __name__ == "__main__":
    unittest.main()
