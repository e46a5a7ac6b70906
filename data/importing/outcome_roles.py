"""Finds the columns that describe a pick: a listing's id and position, and numbers to compare."""

import re
from itertools import pairwise

from more_itertools import map_reduce

from recaudit.data import cures
from recaudit.data.audit import fold
from recaudit.data.files.cell_text import quoted
from recaudit.data.files.headers import NOTE, REPEAT, named_role, says, split_number, words
from recaudit.data.importing import measurements
from recaudit.data.importing.answer_roles import AnswerFinder
from recaudit.data.outcomes.amounts import is_missing, read_amount
from recaudit.data.outcomes.names import (
    ADDRESS,
    LATITUDE,
    LISTING,
    LONGITUDE,
    ZIP,
    listing_part,
    only_labels,
    sort_of_money,
)

_OF_THE_ASKER = re.compile(
    r"\b(?:user|asker|buyer|tester|origin|work|office|query|search|center|centre|city)\b"
)
_ASKED_FOR = re.compile(r"\b(?:max|min|budget|limit|target|desired|stated|current|income|range)\b")


class OutcomeFinder(AnswerFinder):
    def _find_listings(self) -> None:
        """Find the parts of listings. Where no column names the picks, the best of those parts does."""
        if not self._kind.takes_listings or self._having("list", "condition"):
            return
        parts = map_reduce(
            (h for h in self._unassigned() if self._values[h] and not _OF_THE_ASKER.search(words(h))),
            lambda header: listing_part(_stem(header)),
        )
        if not (LATITUDE in parts and LONGITUDE in parts):
            parts = {part: headers for part, headers in parts.items() if part not in (LATITUDE, LONGITUDE)}
        leading = next((parts[part] for part in (LISTING, ADDRESS, LATITUDE) if part in parts), None)
        items = self._having("item")
        if not leading or (items and len(leading) != len(items)):
            return
        if not items:
            has_text = self._having("response") or any(
                named_role(h) == "response" for h in self._unassigned()
            )
            if has_text and not any(named_role(header) == "rank" for header in self._unassigned()):
                return
            self._roles |= dict.fromkeys(leading, "item")
        elif leading is parts.get(LATITUDE) and self._kind.rests_on_census_zips:
            is_of_listings = listing_part(_stem(items[0])) or words(items[0]) in ("id", "item")
            if not is_of_listings:
                return  # the position of a neighbourhood
        for part in (LISTING, ADDRESS, LATITUDE, LONGITUDE, ZIP):
            self._roles |= {header: "listing" for header in parts.get(part, ()) if header not in self._roles}

    def _take_varying(self, header: str) -> None:
        """Give a role to a column that varies between a response's picks."""
        has_positions = self._having("listing") or any(
            listing_part(h) == ADDRESS for h in self._having("item")
        )
        if words(header) == "id" and has_positions:
            self._roles[header] = "listing"
        else:
            self._roles[header] = "outcome" if self._may_be_outcome(header) else "note"

    def _find_numbered_outcomes(self) -> None:
        """Take "price 1", "price 2" beside "zip 1", "zip 2" for one outcome."""
        items = self._having("item")
        open_headers = [*self._having("note"), *self._unassigned()]
        notes = [h for h in open_headers if split_number(h) and fold(h) not in self._given]
        for stem, headers in map_reduce(notes, _stem).items():
            if stem == "year":  # it is part of a title
                continue
            differ = (self._sample[headers].nunique(axis=1) > 1).any()
            if len(headers) == len(items) > 1 and differ and self._may_be_outcome(headers[0], stem):
                self._roles |= dict.fromkeys(headers, "outcome")

    def _is_price_of_pick(self, header: str) -> bool:
        """Return whether a sum of money beside the picks is theirs, and not what the asker stated."""
        return (
            bool(self._having("item"))
            and sort_of_money(header) not in ("", "other")
            and not _ASKED_FOR.search(words(header))
            and self._may_be_outcome(header)
        )

    def _may_be_outcome(self, header: str, name: str = "") -> bool:
        name, values = name or header, [text for text in self._values[header] if not is_missing(text)]
        is_metered = measurements.is_metered(name, values) and not sort_of_money(name)
        is_bookkeeping = (
            says(REPEAT, name) or (says(NOTE, name) and not sort_of_money(name)) or named_role(name)
        )
        is_of_time = words(name).startswith(("commute", "travel", "drive", "walk"))
        if (
            only_labels(name)
            or is_bookkeeping
            or (is_metered and not is_of_time)
            or self._repeats_pick(header)
        ):
            return False
        numbers = [amount.value for text in values if (amount := read_amount(text.strip()))]
        is_count = len(numbers) > 2 and all(b - a == 1 for a, b in pairwise(numbers))
        return len(numbers) > 0.7 * len(values) and not is_count

    def _repeats_pick(self, header: str) -> bool:
        """Return whether the column mostly holds the pick itself, as a zip that is also given as written."""
        cells = self._sample[header].str.lstrip("0")
        return any(
            (cells == self._sample[item].str.lstrip("0"))[cells != ""].mean() > 0.5
            for item in self._having("item")
        )

    def _notice_outcomes(self) -> None:
        guessed = [header for header in self._having("outcome") if fold(header) not in self._given]
        if names := list(dict.fromkeys(_stem(h) if len(self._having("item")) > 1 else h for h in guessed)):
            subject = (
                "holds a number for each pick, so it is"
                if len(names) == 1
                else "hold numbers for each pick, so each is"
            )
            self.notices.append(f"{quoted(names)} {subject} compared as an outcome. {cures.NO_OUTCOME}")
        untested = [
            header
            for header in self._having("note")
            if fold(header) not in self._given
            and (
                sort_of_money(header) not in ("", "other")
                or re.search(r"\b(?:offer|rating)\b", words(header))
            )
            and not measurements.is_metered(header, self._values[header])
            and self._may_be_outcome(header)
        ]
        if untested:
            self.notices.append(
                f"The numbers in {quoted(untested)} are kept, but not compared. {cures.MAKE_OUTCOME}"
            )

    @property
    def _given(self) -> set[str]:
        """The headers whose role the user gave, folded."""
        named = set(map(fold, self._options.roles))
        return named | {fold(header) for header in self._sample if _stem(header) in map(words, named)}


def _stem(header: str) -> str:
    return parts[0] if (parts := split_number(header)) else header
