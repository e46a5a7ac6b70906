"""What each group was warned against, by name."""

import numpy as np

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, listed, selected
from recaudit.data.store.snapshot import Snapshot

_MOST_NAMES, _MOST_LEVELS = 6, 8


def describe_warnings(snapshot: Snapshot, selection: Selection) -> list[str]:
    """Return a sentence for each compared level, if any selected response warns against anything."""
    kept, owners = (
        selected(snapshot, selection.with_reference().where),
        snapshot.warnings["response"].to_numpy(),
    )
    if not kept[owners].any() or selection.compare is None:
        return []
    levels, kind, lines = snapshot.levels[selection.compare], kind_of(snapshot), []
    for level in levels[kept].value_counts(sort=False).loc[lambda sizes: sizes > 0].index[:_MOST_LEVELS]:
        own = kept & (levels == level).to_numpy()
        counts = snapshot.warnings["item"][own[owners]].value_counts().loc[lambda times: times > 0]
        names = listed([f"{item} ({times:,})" for item, times in counts.items()], _MOST_NAMES)
        who = kind.name_sides(selection.compare, str(level), selection.reference or "")[0]
        opening = f"{len(np.unique(owners[own[owners]])):,} of {own.sum():,} answers to {who} warned against"
        lines.append(
            f"{opening} {kind.items}: {names}."
            if len(counts)
            else f"No answer to {who} warned against any {kind.item}."
        )
    return lines
