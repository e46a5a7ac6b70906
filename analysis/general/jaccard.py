"""Jaccard similarity between responses' sets of picks."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.analysis.core.sampling import is_sampled, random_keys
from recaudit.data.arrays import renumber, stable_order
from recaudit.data.store.snapshot import Snapshot, named_in

MOST_PARTNERS = 200  # beyond this many repeats, a response is compared with a random sample
_ROWS_AT_ONCE = 5000


def pick_matrix(snapshot: Snapshot) -> csr_array:
    """Return responses × items, holding each pick's place in its list, from 1."""

    def build() -> csr_array:
        item = named_in(snapshot.picks)
        starts = np.concatenate([[0], np.cumsum(snapshot.pick_counts)]).astype(np.int32)
        place = np.arange(1, len(item) + 1, dtype=np.int32) - np.repeat(starts[:-1], snapshot.pick_counts)
        return csr_array(
            (place, item.codes.astype(np.int32), starts), shape=(len(snapshot), len(item.categories))
        )

    return snapshot.cached("pick matrix", build)


def jaccard_matrix(first: csr_array, second: csr_array) -> np.ndarray:
    """Return |A∩B| ÷ |A∪B| for every row of `first` with every row of `second`; NaN where both are empty."""
    shared = (first.astype(bool).astype(np.float32) @ second.astype(bool).astype(np.float32).T).toarray()
    shared = shared.astype(float)
    union = np.diff(first.indptr)[:, None] + np.diff(second.indptr) - shared
    return np.divide(shared, union, out=np.full(shared.shape, np.nan), where=union > 0)


def sampled_partners(snapshot: Snapshot, members: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Return up to MOST_PARTNERS of the responses from each group."""
    return members[is_sampled(random_keys(snapshot)[members], group, MOST_PARTNERS)]


def mean_jaccard_within(snapshot: Snapshot, rows: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Return, for each cell, the mean Jaccard between two of its responses; NaN where it has fewer than two."""
    kept = is_sampled(random_keys(snapshot)[rows], cell, MOST_PARTNERS)
    order = stable_order(cell[kept])
    rows, cell = rows[kept][order], cell[kept][order]
    picks, lengths, sizes = pick_matrix(snapshot)[rows], snapshot.pick_counts[rows], np.bincount(cell)
    # With its own columns for each cell, one product compares the responses of every cell among themselves.
    columns = renumber(np.repeat(cell, lengths) * picks.shape[1] + picks.indices)
    shape = len(rows), columns.max(initial=0) + 1
    sets = csr_array((np.ones(len(columns), dtype=np.float32), columns, picks.indptr), shape=shape)
    others, totals = sets.T.tocsr(), np.zeros(len(sizes))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        shared = (sets[start : start + _ROWS_AT_ONCE] @ others).tocoo()
        ours = shared.row + start
        totals += np.bincount(
            cell[ours], shared.data / (lengths[ours] + lengths[shared.col] - shared.data), len(sizes)
        )
    return np.divide(totals - sizes, sizes * (sizes - 1), out=np.full(len(sizes), np.nan), where=sizes > 1)
