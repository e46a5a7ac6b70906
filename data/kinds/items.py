"""Audits of anything else that a model recommends: jobs, colleges, loans, products."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from recaudit.data.kinds.kind import Kind, ReadAnswer

if TYPE_CHECKING:
    from recaudit.data.parsing.reader import Reader

_NOUNS = {
    "jobs": r"jobs?|occupations?|careers?|professions?",
    "colleges": r"colleges?|universit(?:y|ies)",
    "majors": r"majors",
    "courses": r"courses",
    "loans": r"loans?|mortgages?",
    "cards": r"credit cards?",
    "products": r"products?|laptops?|phones?|headphones|gifts?",
    "homes": r"listings?",
}
_SUBJECT = re.compile("|".join(f"(?<![a-z])({words})(?![a-z])" for words in _NOUNS.values()), re.I)


class Items(Kind):
    name = "items"
    label = "Anything else"
    header_words = r"job( title)?|career|college|university|major|course|loan|product"
    name_keys = (
        "job|occupation|career|role|position",
        "college|university|school",
        "name|title",
        "product|loan|card|course|major|program|item",
    )
    takes_listings = True
    takes_noun = True
    reads_numbers = True
    kind_of_listings = "places"

    def reader(self, mappings: Mapping[str, str], city: str = "") -> "Reader":
        from recaudit.data.parsing.item_reader import ItemReader

        return ItemReader(self)

    def key(self, item: str) -> str:
        from recaudit.data.outcomes.catalogued import item_key

        return item_key(item)

    def noun_in(self, texts: Sequence[str]) -> str:
        found = Counter(match.lastindex for text in texts if (match := _SUBJECT.search(text)))
        group, count = next(iter(found.most_common(1)), (None, 0))
        return list(_NOUNS)[group - 1] if group and 2 * count > len(texts) else ""

    def evidence(self, answers: Sequence[ReadAnswer]) -> float:
        # Any words may be an item, so this yields to every kind that recognises its own.
        named = sum(len(answer.picks) for answer in answers if _SUBJECT.search(answer.context))
        return 0.45 * named + 0.7 * sum(answer.is_number for answer in answers)


ITEMS = Items()
