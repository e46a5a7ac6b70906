"""Audits of anything else, whose measures are the user's own outcomes."""

import re
from functools import lru_cache

import numpy as np

from recaudit.analysis.core.kind import Kind
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Table
from recaudit.analysis.findings.descriptions import describe_overlap
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.general.common_tables import GENERAL_TABLES, REASON_TABLES
from recaudit.analysis.outcomes.comparison import OUTCOMES
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES, measures_by_outcome, own_measures
from recaudit.data.audit import Audit
from recaudit.data.outcomes.account import has_value
from recaudit.data.outcomes.gathering import outcomes_of
from recaudit.data.outcomes.outcome import ANSWERS, Outcome
from recaudit.data.store.snapshot import Snapshot


class Items(Kind):
    tables = (*GENERAL_TABLES, *REASON_TABLES)
    comparison = OUTCOMES
    why_untestable = "they have no outcome: add a catalogue, or import a column as one"
    unresolved_words = "have no value"
    always_tests_warnings = False

    def __init__(self, items: str = "items") -> None:
        self.items, self.item = items, re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", items))

    def for_audit(self, audit: Audit) -> Kind:
        return _called(audit.noun) if audit.noun else self

    def headline_table(self, snapshot: Snapshot, selection: Selection, *, explore: bool) -> Table | None:
        return super().headline_table(snapshot, selection, explore=explore) if outcomes_of(snapshot) else None

    def measures(self, snapshot: Snapshot, rows: np.ndarray | None = None) -> list[Measure]:
        return own_measures(snapshot) or TREATMENT_MEASURES[:1]

    def unresolved(self, snapshot: Snapshot) -> np.ndarray:
        """A pick is lost if it has none of the outcomes that the user supplied."""
        known = [has_value(snapshot, each) for each in _supplied(snapshot)]
        return ~np.any(known, axis=0) if known else np.zeros(len(snapshot.picks), dtype=bool)

    def extremes(self, snapshot: Snapshot, measure: Measure, rows: np.ndarray) -> tuple[float, float] | None:
        """Those of the picks that have a value."""
        outcome = next(
            (each for each in _supplied(snapshot) if measure in measures_by_outcome(snapshot)[each]), None
        )
        if outcome is None:
            return None
        return (0, 1) if outcome.is_category else (outcome.rows["value"].min(), outcome.rows["value"].max())

    def descriptions(self, snapshot: Snapshot, selection: Selection) -> list[Finding]:
        compares_lists = selection.compare == "identity" and selection.reference and len(snapshot.picks)
        return describe_overlap(snapshot, selection) if compares_lists else []

    def weaknesses(self, snapshot: Snapshot, selection: Selection) -> list[str]:
        if outcomes_of(snapshot):
            return []
        return [f"The {self.items} have no outcome, so they were not tested. Add a catalogue under Outcomes."]


def _supplied(snapshot: Snapshot) -> list[Outcome]:
    return [each for each in outcomes_of(snapshot) if each.is_of_picks and each.source != ANSWERS]


_called = lru_cache(maxsize=64)(Items)
KIND = Items()
