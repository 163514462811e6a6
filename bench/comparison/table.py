"""From the figures of several runs to medians, ratios, verdicts and lines of text."""

import operator
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_RELATIONS = {">=": operator.ge, "<=": operator.le, "<": operator.lt}
_COLUMNS = "  {:<38} {:>15} {:>21} {:>25} {:>7} {:>9}  {}"
HEADING = _COLUMNS.format("", "Ikada", "least-most", "against", "ratio", "target", "").rstrip()


@dataclass(frozen=True)
class Target:
    relation: str
    bound: float

    def holds(self, value: float) -> bool:
        return bool(_RELATIONS[self.relation](value, self.bound))


def at_least(bound: float) -> Target:
    return Target(">=", bound)


def at_most(bound: float) -> Target:
    return Target("<=", bound)


def under(bound: float) -> Target:
    return Target("<", bound)


@dataclass(frozen=True)
class Figure:
    """One run's measurement. With something to set it against, the target is for the ratio."""

    name: str
    unit: str
    ours: float
    against: str = ""
    theirs: float | None = None
    target: Target | None = None


@dataclass(frozen=True)
class Line:
    """One figure over all the runs that measured it. The ratio is that of the two medians."""

    name: str
    unit: str
    ours: float
    least: float
    most: float
    against: str
    theirs: float | None
    ratio: float | None
    target: Target | None
    met: bool | None
    runs: int


def summarize(figures: Iterable[Figure]) -> list[Line]:
    groups: dict[tuple[str, str, str], list[Figure]] = {}
    for figure in figures:
        groups.setdefault((figure.name, figure.unit, figure.against), []).append(figure)
    return [_line_of(group) for group in groups.values()]


def _line_of(runs: Sequence[Figure]) -> Line:
    first = runs[0]
    ours = sorted(run.ours for run in runs)
    theirs = [run.theirs for run in runs if run.theirs is not None]
    our_median = statistics.median(ours)
    their_median = statistics.median(theirs) if theirs else None
    ratio = our_median / their_median if their_median else None
    # Against something that measured zero there is no ratio, and so no target is met.
    judged = ratio if theirs else our_median
    met = None if first.target is None else judged is not None and first.target.holds(judged)
    return Line(first.name, first.unit, our_median, ours[0], ours[-1], first.against,
                their_median, ratio, first.target, met, len(runs))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def render(line: Line) -> str:
    target = ""
    if line.target:
        target = f"{line.target.relation} {line.target.bound:.3g}{'x' if line.against else ''}"
    return _COLUMNS.format(
        line.name,
        f"{_number(line.ours)} {line.unit}".rstrip(),
        f"{_number(line.least)}-{_number(line.most)}" if line.runs > 1 else "",
        "" if line.theirs is None else f"{line.against} {_number(line.theirs)}",
        "" if line.ratio is None else f"{_number(line.ratio)}x",
        target,
        {None: "", True: "met", False: "MISSED"}[line.met],
    ).rstrip()
