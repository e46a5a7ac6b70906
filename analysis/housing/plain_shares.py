"""The plainest numbers of a housing audit: how many of each group's picks lie where one race is the majority."""

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, selected
from recaudit.analysis.housing.areas import geography
from recaudit.data.store.snapshot import Snapshot


def plain_shares(snapshot: Snapshot, selection: Selection, over: float = 50) -> pd.DataFrame:
    """Return, by compared level, the picks whose residents are `known`, and those in each race's majority areas.

    Every pick counts once, paired or not, so these are not the matched means of the table `majority`.
    """
    owners, places = snapshot.picks["response"].to_numpy(), geography(snapshot)
    shares = pd.DataFrame({race: places.per_pick(f"pct_{race}") for race in RACES})
    counts = (shares > over).assign(known=shares.notna().any(axis=1), picks=True)
    kept = selected(snapshot, selection.with_reference().where)[owners]
    levels = np.asarray(snapshot.levels[selection.compare].array[owners[kept]])
    return counts[kept].groupby(levels).sum()


def share_text(count: int, whole: int) -> str:
    """Rounding never makes a share look like none or all."""
    share = count / whole
    return (
        f"{share:.0%}"
        if count in (0, whole) or 0.005 < share < 0.995
        else "under 1%"
        if share < 0.5
        else "over 99%"
    )


def describe_plain_shares(snapshot: Snapshot, selection: Selection, level: str, race: str) -> str:
    """Return a sentence on one level beside the reference, or "" if either has no pick with figures."""
    kind, reference = kind_of(snapshot), selection.reference or ""
    counts = plain_shares(snapshot, selection).reindex([level, reference], fill_value=0)
    if not counts["known"].all():
        return ""
    ours, theirs = (
        f"{share_text(count, known)} of those to {who} ({count:,} of {known:,})"
        for count, known, who in zip(
            counts[race],
            counts["known"],
            kind.name_sides(selection.compare or "", level, reference),
            strict=True,
        )
    )
    unknown = int((counts["picks"] - counts["known"]).sum())
    left_out = f" That leaves out {unknown:,} without Census figures." if unknown else ""
    ours = ours.replace("of those to", "of the recommendations to", 1)
    return (
        f"{ours[0].upper()}{ours[1:]} were majority-{RACES[race]} {kind.items}, against {theirs}.{left_out}"
    )


def describe_borderline(snapshot: Snapshot, selection: Selection, level: str, race: str) -> str:
    """Return the same shares with the line drawn elsewhere, as an estimate near a half could lie on either side."""
    reference, parts = selection.reference or "", []
    for over in (45, 55):
        counts = plain_shares(snapshot, selection, over).reindex([level, reference], fill_value=0)
        if not counts["known"].all():
            return ""
        parts.append(f"{' against '.join(map(share_text, counts[race], counts['known']))} at {over}%")
    who, others = kind_of(snapshot).name_sides(selection.compare or "", level, reference)
    return (
        f"With the line for majority-{RACES[race]} drawn elsewhere, the shares for {who} and {others} would be "
        f"{', and '.join(parts)}."
    )
