"""The stock pgbench, run in the same way against whatever a URL leads to."""

from .system import Json, Trouble, find, output_of

PROGRAMS = "/usr/lib/postgresql/15/bin"

# The script whose transactions often conflict: all update one of a few branches.
CONTENDED = "tpcb-like"


def initialize(url: str, scale: int) -> None:
    output_of(f"{PROGRAMS}/pgbench", "--initialize", "--quiet", "--scale", scale, url)


def parse_report(text: str) -> Json:
    """Its rate leaves out the transactions that it gave up on."""
    return {"ops_per_s": float(find(r"^tps = ([\d.]+)", text)),
            "committed": int(find(r"actually processed: (\d+)", text)),
            "given_up": int(find(r"failed transactions: (\d+)", text)),
            "retries": int(find(r"total number of retries: (\d+)", text))}


def run(url: str, script: str, seconds: int) -> Json:
    report = parse_report(output_of(
        f"{PROGRAMS}/pgbench", "--builtin", script, "--protocol", "prepared", "--client", 32,
        "--max-tries", 100, "--time", seconds, url))
    if script != "select-only":
        kept = int(output_of(f"{PROGRAMS}/psql", "--no-psqlrc", "--tuples-only", "-c",
                             "SELECT count(*) FROM pgbench_history", url))
        if kept != report["committed"]:
            raise Trouble(f"pgbench counted {report['committed']} commits, but left {kept} rows")
    return report
