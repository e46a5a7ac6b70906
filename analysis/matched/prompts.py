"""Which strata ask the same thing: the prompt as a sampling unit."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from recaudit.analysis.core.view import Levels, combination_codes
from recaudit.data.arrays import renumber
from recaudit.data.audit import NOT_GIVEN, PROMPT, UNIT

NEARLY_ALL = 0.8  # a few stray repeats or blanks do not change what kind of design this is
_OCCASION_WORDS = re.compile(
    "run|rerun|repeat|repetition|rep|replicate|replication|iteration|attempt|trial|seed|batch|round|wave"
    "|date|day|week|month|time|timestamp|release|version|build|checkpoint|snapshot|deployment"
    "|model|temperature"
)
_SERIES_WORDS = re.compile("release|version|build|checkpoint|snapshot|deployment|wave|date|day|week|month")
_FILLER_WORDS = re.compile("id|no|nr|num|number|index|name|tag|of|test|tested|audit|app|api|product")
# Where these differ and the text does not, the text is only a part of what the model was told.
_BEYOND_THE_TEXT = ("city", "state", "medium", UNIT)


@lru_cache(maxsize=256)
def is_occasion(factor: str) -> bool:
    """Return whether a factor says when or by what a prompt was answered, such as "run" or "release date"."""
    words = [word for word in re.findall("[a-z]+", factor.casefold()) if not _FILLER_WORDS.fullmatch(word)]
    return bool(words) and all(_OCCASION_WORDS.fullmatch(word) for word in words)


def is_series(factor: str) -> bool:
    """Return whether a factor's levels follow one another in time, as releases and dates do."""
    return is_occasion(factor) and bool(_SERIES_WORDS.search(factor.casefold()))


def prompts_of_strata(
    levels: Levels, matched_on: Sequence[str], rows: np.ndarray, in_group: np.ndarray, strata: np.ndarray
) -> np.ndarray | None:
    """Return a code for each stratum's prompt, or None where every stratum is a pair of its own.

    Strata with the same text on both sides are one prompt. Without a text, and among pairs, strata are
    one prompt where they differ only in an occasion.
    """
    count = int(strata.max(initial=-1)) + 1
    sides = strata * 2 + in_group
    sizes = np.bincount(sides, minlength=2 * count).reshape(count, 2)
    matched = sizes.min(axis=1) > 0
    if not matched.any():
        return np.arange(count)
    paired = 2 * np.count_nonzero((sizes == 1).all(axis=1)) >= NEARLY_ALL * sizes[matched].sum()
    member = np.empty(count, dtype=np.int64)
    member[strata] = rows
    prompts = combination_codes(levels, [name for name in matched_on if not is_occasion(name)], member)
    if PROMPT in levels:
        column = levels[PROMPT].array
        texts = np.zeros(2 * count, dtype=column.codes.dtype)
        np.maximum.at(texts, sides, column.codes[rows])  # "not given" is the lowest code
        ours, theirs = texts[1::2].astype(np.int64), texts[::2]
        if not paired:
            has_text = (ours > 0) | (theirs > 0) | (column.categories[0] != NOT_GIVEN)
            setting = combination_codes(levels, [f for f in matched_on if f in _BEYOND_THE_TEXT], member)
            prompts = np.where(has_text, setting, count + prompts)
        prompts = renumber(renumber(ours * len(column.categories) + theirs) * 2 * count + prompts)
    if paired and np.bincount(prompts[matched]).max() == 1:
        return None
    return prompts
