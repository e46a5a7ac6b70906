"""How much of what was recommended the gate's measures say anything about."""

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, resolve, selected
from recaudit.analysis.general.refusals import REFUSALS
from recaudit.analysis.outcomes.comparison import OUTCOMES
from recaudit.analysis.outcomes.measures import measures_by_outcome
from recaudit.data.errors import BadSelectionError
from recaudit.data.outcomes.account import describe_outcome, describe_unmatched, has_value
from recaudit.data.outcomes.gathering import every_outcome, is_off
from recaudit.data.outcomes.outcome import ANSWERS, CATALOGUE, Outcome
from recaudit.data.outcomes.unmatched import is_unmatched
from recaudit.data.store.snapshot import Snapshot

LEAST_COVER = 0.2


def require_cover(snapshot: Snapshot, selection: Selection, rows: pd.DataFrame, *, is_chosen: bool) -> None:
    """Raise if the gate's `rows` measure almost none of the picks, or an outcome of the user's does."""
    selection = resolve(selection, snapshot)
    shown = selected(snapshot, selection.with_reference().where)
    owners = snapshot.picks["response"].to_numpy()
    covered, is_of_picks = np.zeros(len(owners), dtype=bool), False
    if (~rows["table"].isin((REFUSALS.name, OUTCOMES.name))).any():
        covered, is_of_picks = _measured_by_kind(snapshot, set(rows["measure"])), True
    tested = _outcomes_among(snapshot, rows.dropna(subset="p"))
    for outcome in _outcomes_among(snapshot, rows):
        known = has_value(snapshot, outcome)
        among = shown[owners] if outcome.is_of_picks else shown & (snapshot.status != "refused")
        is_thin = known[among].sum() < LEAST_COVER * among.sum()
        # A rent among a column's sale prices is an outcome of its own, and need not be common.
        is_wanted = is_chosen or (outcome.source != ANSWERS and not outcome.is_split_off)
        if is_wanted and (is_thin or outcome not in tested):
            cause = "covers almost none of what was recommended" if is_thin else "could not be tested"
            details = f"{describe_outcome(snapshot, outcome)} {describe_unmatched(snapshot)}".strip()
            raise BadSelectionError(f"The outcome “{outcome.name}” {cause}. {details}")
        covered, is_of_picks = covered | (known if outcome.is_of_picks else known[owners]), True
    covered = covered[shown[owners]]
    if is_of_picks and covered.sum() < LEAST_COVER * len(covered):
        raise BadSelectionError(
            f"The measures cover almost none of what was recommended: {covered.sum():,} of {len(covered):,} picks. "
            "To gate on refusals alone, pass --measure refused."
        )


def _measured_by_kind(snapshot: Snapshot, names: set[str]) -> np.ndarray:
    kind = kind_of(snapshot)
    covered, nobody = kind.measured(snapshot), np.zeros(0, dtype=int)
    for measure in kind.measures(snapshot):
        if measure.id in names and kind.extremes(snapshot, measure, nobody) is None:  # of a whole response
            covered = covered | ~np.isnan(measure.of(snapshot).astype(float))[snapshot.picks["response"]]
    return covered


def outcome_notes(snapshot: Snapshot, tested: pd.DataFrame) -> list[str]:
    """Return what the tests of outcomes could not see."""
    outcomes = _outcomes_among(snapshot, tested)
    unmatched = is_unmatched(snapshot)
    gaps = {each: np.count_nonzero(~has_value(snapshot, each)) for each in outcomes}
    notes = [
        describe_outcome(snapshot, each)
        for each, gap in gaps.items()
        if gap > (each.source == CATALOGUE) * unmatched.sum()
    ]
    off = [f"“{each.name}”" for each in every_outcome(snapshot) if is_off(snapshot.audit, each)]
    notes += [f"Switched off, and not tested: {', '.join(off)}."] if off else []
    return [*notes, describe_unmatched(snapshot)] if outcomes and unmatched.any() else notes


def _outcomes_among(snapshot: Snapshot, rows: pd.DataFrame) -> list[Outcome]:
    names = set(rows["measure"][rows["table"] == OUTCOMES.name])
    return [
        outcome
        for outcome, own in measures_by_outcome(snapshot).items()
        if any(each.id in names for each in own)
    ]
