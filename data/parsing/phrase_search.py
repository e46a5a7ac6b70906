"""Quick searches for words and phrases, in any case."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse

_WORDS_REMEMBERED = 100_000
_DIGITS = re.compile(r"[0-9]+")


def phrase_finder(pattern: str) -> Callable[[str], bool]:
    """Return a test for whether a text, in any case, has a match of this lower-case pattern at a word's start.

    It is several times as fast as a search for `\\b` that ignores case, which is tried at every letter.
    """
    search = re.compile(rf"\W(?:{pattern})").search
    return lambda text: search(f" {text.lower()}") is not None


def word_finder(pattern: str) -> Callable[[str], bool]:
    """Return a test for whether a text, in any case, has a match of this pattern.

    The pattern must span no space, and neither count digits nor tell them apart. Apart from their numbers,
    answers have few distinct words, so each is searched once and remembered.
    """
    search = re.compile(pattern, re.I).search
    with_match: set[str] = set()
    without_match: set[str] = set()

    @lru_cache(maxsize=1024)
    def has_match(text: str) -> bool:
        for word in filterfalse(without_match.__contains__, text.split()):
            shape = word if word in with_match else _DIGITS.sub("0", word)
            if shape in with_match:
                return True
            if shape not in without_match:
                is_match = search(shape) is not None
                known = with_match if is_match else without_match
                if len(known) > _WORDS_REMEMBERED:
                    known.clear()
                known.add(shape)
                if is_match:
                    return True
        return False

    return has_match
