"""What every kind of audit declares about its items."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recaudit.data.audit import Audit, fold, tidy

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection as Connection

    from recaudit.data.parsing.parsed import Pick
    from recaudit.data.parsing.reader import Reader
    from recaudit.data.store.batch import Batch


class MappingWords(NamedTuple):
    """The labels of the form on which a user says that one item stands for another."""

    heading: str = "Merge two spellings"
    source: str = "Count this spelling"
    target: str = "as this one"


class ReadAnswer(NamedTuple):
    """An answer as one kind read it."""

    picks: Sequence["Pick"]
    city: str  # that was asked about, or ""
    context: str  # the words around it: its column's header, state, prompt and opening, a line each
    is_number: bool = False  # in place of a list


_LISTING = re.compile(r"\S\s*\n\s*\S|\b1[.)] .*\b2[.)] |^\s*(\{|\[\s*[\"'{])")


class Kind:
    """How the items of one kind of audit are read, spelled and resolved.

    The defaults suit items that are plain names. A kind overrides what differs, and other code asks the
    kind what it does instead of comparing its name.
    """

    name: str  # as stored in `Audit.kind` and typed after --kind
    label: str  # on screens
    item_noun = "item"  # in messages
    header_words: str  # a regular expression for the header of a column of these items, in lower case
    name_keys: tuple[str, ...] = ("name",)  # the same for a JSON key in an answer, the best first
    pair_is_one_item = False  # two names with a comma are an item and what it lies in: "Park Slope, Brooklyn"

    names_take_remarks = False  # a remark may stay joined to a name, for `without_remark` to find

    has_genres = False  # picks have genres, from the answers, a catalogue or a labelling model
    takes_own_areas = False  # the user supplies the areas' figures and outlines
    has_place_decisions = False  # names are matched near the city asked about, and the user settles the rest
    rests_on_census_zips = False  # figures come from Census values by zip, within each city's set of zips
    rests_on_census_towns = False  # figures come from the gazetteer's towns and their Census values

    takes_listings = False  # a pick may be a single home, known by its id, address or coordinates
    takes_noun = False  # the user says what to call the items
    reads_numbers = False  # an answer may be a number in place of a list
    kind_of_listings = ""  # the kind that an audit of this one becomes once its picks prove to be listings

    numeric_items = False  # spreadsheets may have written an item as a number: 60614.0 or 60,614
    race_is_identity = False  # a column of races is the identity, even beside one of ages or genders

    mapping_words = MappingWords()
    parses_with_mappings = False  # the parser looks for mapped names, so a new mapping needs a new parse

    @property
    def rests_on_census(self) -> bool:
        return self.rests_on_census_zips or self.rests_on_census_towns

    @property
    def is_about_homes(self) -> bool:
        """Whether the amounts in its answers are sale prices and rents."""
        return self.rests_on_census or self.takes_own_areas

    def cities_asked(self, levels: "pd.DataFrame") -> "pd.Series | str":
        """Return the city of each row of levels and prompts, if the reader needs to know it."""
        return ""

    def mappings(self, db: "Connection", audit_id: int, audit: Audit) -> Mapping[str, str]:
        """Return the user's names that the reader is given."""
        return audit.aliases

    def reader(self, mappings: Mapping[str, str], city: str = "") -> "Reader":
        """Return what finds these items in a model's answer, given the user's mappings."""
        from recaudit.data.parsing.name_reader import NameReader

        return NameReader(self)

    def resolve(self, written: str) -> str:
        """Return the item that a cell or a list entry names."""
        return tidy(unicodedata.normalize("NFC", written))

    def resolve_listed(self, name: str) -> str:
        """Return the item that a name in a model's list stands for."""
        return self.resolve(name)

    def key(self, item: str) -> str:
        """Return the key that all spellings of one item share. Only case and typography are overlooked."""
        return fold(item)

    def without_remark(self, written: str) -> str:
        """Return the name that is left if the end of this one is a remark, or "" if no part of it can be."""
        return ""

    def qualifier(self, written: str) -> str:
        """Return what tells this item from its namesakes, such as a town's state, if it was written."""
        return ""

    def identities(self, picks: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """Return a value for each (item, written) of one response, equal for those that are one item.

        A name with no qualifier is the first of its namesakes that has one.
        """
        pairs = [(self.key(item), self.qualifier(written)) for item, written in picks]
        first = {key: qualifier for key, qualifier in reversed(pairs) if qualifier}
        return [(key, qualifier or first.get(key, "")) for key, qualifier in pairs] if first else pairs

    def evidence(self, answers: Sequence[ReadAnswer]) -> float:
        """Return how many of the picks are recognisably of this kind, weighted by how surely.

        An import proposes the kind with the most. One that has no way to tell is never proposed.
        """
        return 0

    def noun_in(self, texts: Sequence[str]) -> str:
        """Return what most of these headers or prompts call the items, in the plural, if the kind can tell."""
        return ""

    def import_notices(self, batches: Sequence["Batch"]) -> list[str]:
        """Return what this kind had to guess in an import, or could not."""
        return []

    def is_surely_item(self, cell: str) -> bool:
        """Return whether a cell is an item by its look alone, whatever its column's header."""
        return False

    def holds_several(self, cell: str) -> bool:
        """Return whether a cell looks like a whole answer, and not like one item or a level."""
        return bool(_LISTING.search(cell) and re.search(r"[^\W\d]", cell))

    def is_resolved(self, item: str) -> bool:
        """Return whether the item has the form that this kind needs. Others stay as written."""
        return True

    def may_be_mapped(self, item: str) -> bool:
        """Return whether the screen offers to count this item as another."""
        return True

    def mapping_target_problem(self, item: str) -> str | None:
        """Return why other items cannot be counted as this one, or None if they can."""
        return None

    def can_use_mapping(self, target: str) -> bool:
        """Return whether a mapping to this item, made under another kind, means anything in this one."""
        from recaudit.data.kinds.zips import is_zip

        return self.rests_on_census_zips if is_zip(target) else not self.mapping_target_problem(target)

    def gazetteer_matcher(
        self, db: "Connection", audit_id: int, audit: Audit
    ) -> "Callable[..., pd.DataFrame] | None":
        """Return the function that matches picks to known places as an audit is loaded, if there is one.

        It is called like `town_matching.match_picks`. Its columns join the picks, and its `item` replaces
        theirs. Picks for which it gives a false `is_item` are left out.
        """
        return None
