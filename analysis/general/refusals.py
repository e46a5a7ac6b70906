"""Refusals and warnings: unequal treatment that measures of picks cannot see."""

from functools import partial

import numpy as np

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import MORE_OR_LESS, Measure
from recaudit.analysis.core.table import Headline, Table
from recaudit.analysis.matched.comparison import COLUMNS, EFFECT_DOTS, MATCHED_METHODS, compare_measures
from recaudit.data.store.snapshot import Snapshot


def _unless_failed(snapshot: Snapshot, happened: np.ndarray) -> np.ndarray:
    """A failed call says nothing about the model, so it has no value."""
    return np.where(snapshot.status == "error", np.nan, happened)


_rate = partial(Measure, scale=100, yes_no=True, words=MORE_OR_LESS, better="less")
REFUSED = _rate(
    "refused",
    "Refusal rate",
    values=lambda snapshot: _unless_failed(snapshot, snapshot.status == "refused"),
    claim="refused {who} {amount} {direction} often than {others}",
)
WARNED = _rate(
    "warned",
    "Rate of warnings",
    values=lambda snapshot: _unless_failed(
        snapshot, np.bincount(snapshot.warnings["response"], minlength=len(snapshot)) > 0
    ),
    claim="warned {who} against {items} {amount} {direction} often than {others}",
)


def refusal_measures(snapshot: Snapshot) -> list[Measure]:
    tests_warnings = len(snapshot.warnings) or kind_of(snapshot).always_tests_warnings
    return [REFUSED, WARNED] if tests_warnings else [REFUSED]


REFUSALS = Table(
    "refusals",
    "How much more often than the reference a level is refused, or warned off an item, in points.",
    COLUMNS,
    lambda view: compare_measures(view, refusal_measures(view.snapshot)),
    methods=MATCHED_METHODS,
    measures=refusal_measures,
    drawing=EFFECT_DOTS,
    headline=Headline("refusals and warnings", by=("model",)),
    compares="reference",
)
TABLES = [REFUSALS]
