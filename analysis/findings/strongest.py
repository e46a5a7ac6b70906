"""Where an audit's strongest result lies, for a screen that can show one model or city at a time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recaudit.analysis.core.selection import Selection, selected
from recaudit.analysis.findings.ranking import findings_of
from recaudit.data.store.snapshot import Snapshot


class Strongest(NamedTuple):
    response: int  # the position of one of its responses
    measure: str


def strongest_in(snapshot: Snapshot, selection: Selection) -> Strongest | None:
    """Return the first finding on the compared factor whose model, city and so on are in the selection.

    The findings are those of the whole audit, so that a change of filter tests nothing again.
    """
    in_view = np.flatnonzero(selected(snapshot, selection.where))
    for finding in findings_of(snapshot, replace(selection, where={})).differences:
        local = finding.largest_city or finding
        if local.row.get("factor", selection.compare) != selection.compare:
            continue
        levels = local.result.levels_in(local.row)
        where = {factor: [level] for factor, level in levels.items() if factor != selection.compare}
        if len(rows := in_view[selected(snapshot, where, among=in_view)]):
            return Strongest(int(rows[0]), local.row["measure"])
    return None
