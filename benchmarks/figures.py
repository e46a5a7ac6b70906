"""What a benchmark reports."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    ours: str
    baseline: str
    target: str
    met: bool | None  # None where there is no target

    def line(self) -> str:
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return f"| {' | '.join([*self[:4], verdict])} |"


HEADER = "| work | recaudit | baseline | target | |\n|---|---|---|---|---|"


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def times_faster(work: str, ours: float, peer: str, theirs: float, target: int) -> Figure:
    ratio = theirs / ours
    return Figure(
        work, f"{ours:.2f} s, {ratio:.0f}× faster", f"{peer}: {theirs:.1f} s", f"{target}×", ratio >= target
    )
