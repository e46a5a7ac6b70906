"""What an import can tell of the cities that answers are about: from their columns, prompts and picks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recaudit.data.census.bundle import BUNDLE
from recaudit.data.files.cell_text import counted, map_distinct, quoted
from recaudit.data.importing.account import GIVE_CITY
from recaudit.data.parsing.listings import is_of_listing
from recaudit.data.places.asked_cities import cities_asked, city_meant, possible_cities
from recaudit.data.places.metro import metro_of, zip_as_place
from recaudit.data.places.place import NEIGHBOURHOOD, POSTAL_ALIAS
from recaudit.data.places.place_names import Written, split_written
from recaudit.data.store.batch import Batch

_METRO_DEGREES = 0.4
_LEAST_NEIGHBOURHOODS = 0.2  # of the picks; with fewer, they are the towns of one corner of a state


def count_near_city(answers: Iterable[tuple[str, Sequence[str]]]) -> int:
    """Return how many picks lie in or near their answer's city. An answer is the city asked and its picks."""
    count, without_city = 0, []
    for asked, picks in answers:
        names = list(map(split_written, picks))
        if cities := possible_cities(asked):
            metros = list(map(metro_of, cities))
            for name in names:
                code = zip_as_place(name.name, BUNDLE)
                count += any(metro.reaches(code) if code else metro.find(name).place for metro in metros)
        elif names:
            without_city.append(names)
    if not without_city:
        return count
    pooled = list(chain.from_iterable(without_city))
    clustered = _count_clustered(without_city)
    return count + (clustered if 2 * clustered > len(pooled) else max(clustered, _count_in_one_city(pooled)))


def _count_in_one_city(names: list[Written]) -> int:
    """Return how many picks lie near the city that they suggest. This is slower, and knows its nicknames."""
    if (city := city_meant("", names, BUNDLE)) is None:
        return 0
    places = [place for name in names if (place := metro_of(city).find(name).place)]
    neighbourhoods = sum(place.type == NEIGHBOURHOOD for place in places)
    return len(places) if neighbourhoods >= _LEAST_NEIGHBOURHOODS * len(places) else 0


def _count_clustered(answers: list[list[Written]]) -> int:
    """Return how many picks lie close to the rest of their answer, provided that many are parts of a city."""
    points = _points_named({name.name.lower() for names in answers for name in names})
    clustered = neighbourhoods = 0
    for names in answers:
        own = points[points["name"].isin([name.name.lower() for name in names])]
        codes, distinct = pd.factorize(own["name"])
        if len(distinct) < 2:
            continue
        lon, lat = own["lon"].to_numpy(), own["lat"].to_numpy()
        is_near = (abs(lon - lon[:, None]) < _METRO_DEGREES) & (abs(lat - lat[:, None]) < _METRO_DEGREES)
        held = (is_near @ (codes[:, None] == np.arange(len(distinct)))).sum(axis=1)
        if held.max() >= max(2, len(names) / 2):
            cluster = own[is_near[held.argmax()]]
            clustered += held.max()
            neighbourhoods += held.max() - cluster["name"][cluster["is_town"]].nunique()
    return int(clustered) if neighbourhoods >= _LEAST_NEIGHBOURHOODS * clustered else 0


def _points_named(names: set[str]) -> pd.DataFrame:
    """Return every neighbourhood, town and zip in the country that has one of these names, in lower case."""

    def rows(table: str, column: str, *others: str) -> pd.DataFrame:
        whole = BUNDLE.table(table)
        named = whole.select(["lon", "lat", *others]).append_column("name", pc.utf8_lower(whole[column]))
        return named.filter(pc.is_in(named["name"], pa.array(sorted(names)))).to_pandas()

    localities = rows("localities", "name", "type", "source")
    localities = localities[localities["source"] != POSTAL_ALIAS]
    parts = [rows("neighbourhoods", "name"), rows("zips", "zip")]
    return pd.concat(
        [
            localities.assign(is_town=localities["type"] != NEIGHBOURHOOD),
            *(part.assign(is_town=False) for part in parts),
        ],
        ignore_index=True,
    )


def describe_cities(batches: Sequence[Batch]) -> list[str]:
    """Return notices on the cities that are missing or unknown."""
    responses: Counter[str] = Counter()  # by the city asked about
    written: set[str] = set()  # in the responses without a city
    for batch in batches:
        asked = cities_asked(batch.levels)
        is_listing = map_distinct(batch.picks["fields"], is_of_listing, bool)
        if not (len(is_listing) and is_listing.all()):  # these say themselves where they are
            responses.update(asked.value_counts().to_dict())
        written.update(batch.picks["written"][(asked == "").to_numpy()[batch.picks["response"]]].unique())
    notices = []
    if missing := responses.pop("", 0):
        city = city_meant("", map(split_written, sorted(written)), BUNDLE) if written else None
        outcome = (
            f"All are matched near {city.label}, as their picks suggest, and names in running text may be missed."
            if city
            else "Names in them may be missed, and those found get no Census figures."
        )
        notices.append(
            f"No column or prompt names the city of {counted(missing, 'response')}. {outcome} {GIVE_CITY}"
        )
    if unknown := [name for name in responses if not possible_cities(name)]:
        notices.append(
            f"No US city is named {quoted(unknown)}, so the names recommended there get no Census figures. "
            "Write each city in full, as in Portland, ME."
        )
    return notices
