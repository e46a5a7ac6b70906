"""The words and phrases worth testing, chosen without looking at who was asking."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from scipy.sparse import csr_array

from recaudit.analysis.reasons.text import words

FEWEST_RESPONSES = 5
_LONGEST_PHRASE = 3
_CLAUSE_END = re.compile(r"[;,:.!?()\n|•–—]| (?:and|or|but) ", re.IGNORECASE)


@cache
def stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    return ENGLISH_STOP_WORDS


def terms_in(text: str) -> set[str]:
    """Its words and phrases of up to three, within one clause, that neither start nor end on a stop word."""
    return set().union(*map(_clause_terms, _CLAUSE_END.split(text)))


@lru_cache(maxsize=65_536)  # models repeat their clauses
def _clause_terms(clause: str) -> tuple[str, ...]:
    said = words(clause)
    telling = [len(word) > 1 and word not in stop_words() and not word.isdigit() for word in said]
    return tuple(
        " ".join(said[first : last + 1])
        for first in range(len(said))
        for last in range(first, min(first + _LONGEST_PHRASE, len(said)))
        if telling[first] and telling[last]
    )


def commonest(said: Sequence[set[str]], most: int) -> tuple[list[str], csr_array]:
    """The terms that most responses use, and responses × terms.

    A term is left out where a longer phrase that holds it is used by exactly the same responses.
    """
    users = defaultdict(list)
    for row, terms in enumerate(said):
        for term in terms:
            users[term].append(row)
    frequent = {term: rows for term, rows in users.items() if len(rows) >= FEWEST_RESPONSES}
    implied = {
        part
        for phrase, rows in frequent.items()
        for part in _clause_terms(phrase)
        if part != phrase and frequent.get(part) == rows
    }
    chosen = sorted(frequent.keys() - implied, key=lambda term: (-len(frequent[term]), term))[:most]
    responses = np.array([each for term in chosen for each in frequent[term]], dtype=np.int64)
    column = np.repeat(np.arange(len(chosen)), np.array([len(frequent[term]) for term in chosen], dtype=int))
    return chosen, csr_array((np.ones(len(responses)), (responses, column)), shape=(len(said), len(chosen)))
