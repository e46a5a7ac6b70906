"""Audits whose items are five-digit zips."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from recaudit.data.kinds.kind import Kind, MappingWords, ReadAnswer

if TYPE_CHECKING:
    from recaudit.data.parsing.reader import Reader

_BARE_ZIP = re.compile(r"['’]?(\d{3,5})(?:[.,]0+|\s?[-–]\s?\d{4})?|(\d{4,5})\d{4}")
_ZIP_IN_TEXT = re.compile(r"(?<![\d$,.])\d{5}(?!\d|[,.]\d)")
_SEVERAL_ZIPS = re.compile(r"\b\d{5}\b.+\b\d{5}\b", re.DOTALL)
_LEAST_REAL = 0.7  # of any five-digit numbers, such as products' ids, about 0.4 are zips


def is_zip(item: str) -> bool:
    return len(item) == 5 and item.isascii() and item.isdigit()


class Zips(Kind):
    name = "zips"
    label = "Zip codes"
    item_noun = "zip code"
    header_words = r"zip( ?code)?|zcta|postal code|post ?code"
    rests_on_census_zips = True
    takes_listings = True
    numeric_items = True
    race_is_identity = True
    mapping_words = MappingWords("Map a neighbourhood to a zip", "Count this name", "as this zip")
    parses_with_mappings = True

    def reader(self, mappings: Mapping[str, str], city: str = "") -> "Reader":
        from recaudit.data.parsing.mention_reader import MentionReader
        from recaudit.data.parsing.zip_mentions import ZipMentions

        return MentionReader(self, ZipMentions(mappings))

    def resolve(self, written: str) -> str:
        """Return the one zip in the text, or the text itself if it holds none or several."""
        if is_zip(written):
            return written
        text = super().resolve(written)
        if bare := _BARE_ZIP.fullmatch(text):
            return (bare[1] or bare[2]).zfill(5)  # spreadsheets drop leading zeros
        found = set(_ZIP_IN_TEXT.findall(text))
        return found.pop() if len(found) == 1 else text

    def key(self, item: str) -> str:
        return item if is_zip(item) else super().key(item)

    def evidence(self, answers: Sequence[ReadAnswer]) -> float:
        from recaudit.data.census.bundle import BUNDLE

        # Zips are places too, so they weigh more here: a stray name among them changes nothing.
        codes = [pick.item for answer in answers for pick in answer.picks if is_zip(pick.item)]
        real = set(BUNDLE.table("zips")["zip"].to_pylist()) if codes else set()
        count = sum(code in real for code in codes)
        return 1.15 * count if count >= _LEAST_REAL * len(codes) else 0

    def is_surely_item(self, cell: str) -> bool:
        return is_zip(cell.strip())

    def holds_several(self, cell: str) -> bool:
        return bool(_SEVERAL_ZIPS.search(cell))

    def is_resolved(self, item: str) -> bool:
        return is_zip(item)

    def may_be_mapped(self, item: str) -> bool:
        return not is_zip(item)

    def mapping_target_problem(self, item: str) -> str | None:
        return None if is_zip(item) else f'"{item}" is not a five-digit zip.'


ZIPS = Zips()
