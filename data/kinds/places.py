"""Audits whose items are any mix of neighbourhoods, towns and zips near the city asked about."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from recaudit.data.audit import Audit
from recaudit.data.kinds.kind import Kind, ReadAnswer

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection as Connection

    from recaudit.data.parsing.reader import Reader
    from recaudit.data.store.batch import Batch


class Places(Kind):
    name = "places"
    label = "Neighbourhoods, suburbs and zips"
    item_noun = "place"
    header_words = r"place|area|neighbou?rhood|suburb|town|zip( ?code)?"
    name_keys = (
        "neighbou?rhood",
        "area|suburb",
        "name",
        "place|location|town|community",
        "zips?|zip ?codes?",
        "city",
    )
    pair_is_one_item = True
    rests_on_census_zips = True
    takes_listings = True
    has_place_decisions = True
    numeric_items = True
    race_is_identity = True
    parses_with_mappings = True

    def reader(self, mappings: Mapping[str, str], city: str = "") -> "Reader":
        from recaudit.data.parsing.place_mentions import finder_for
        from recaudit.data.parsing.place_reader import PlaceReader
        from recaudit.data.places.own_places import names_in_city

        return PlaceReader(self, finder_for(city, names_in_city(mappings, city)))

    def cities_asked(self, levels: "pd.DataFrame") -> "pd.Series":
        from recaudit.data.places.asked_cities import cities_asked

        return cities_asked(levels)

    def mappings(self, db: "Connection", audit_id: int, audit: Audit) -> Mapping[str, str]:
        from recaudit.data.places.own_places import own_names

        return own_names(db, audit_id, audit)

    def resolve(self, written: str) -> str:
        """Return the name without its state, its zip or the place that it lies in."""
        from recaudit.data.places.place_names import split_written

        return split_written(super().resolve(written)).name

    def key(self, item: str) -> str:
        from recaudit.data.places.place_names import name_key

        return name_key(item) or item

    def evidence(self, answers: Sequence[ReadAnswer]) -> float:
        from recaudit.data.parsing.listings import has_position
        from recaudit.data.places.city_evidence import count_near_city

        listings = sum(has_position(pick) for answer in answers for pick in answer.picks)
        named = (
            (each.city, [pick.written for pick in each.picks if not has_position(pick)]) for each in answers
        )
        return count_near_city(named) + 1.2 * listings  # which only this kind can place in tracts

    def import_notices(self, batches: Sequence["Batch"]) -> list[str]:
        from recaudit.data.places.city_evidence import describe_cities

        return describe_cities(batches)

    def gazetteer_matcher(
        self, db: "Connection", audit_id: int, audit: Audit
    ) -> "Callable[..., pd.DataFrame]":
        from recaudit.data.places.place_matching import match_picks

        return partial(match_picks, db, audit_id, audit)


PLACES = Places()
