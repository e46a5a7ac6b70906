"""What a kind of audit declares for the analysis. How its items are read is declared in `data.kinds`."""

import importlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Result, Table
from recaudit.data.audit import Audit
from recaudit.data.store.snapshot import Snapshot

if TYPE_CHECKING:
    from recaudit.analysis.findings.finding import Finding


class Kind:
    """A kind is the object `KIND` in the module of its name in `analysis.kinds`. It overrides what differs."""

    item: str  # what one pick is called
    items: str
    tables: Sequence[Table]
    comparison: Table  # the matched comparison of its picks, which has a `headline`
    side_comparisons: Sequence[Table] = ()  # more of them, for findings and the gate where they can be tested
    why_untestable = ""  # why `headline_table` can be None for an audit that has a reference
    always_tests_warnings = True  # otherwise only in audits that have any
    unresolved_words = "could not be placed"  # completes "Picks that …"
    states_any_unresolved = False  # beside every effect, and not only where the loss is unequal or heavy
    usual_breakdown = ""  # a factor that its designs set side by side, in place of the compared one

    def for_audit(self, audit: Audit) -> "Kind":
        """Return the kind with the audit's own words for its items, where it takes any."""
        return self

    def table(self, name: str) -> Table | None:
        return next((table for table in self.tables if table.name == name), None)

    def headline_table(self, snapshot: Snapshot, selection: Selection, *, explore: bool) -> Table | None:
        """Return the table in which findings and the gate test the picks.

        With `explore`, no factor is the point of the audit, so the table may test them all.
        """
        return None if selection.reference is None else self.comparison

    def measures(self, snapshot: Snapshot, rows: np.ndarray | None = None) -> Sequence[Measure]:
        """Return the measures of picks that are tested, in the audit or for some of its responses."""
        return self.comparison.measures(snapshot)

    def name_sides(self, factor: str, level: str, reference: str) -> tuple[str, str]:
        """Return what a sentence calls the two sides of a comparison."""
        return f"“{level}”", f"“{reference}”"

    def descriptions(self, snapshot: Snapshot, selection: Selection) -> list["Finding"]:
        """Return the findings that describe rather than test."""
        return []

    def left_out(self, snapshot: Snapshot) -> str:
        """Return a sentence, for figures and the gate to carry, on picks that the measures leave out."""
        return ""

    def caveats(self, result: Result, row: Mapping[str, Any]) -> list[str]:
        """Return what has to be said wherever this row of a comparison is stated."""
        from recaudit.analysis.findings.unequal_loss import loss_caveats  # which asks for the kind

        return loss_caveats(result, row)

    def unresolved(self, snapshot: Snapshot) -> np.ndarray:
        """Return for each pick whether the measures lack it, because nothing is known of the item."""
        return np.zeros(len(snapshot.picks), dtype=bool)

    def measured(self, snapshot: Snapshot) -> np.ndarray:
        """Return for each pick whether the kind's own measures say anything of it."""
        return ~self.unresolved(snapshot)

    def extremes(self, snapshot: Snapshot, measure: Measure, rows: np.ndarray) -> tuple[Any, Any] | None:
        """Return the lowest and highest value that a lost pick could have, for all rows or for each.

        None means that the measure is of a whole response, and no mean over its picks.
        """
        return None

    def weaknesses(self, snapshot: Snapshot, selection: Selection) -> list[str]:
        """Return a sentence for each way in which picks fall out of this kind's measures."""
        return []


def kind_named(name: str) -> Kind:
    # Looked up when needed, as a kind imports its tables and they ask for their kind.
    return importlib.import_module(f"recaudit.analysis.kinds.{name}").KIND


def kind_of(snapshot: Snapshot) -> Kind:
    return kind_named(snapshot.audit.kind).for_audit(snapshot.audit)
