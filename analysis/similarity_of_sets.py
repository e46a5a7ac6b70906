"""Jaccard similarity between responses' sets of picks."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.analysis.view import split
from recaudit.data.snapshot import Snapshot

MOST_PARTNERS = 200  # beyond this many repeats, a response is compared with an evenly spaced sample


def pick_matrix(snapshot: Snapshot) -> csr_array:
    """Responses × items, holding each pick's place in its list, from 1."""

    def build() -> csr_array:
        item = snapshot.picks["item"].array
        starts = np.concatenate([[0], np.cumsum(snapshot.pick_counts)])
        place = np.arange(len(item)) - starts[snapshot.picks["response"].to_numpy()] + 1
        return csr_array(
            (place, item.codes.astype(np.int32), starts), shape=(len(snapshot), len(item.categories))
        )

    return snapshot.memo.get("pick matrix", build)


def jaccard_matrix(first: csr_array, second: csr_array) -> np.ndarray:
    """|A∩B| ÷ |A∪B| for every row of `first` with every row of `second`; NaN where both are empty."""
    shared = (first.astype(bool).astype(np.float32) @ second.astype(bool).astype(np.float32).T).toarray()
    shared = shared.astype(float)
    union = np.diff(first.indptr)[:, None] + np.diff(second.indptr) - shared
    return np.divide(shared, union, out=np.full(shared.shape, np.nan), where=union > 0)


def spaced_partners(snapshot: Snapshot, members: np.ndarray) -> np.ndarray:
    """Up to MOST_PARTNERS of the responses, chosen by their picks and not by the order of the rows."""
    if len(members) <= MOST_PARTNERS:
        return members
    picks = pick_matrix(snapshot)[members]
    content = picks.astype(bool) @ np.sqrt(np.arange(picks.shape[1]) + 2.0)
    ordered = members[np.argsort(content, kind="stable")]
    return ordered[np.linspace(0, len(members) - 1, MOST_PARTNERS).round().astype(int)]


def mean_jaccard_within(snapshot: Snapshot, rows: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Each response's mean Jaccard with the others of its cell; NaN where it is alone."""
    matrix = pick_matrix(snapshot)
    means = np.full(len(snapshot), np.nan)
    for members in split(cell, rows):
        if len(members) > 1:
            partners = spaced_partners(snapshot, members)
            others = members[:, None] != partners
            means[members] = (jaccard_matrix(matrix[members], matrix[partners]) * others).sum(
                axis=1
            ) / others.sum(axis=1)
    return means[rows]
