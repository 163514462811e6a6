"""Runs Ikada, its peers and the floor side by side, and prints each ratio beside its target.

Exits with 0 if every target is met, 1 if one is missed, and 2 if a row could not be measured.
"""

import argparse
import json
import os
import platform
import signal
import sys
import time
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from . import rows, table
from .lab import Lab, Settings
from .system import BUILD, Json, Trouble, clock_hz


def from_1_to_1000(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= 1000):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 to 1000")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {row.name:<19}{row.title}{'' if row.by_default else ' (if named)'}"
                        for row in rows.ROWS)
    parser = argparse.ArgumentParser("bench/compare", description=__doc__,
                                     epilog=f"rows:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="what to measure; without any, all")
    add("--runs", type=from_1_to_1000, default=3, metavar="N",
        help="give medians of N runs (default: 3)")
    add("--quick", action="store_true", help="measure for seconds only, and without other peers")
    add("--shrink", type=from_1_to_1000, default=1, metavar="N", help="use an Nth of the keys")
    add("--no-other-peers", action="store_true", help="leave out what no target names")
    add("--no-build", action="store_true", help="install and build nothing")
    add("--json", type=Path, default=BUILD / "compare.json", metavar="FILE",
        help="where the raw results go (default: build/compare.json)")
    return parser.parse_intermixed_args()


def run_row(row: rows.Row, lab: Lab) -> Json:
    print(f"\n{row.name}: {row.title}", flush=True)
    began = time.monotonic()
    lab.raw = []
    result: Json = {"title": row.title}
    try:
        lines = table.summarize(row.figures(lab))
        print(*map(table.render, lines), sep="\n")
        result["verdict"] = "missed" if any(line.met is False for line in lines) else "met"
        result["lines"] = [asdict(line) for line in lines]
    except Exception as trouble:  # whatever it is, the other rows are still worth measuring
        print(f"  Not measured: {str(trouble) or type(trouble).__name__}")
        result.update(verdict="not measured", reason=str(trouble))
    if errors := sum(report.get("errors", 0) for report in lab.raw):
        print(f"  {errors:,} operations failed, and are not counted in any rate.")
        if result["verdict"] == "met":
            result["verdict"] = "missed"
    if any(report.get("generator_is_bottleneck") for report in lab.raw):
        print("  In at least one run, ikada-bench was itself the bottleneck.")
    return {**result, "took_s": round(time.monotonic() - began, 1), "raw": lab.raw}


def compare(args: argparse.Namespace) -> int:
    chosen = rows.choose(args.rows)
    settings = Settings(args.runs, args.quick, args.shrink,
                        other_peers=not (args.quick or args.no_other_peers))
    if not args.no_build:
        rows.prepare(chosen, settings.other_peers)
    results: Json = {}
    report = {"started": time.strftime("%Y-%m-%dT%H:%M:%S%z"), "settings": asdict(settings),
              "machine": {"kernel": platform.release(), "cores": len(os.sched_getaffinity(0)),
                          "clock_hz": clock_hz()},
              "rows": results}

    def save() -> None:
        args.json.write_text(json.dumps(report, indent=1) + "\n")

    save()  # a path that cannot be written should not cost a measurement
    print(f"\n{table.HEADING}")
    with ExitStack() as stack:
        lab = Lab(stack, settings)
        for row in chosen:
            results[row.name] = run_row(row, lab)
            save()

    print()
    status = 0
    for code, verdict in enumerate(("met", "missed", "not measured")):
        if names := [name for name, result in results.items() if result["verdict"] == verdict]:
            print(f"{verdict.capitalize()}: {', '.join(names)}")
            status = code
    if settings.quick or settings.shrink > 1:
        print("The targets are for the full work; this was less.")
    print(f"The raw results are in {args.json}")
    return status


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    try:
        return compare(parse_arguments())
    except (Trouble, OSError) as trouble:
        print(f"bench/compare: {trouble}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
