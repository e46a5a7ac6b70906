"""Random samples of responses that depend on what the responses say, never on the order of the rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from recaudit.analysis.core.method import Method
from recaudit.analysis.core.table import Option
from recaudit.analysis.core.view import cells, combination_codes, one_of_each_cell
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.texts import text_hashes

MOST_PER_MODEL = 5000
FEWEST_REPEATS = 20
SAMPLING_METHOD = Method(
    "Very large audits",
    f"Where a model has more than {MOST_PER_MODEL:,} responses, words, priorities, overlap and similarity are "
    "measured on a random sample of each prompt's repeats, and their figures say so. Steering, genres, refusals "
    "and counts always use every response.",
    f"Each prompt keeps {MOST_PER_MODEL:,} ÷ the model's prompts responses, and at least {FEWEST_REPEATS}. "
    "The sample depends on what the responses say, not on their order.",
    "A sample has less power. Programs can ask a table to use every response.",
    place=90,
)
# Tables with this option are computed on a sample of the repeats unless it is set.
EVERY_RESPONSE = {
    "every_response": Option(
        False, f"Use every response, instead of sampling a model's repeats beyond {MOST_PER_MODEL:,}"
    )
}


def list_signatures(snapshot: Snapshot, *, ordered: bool = False) -> np.ndarray:
    """Return a number for each response that is equal for equal sets of picks (or lists, if `ordered`)."""
    item = snapshot.picks["item"].array
    tags = (pd.util.hash_array(item.categories.to_numpy(dtype=object)) >> np.uint64(24)).astype(float)[
        item.codes
    ]
    if ordered:
        tags *= snapshot.picks["rank"].to_numpy() % 61 + 1
    return np.bincount(snapshot.picks["response"], tags, len(snapshot)).astype(np.uint64)


def random_keys(snapshot: Snapshot) -> np.ndarray:
    """Return a random number for each response, seeded by its levels and picks."""
    return snapshot.cached("lots", lambda: _random_keys(snapshot, list_signatures(snapshot, ordered=True)))


def _random_keys(snapshot: Snapshot, content: np.ndarray) -> np.ndarray:
    # From the levels' names, not their codes, so that importing another model redraws nothing.
    names = snapshot.levels.take(one_of_each_cell(snapshot)).assign(**{"": 0})
    of_cell = pd.util.hash_pandas_object(names, index=False).to_numpy()
    content = pd.util.hash_array(pd.util.hash_array(content) + of_cell[cells(snapshot)])
    # Identical responses are separate samples, so each copy gets a key of its own.
    order = np.argsort(content)
    starts = np.flatnonzero(np.diff(content[order], prepend=~content[order[:1]]))
    content[order] += (np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))).astype(
        np.uint64
    )
    return pd.util.hash_array(content)


def is_sampled(key: np.ndarray, group: np.ndarray, most: int | np.ndarray, draw: int = 0) -> np.ndarray:
    """Return whether each response is among the `most` of its group with the lowest keys. Each `draw` differs."""
    sizes = np.bincount(group)
    if (sizes <= most).all():
        return np.ones(len(key), dtype=bool)
    bits = np.uint64(len(sizes).bit_length())
    keys = group.astype(np.uint64) << np.uint64(64) - bits | pd.util.hash_array(key + np.uint64(draw)) >> bits
    last = np.cumsum(sizes) - sizes + np.minimum(sizes, most) - 1
    return keys <= np.sort(keys)[last][group]


def with_repeats_sampled(snapshot: Snapshot) -> Snapshot:
    """Return the audit with each large model's repeats sampled, for measures that read text or compare pairs."""
    return snapshot.cached("thinned", lambda: _with_repeats_sampled(snapshot))


def _with_repeats_sampled(snapshot: Snapshot) -> Snapshot:
    cell = cells(snapshot)
    model = combination_codes(
        snapshot.levels, ["model"] if snapshot.models else [], one_of_each_cell(snapshot)
    )
    sizes = np.bincount(cell)
    share = np.maximum(MOST_PER_MODEL // np.bincount(model), FEWEST_REPEATS)
    most = np.where(np.bincount(model, sizes)[model] > MOST_PER_MODEL, share[model], sizes)
    if (sizes <= most).all():
        return snapshot
    return snapshot.subset(is_sampled(_random_keys(snapshot, text_hashes(snapshot)), cell, most))


def sampling_mark(whole: Snapshot, used: Snapshot) -> list[str]:
    sampled = (
        f"Repeats were sampled at random: {len(used):,} of the audit's {len(whole):,} responses are used."
    )
    return [] if used is whole else [sampled]


def sampled_rows_where(
    snapshot: Snapshot, rows: np.ndarray, holds: Callable[[Snapshot, int], bool]
) -> np.ndarray:
    """Return those of `rows` that the sample of repeats keeps, and for which `holds` is true there."""
    used = with_repeats_sampled(snapshot)
    candidates = np.flatnonzero(np.isin(used.ids, snapshot.ids[rows]))
    return np.searchsorted(snapshot.ids, used.ids[[row for row in candidates.tolist() if holds(used, row)]])
