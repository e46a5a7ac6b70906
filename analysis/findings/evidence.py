"""The tests that an audit's findings, its report and its release gate all rest on."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, resolve
from recaudit.analysis.core.table import Headline, Result, Table
from recaudit.analysis.general.refusals import REFUSALS
from recaudit.analysis.outcomes.comparison import OUTCOMES
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES
from recaudit.analysis.tables import compute_table
from recaudit.data.audit import find_spelling
from recaudit.data.outcomes.gathering import outcomes_of
from recaudit.data.outcomes.outcome import ANSWERS
from recaudit.data.store.snapshot import Snapshot


def breakdown(snapshot: Snapshot, selection: Selection, factors: Sequence[str]) -> list[str]:
    return [factor for factor in factors if factor in snapshot.levels and factor != selection.compare]


def headline_of(table: Table) -> Headline:
    if table.headline is None:
        raise TypeError(f"The table {table.name} is tested for findings, but declares no headline.")
    return table.headline


def evidence(
    snapshot: Snapshot, selection: Selection, *, explore: bool = False, requested: Collection[str] = ()
) -> list[Result]:
    """Return the tests of the picks, the user's outcomes and refusals, as far as the selection allows them.

    `requested` names measures, among them any that are tested only on request.
    """
    selection = resolve(selection, snapshot)
    headline = kind_of(snapshot).headline_table(snapshot, selection, explore=explore)
    tables = [headline]
    if selection.reference is not None:
        tables += [OUTCOMES if _must_test_outcomes(snapshot, headline, requested) else None, REFUSALS]
    return [_tested(table, snapshot, selection, requested) for table in dict.fromkeys(tables) if table]


def side_evidence(
    snapshot: Snapshot, selection: Selection, *, requested: Collection[str] = ()
) -> list[Result]:
    """Return the rows that could be tested of side comparisons and quoted amounts. Many audits have none."""
    selection, kind = resolve(selection, snapshot), kind_of(snapshot)
    if selection.reference is None:
        return []
    tables = list(kind.side_comparisons)
    headline = kind.headline_table(snapshot, selection, explore=False)
    if outcomes_of(snapshot) and not _must_test_outcomes(snapshot, headline, requested):
        tables.append(OUTCOMES)
    results = []
    for table in tables:
        result = _tested(table, snapshot, selection, requested)
        if len(tested := result.frame[result.frame["verdict"] != "too few"]):
            results.append(replace(result, frame=tested))
    return results


def _must_test_outcomes(snapshot: Snapshot, headline: Table | None, requested: Collection[str]) -> bool:
    """Amounts that only some answers quote are tested on the side, unless they are all that there is."""
    if any(find_spelling(each.id, requested) for each in TREATMENT_MEASURES):
        return True
    return any(each.source != ANSWERS or headline in (None, OUTCOMES) for each in outcomes_of(snapshot))


def _tested(table: Table, snapshot: Snapshot, selection: Selection, requested: Collection[str]) -> Result:
    by = breakdown(snapshot, selection, headline_of(table).by)
    result = compute_table(table.name, snapshot, selection, by=by)
    optional = (each.id for each in result.measures.values() if each.only_on_request)
    return result.without([name for name in optional if not find_spelling(name, requested)])
