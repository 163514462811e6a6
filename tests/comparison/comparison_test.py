"""bench/compare's arithmetic and verdicts. Nothing here depends on how fast anything is."""

import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from comparison import pgbench, rows, stress, valkey
from comparison.cluster import Run, Sample
from comparison.system import MIB, ROOT, Trouble
from comparison.table import Figure, at_least, at_most, render, summarize, under


def line_of(pairs, target=None):
    (line,) = summarize(Figure("writes", "/s", ours, "peer", theirs, target)
                        for ours, theirs in pairs)
    return line


class Table(unittest.TestCase):
    def test_the_ratio_is_that_of_the_medians(self):
        line = line_of([(900, 100), (100, 200), (800, 5000)], at_least(4))
        self.assertEqual((line.ours, line.theirs, line.ratio, line.met), (800, 200, 4, True))
        self.assertEqual((line.least, line.most, line.runs), (100, 900, 3))

    def test_each_kind_of_target_is_judged_exactly_at_its_bound(self):
        for target, verdicts in ((at_least(2), [False, True, True]),
                                 (at_most(2), [True, True, False]),
                                 (under(2), [True, False, False])):
            self.assertEqual([line_of([(ours, 1000)], target).met for ours in (1999, 2000, 2001)],
                             verdicts)

    def test_without_a_peer_the_target_is_for_the_figure_itself(self):
        (line,) = summarize(Figure("replay", "s", s, target=at_most(15)) for s in (3, 16, 17))
        self.assertEqual((line.ratio, line.met), (None, False))

    def test_a_peer_that_measured_nothing_meets_no_target(self):
        for target in (at_least(4), at_most(400)):
            self.assertIs(line_of([(100, 0)], target).met, False)

    def test_figures_are_kept_apart_by_peer_and_unit_in_order(self):
        lines = summarize([Figure("a", "/s", 1, "x", 1), Figure("a", "/s", 2, "y", 1),
                           Figure("a", "ns", 7), Figure("a", "/s", 3, "x", 1)])
        self.assertEqual([(line.ours, line.runs, line.met) for line in lines],
                         [(2, 2, None), (2, 1, None), (7, 1, None)])

    def test_the_order_of_runs_and_one_lucky_run_change_no_verdict(self):
        for seed in range(200):
            draw = random.Random(seed)
            runs = [(draw.uniform(1, 399), draw.uniform(100, 200)) for _ in range(4)] + [(1e9, 1)]
            line = line_of(runs, at_least(4))
            draw.shuffle(runs)
            self.assertEqual(line_of(runs, at_least(4)), line, seed)
            self.assertIs(line.met, False, seed)

    def test_a_line_shows_both_sides_the_target_and_the_verdict(self):
        text = render(line_of([(700_000, 200_000), (800_000, 200_000)], at_least(4)))
        self.assertEqual(" ".join(text.split()),
                         "writes 750,000 /s 700,000-800,000 peer 200,000 3.75x >= 4x MISSED")


class Measurements(unittest.TestCase):
    @staticmethod
    def run_with(per_second=(10, 10, 10), last_term=1, late_mib=100):
        def status(term):
            return {node: {"role": "leader" if node == 2 else "follower", "term": term}
                    for node in (1, 2, 3)}

        samples = [Sample(at, 0.1 * at, {1: 0.2 * at, 2: 0.5 * at, 3: 0.4 * at},
                          {1: 900 * MIB, 2: 100 * MIB, 3: (late_mib if at > 11 else 100) * MIB})
                   for at in range(10, 14)]
        return Run({"per_second": per_second}, status(1), status(last_term), samples)

    def test_cpu_time_goes_to_the_right_part(self):
        used = {part: round(cores, 6) for part, cores in self.run_with().cores_used().items()}
        self.assertEqual(used, {"leader": 0.5, "a follower": 0.3, "generator": 0.1})

    def test_an_election_a_stall_and_one_growing_node_each_spoil_a_soak(self):
        def verdicts(**changes):
            return [line.met for line in summarize(stress.steadiness(self.run_with(**changes)))]

        self.assertEqual(verdicts(), [True, True, True])
        self.assertEqual(verdicts(last_term=2), [False, True, True])
        self.assertEqual(verdicts(per_second=(10, 4, 10)), [True, False, True])
        self.assertEqual(verdicts(late_mib=110), [True, True, False])

    def test_saturation_is_the_least_load_near_the_best_rate(self):
        self.assertEqual(stress.saturating({2: 50, 4: 94, 8: 96, 16: 100, 32: 80}), 8)

    def test_valkeys_waits_are_not_counted_as_writes(self):
        text = 'a warning\r\n"test","rps","p99_latency_ms"\r\n"set ; wait","650.0","1.5"\r\n'
        self.assertEqual(valkey.parse_report(text, 64 / 65), {"ops_per_s": 640, "p99_us": 1500})
        self.assertRaises(Trouble, valkey.parse_report, "Could not connect")

    def test_pgbench_counts_committed_transactions_only(self):
        text = ("number of transactions actually processed: 800\n"
                "number of failed transactions: 200 (20.000%)\n"
                "total number of retries: 31\ntps = 100.5 (without initial connection time)\n")
        self.assertEqual(pgbench.parse_report(text),
                         {"ops_per_s": 100.5, "committed": 800, "given_up": 200, "retries": 31})


class Command(unittest.TestCase):
    def test_rows_are_chosen_by_whole_words_and_run_in_their_own_order(self):
        self.assertEqual([row.name for row in rows.choose(["large", "batched", "large-4k"])],
                         ["batched", "large-4k", "large-256k"])
        self.assertRaisesRegex(Trouble, "no row 'lar'; the rows are batched", rows.choose, ["lar"])

    def test_a_row_runs_beside_the_floor_and_its_ratio_follows_from_the_raw_results(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "results.json")
            done = subprocess.run([ROOT / "bench/compare", "large-4k", "--quick", "--runs=1",
                                   "--shrink=1000", "--no-build", "--json", file],
                                  capture_output=True, text=True)
            self.assertIn(done.returncode, (0, 1), done.stdout + done.stderr)
            result = json.loads(file.read_text())["rows"]["large-4k"]
        floor, ikada = result["raw"]
        self.assertAlmostEqual(result["lines"][0]["ratio"],
                               ikada["ops_per_s"] * 4096 / floor["bytes_per_s"])
        self.assertEqual(done.returncode == 0, result["verdict"] == "met")


if __name__ == "__main__":
    unittest.main()
