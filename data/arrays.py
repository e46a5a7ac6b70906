"""Operations on integer codes and tall arrays, where numpy's general ones would sort or stride."""

import numpy as np


def _is_dense(codes: np.ndarray) -> bool:
    return (
        bool(len(codes))
        and codes.dtype.kind == "i"
        and codes.min() >= 0
        and codes.max() <= 4 * len(codes) + 1000
    )


def distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct codes in order, and each entry's place among them."""
    if not _is_dense(codes):
        return np.unique(codes, return_inverse=True)
    used = np.bincount(codes) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[codes]


def renumber(codes: np.ndarray) -> np.ndarray:
    """The codes from 0 without gaps, in the same order."""
    return distinct(codes)[1]


def tally(codes: np.ndarray, counts: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct codes, and how often each occurs. An entry may stand for several, as `counts` says."""
    found, place = distinct(codes)
    totals = np.bincount(place, counts).astype(np.int64)
    return found[totals > 0], totals[totals > 0]


def is_sorted(codes: np.ndarray) -> bool:
    return bool((codes[1:] >= codes[:-1]).all())


def stable_order(codes: np.ndarray) -> np.ndarray:
    """The stable argsort of codes from 0. numpy sorts 16-bit numbers in linear time."""
    return np.argsort(codes.astype(np.uint16) if codes.max(initial=0) < 2**16 else codes, kind="stable")


def take_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, laid out a column at a time."""
    return values.T.take(rows, axis=-1).T if values.flags.f_contiguous else np.asfortranarray(values[rows])


def repeat_rows(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each row as often as `times` says, laid out a column at a time."""
    return np.repeat(values.T, times, axis=-1).T
