"""Dates and releases as people write them, put in order without guessing."""

import warnings
from collections.abc import Sequence

import pandas as pd

from recaudit.data.store.snapshot import natural_order

_EARLY, _LATE = ("before", "old", "baseline", "previous"), ("after", "new", "current", "latest", "candidate")


def readings_of(texts: pd.Series) -> list[pd.Series]:
    """Return the texts as times, in each way that reads them all: ISO, month first, or day first."""
    ways: list[dict] = [{"format": "ISO8601"}, {"dayfirst": False}, {"dayfirst": True}]
    with warnings.catch_warnings(action="ignore"):
        read = [pd.to_datetime(texts, errors="coerce", utc=True, **way) for way in ways]
    return read[:1] if read[0].notna().all() else [times for times in read if times.notna().all()]


def in_order_of_time(names: Sequence[str]) -> tuple[list[str], str]:
    """Return dates or releases from the earliest, and what the order rests on. `names` are as they were imported."""
    texts = pd.Series(names, dtype="str")
    if not texts.str.fullmatch(r"\d{1,3}(\.\d{1,3})*").all():  # 1.2.10 is a version
        orders = {tuple(texts[times.sort_values(kind="stable").index]) for times in readings_of(texts)}
        if len(orders) == 1:
            return list(orders.pop()), "by date"
        if orders:
            return list(names), "as imported, since their days cannot be told from their months"
    if texts.str.contains(r"\d").all() and texts.str.casefold().str.extract(r"^(\D*)")[0].nunique() == 1:
        return sorted(names, key=natural_order), "by their numbers"
    return sorted(
        names, key=lambda name: (name.casefold() in _LATE) - (name.casefold() in _EARLY)
    ), "as imported"
