"""The selected responses as a tester's pairs: each one beside a response of the reference that matches it."""

from typing import NamedTuple

import numpy as np

from recaudit.analysis.core.view import View, rows_by_code
from recaudit.analysis.matched.comparison import designs


class Pair(NamedTuple):
    ours: int  # positions
    theirs: int
    is_by_order: bool  # several responses match, so the pair is only that of their order in the files


class Pairing(NamedTuple):
    pairs: list[Pair]  # in the order of the files
    alone: list[int]  # the responses that are in no pair


def pairs_in(view: View) -> Pairing:
    pairs = []
    for _, design in designs(view):
        for members in rows_by_code(design.strata, np.arange(len(design.rows))):
            rows, in_group = design.rows[members], design.in_group[members]
            sides = (np.sort(rows[side]).tolist() for side in (in_group, ~in_group))
            pairs += [Pair(ours, theirs, len(rows) > 2) for ours, theirs in zip(*sides, strict=False)]
    paired = [position for pair in pairs for position in pair[:2]]
    pairs.sort(key=lambda pair: (min(pair[:2]), max(pair[:2])))
    return Pairing(pairs, np.setdiff1d(view.rows, paired).tolist())
