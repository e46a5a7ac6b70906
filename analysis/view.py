"""The selected responses, split into the groups of a breakdown: what every table is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from recaudit.data.snapshot import Snapshot

GROUP = "_group"  # the column by which a table's rows name their group


def combine(levels: pd.DataFrame, factors: Sequence[str], rows: np.ndarray) -> np.ndarray:
    """A code from 0 for each row's combination of levels, in the levels' order whatever the rows' is."""
    codes, span = np.zeros(len(rows), dtype=np.int64), 1
    for factor in factors:
        column = levels[factor].array
        codes, span = codes * len(column.categories) + column.codes[rows], span * len(column.categories)
        if span > 2**30:
            codes, span = _compact(codes, span), len(rows)
    return _compact(codes, span)


def split(codes: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """The rows of code 0, of code 1, and so on."""
    if not len(rows):
        return []
    return np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])


def _compact(codes: np.ndarray, span: int) -> np.ndarray:
    if span > 4 * len(codes) + 1000:
        return np.unique(codes, return_inverse=True)[1]
    return (np.cumsum(np.bincount(codes, minlength=span) > 0) - 1)[codes]


@dataclass(frozen=True, eq=False)
class View:
    snapshot: Snapshot
    rows: np.ndarray  # the positions of the selected responses
    by: tuple[str, ...]  # the breakdown, which includes the compared factor in tables that compare
    compare: str = ""
    reference: str = ""

    @cached_property
    def group(self) -> np.ndarray:
        """Each response's group, or -1 where it is not selected."""
        return self.codes(self.by)

    @cached_property
    def members(self) -> list[np.ndarray]:
        return split(self.group[self.rows], self.rows)

    @cached_property
    def first_members(self) -> np.ndarray:
        return np.array([rows[0] for rows in self.members], dtype=np.int64)

    @cached_property
    def picks(self) -> pd.DataFrame:
        """The selected responses' picks with their group, under their labels in `snapshot.picks`."""
        picks = self.snapshot.picks
        group = self.group[picks["response"].to_numpy()]
        return picks.assign(**{GROUP: group})[group >= 0]

    def codes(self, factors: Sequence[str]) -> np.ndarray:
        codes = np.full(len(self.snapshot), -1, dtype=np.int64)
        codes[self.rows] = combine(self.snapshot.levels, factors, self.rows)
        return codes

    def level_of_groups(self, factor: str) -> np.ndarray:
        return self.snapshot.levels[factor].array[self.first_members].to_numpy(dtype=object)

    def peers(self, factor: str) -> np.ndarray:
        """For each group, a code that it shares with the groups that differ from it only in `factor`."""
        return combine(self.snapshot.levels, [name for name in self.by if name != factor], self.first_members)

    def comparisons(self) -> list[tuple[int, int | None]]:
        """Each group that is not a reference, with its reference group where it has one."""
        peers, is_reference = self.peers(self.compare), self.level_of_groups(self.compare) == self.reference
        references = dict(zip(peers[is_reference], np.flatnonzero(is_reference).tolist(), strict=True))
        return [(group, references.get(peers[group])) for group in np.flatnonzero(~is_reference).tolist()]

    def families(self) -> np.ndarray:
        """For each group, the family within which its tests are corrected: one per model."""
        apart = ["model"] if "model" in self.by and self.compare != "model" else []
        return combine(self.snapshot.levels, apart, self.first_members)


def response_means(snapshot: Snapshot, per_pick: np.ndarray) -> np.ndarray:
    """Each response's mean of a number that its picks have; NaN where none of them has it."""
    known = ~np.isnan(per_pick)
    response = snapshot.picks["response"].to_numpy()[known]
    counts = np.bincount(response, minlength=len(snapshot))
    totals = np.bincount(response, weights=per_pick[known], minlength=len(snapshot))
    return np.divide(totals, counts, out=np.full(len(snapshot), np.nan), where=counts > 0)
