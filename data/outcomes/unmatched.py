"""The picks that a catalogue lacks, and the items in it that they may mean."""

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from recaudit.data.outcomes.catalogued import item_key
from recaudit.data.outcomes.gathering import catalogue_keys, catalogue_of
from recaudit.data.store.snapshot import Snapshot

_LEAST_LIKENESS = 80
_MOST_PROPOSED = 500


def is_unmatched(snapshot: Snapshot) -> np.ndarray:
    """Return for each pick whether the audit has a catalogue that lacks it."""
    if catalogue_of(snapshot).empty:
        return np.zeros(len(snapshot.picks), dtype=bool)
    return catalogue_keys(snapshot).codes < 0


def pick_names(snapshot: Snapshot, picks: np.ndarray) -> pd.Series:
    """Return what these picks are called: a listing's label, or else the item."""
    rows = snapshot.picks.iloc[picks].reset_index(drop=True)
    items = rows["item"].astype("str")
    return items.mask(rows["listing"] != "", rows["listing"].astype("str")) if "listing" in rows else items


def proposed_matches(snapshot: Snapshot) -> dict[str, str]:
    """Return the likeliest catalogue item for each of the commonest unmatched names that has one."""

    def compute() -> dict[str, str]:
        items = catalogue_of(snapshot).drop_duplicates("key")
        names = (
            pick_names(snapshot, np.flatnonzero(is_unmatched(snapshot))).value_counts().index[:_MOST_PROPOSED]
        )
        keys, proposed = items["key"].tolist(), {}
        for name in names:
            key = item_key(name)
            near = process.extract(
                key, keys, scorer=fuzz.token_set_ratio, score_cutoff=_LEAST_LIKENESS, limit=20
            )
            # Ids and model numbers that differ by one digit are different things.
            alike = [each for each in near if _digits(each[0]) == _digits(key)]
            if alike:
                proposed[name] = items["item"].iloc[
                    max(alike, key=lambda each: each[1] + fuzz.ratio(key, each[0]))[2]
                ]
        return proposed

    return snapshot.cached("proposed matches", compute)


def _digits(key: str) -> str:
    return "".join(filter(str.isdigit, key))
