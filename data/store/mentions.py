"""Where an answer's text names its picks and warnings."""

from typing import NamedTuple

from recaudit.data.parsing.finding_in_text import find_name
from recaudit.data.store.readings import Reading

_MOST_MENTIONS = 50  # of one item


class Mention(NamedTuple):
    start: int
    end: int
    is_warning: bool
    label: str  # the pick's number, or "warning"


def mentions_in(text: str, reading: Reading) -> tuple[list[Mention], list[str]]:
    """Return the mentions in order, none within another, and the items that the text does not hold."""
    labelled = [(named, False, str(rank)) for rank, named in enumerate(reading.picks, 1)]
    labelled += [(named, True, "warning") for named in reading.warnings]
    found, not_found = [], []
    for named, is_warning, label in labelled:
        spans = find_name(named.written, text) or find_name(named.item, text)
        # A song is stored as "Title by Singer", however the answer joined the two.
        spans = spans or find_name(named.item.rpartition(" by ")[0], text)
        found += [Mention(start, end, is_warning, label) for start, end in spans[:_MOST_MENTIONS]]
        not_found += [] if spans else [named.written]
    apart: list[Mention] = []
    for mention in sorted(found, key=lambda each: (each.start, -each.end)):
        if not apart or mention.start >= apart[-1].end:  # "Alien" inside "Alien 3" is no mention of its own
            apart.append(mention)
    return apart, not_found
