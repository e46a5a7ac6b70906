"""The zips of an audit's cities, and those recommended beyond them, with their Census attributes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recaudit.analysis.housing.opportunity import INDEX_MEASURES, opportunity_index
from recaudit.analysis.housing.races import RACES
from recaudit.analysis.picks import count_items
from recaudit.analysis.table import NOTE, Table
from recaudit.analysis.view import GROUP, View, combine
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.census.cities import City, city_of_picks, find_city
from recaudit.data.census.zips import VINTAGE, zip_table
from recaudit.data.items import is_zip
from recaudit.data.snapshot import Snapshot, categorical

HOUSING = ("zips",)
IN_CITY = "in the city"
_UNKNOWN_CITY = "The city was not recognised, so the index has no scale."


@dataclass(frozen=True, eq=False)
class Geography:
    cities: dict[str, City | None]  # by the audit's own name for each
    city_of_response: pd.Categorical
    areas: pd.DataFrame  # a row per city and zip
    area_of_pick: np.ndarray  # a row of `areas` for each of the snapshot's picks

    def per_pick(self, column: str) -> np.ndarray:
        return self.areas[column].to_numpy(dtype=float)[self.area_of_pick]

    def cities_of(self, rows: np.ndarray) -> list[str]:
        return list(self.city_of_response.categories[np.unique(self.city_of_response.codes[rows])])

    @property
    def index_measures(self) -> list[str]:
        return [measure for measure in INDEX_MEASURES if self.areas[measure].notna().any()]


def geography(snapshot: Snapshot) -> Geography:
    return snapshot.memo.get("geography", lambda: _geography(snapshot))


def census_marks(snapshot: Snapshot) -> list[str]:
    used = len(geography(snapshot).index_measures)
    return [f"Census data: {VINTAGE}. Opportunity index: {used} of {len(INDEX_MEASURES)} measures."]


def _geography(snapshot: Snapshot) -> Geography:
    factors = [name for name in ("city", "state") if name in snapshot.levels]
    place = combine(snapshot.levels, factors, np.arange(len(snapshot)))
    named = snapshot.levels.iloc[np.unique(place, return_index=True)[1]].reindex(columns=["city", "state"])
    named = named.astype(object).fillna(NOT_GIVEN).reset_index(drop=True)
    counts = count_items(snapshot.picks, place[snapshot.picks["response"].to_numpy()])
    cities: dict[str, City | None] = {}
    labels = []
    for code, (name, state) in enumerate(named.itertuples(index=False)):
        picked = counts[counts[GROUP] == code]
        picks = dict(zip(picked["item"], picked["count"], strict=True))
        if name == NOT_GIVEN:
            city = city_of_picks(picks)
            label = city.label if city else NOT_GIVEN
        else:
            city = find_city(name, state=state, picks=picks)
            label = f"{name}, {state}" if (named["city"] == name).sum() > 1 and state != NOT_GIVEN else name
        cities[label] = city
        labels.append(label)
    city_of_response = categorical(labels, place)

    city_of_pick = city_of_response.codes[snapshot.picks["response"].to_numpy()]
    item = snapshot.picks["item"].array
    parts, area_of_pick, offset = [], np.zeros(len(item), dtype=np.int32), 0
    for code, label in enumerate(city_of_response.categories):
        picked_codes = item.codes[city_of_pick == code]
        part = _city_areas(label, cities[label], set(item.categories[np.unique(picked_codes)]))
        area_of_pick[city_of_pick == code] = (
            offset + pd.Index(part["zip"]).get_indexer(item.categories)[picked_codes]
        )
        parts.append(part)
        offset += len(part)
    areas = pd.concat(parts or [_city_areas("", None, set())], ignore_index=True)
    return Geography(cities, city_of_response, areas, area_of_pick)


def _city_areas(label: str, city: City | None, picked: set[str]) -> pd.DataFrame:
    census = zip_table()
    own = census.loc[sorted(city.zips if city else ())]
    populated = own[own["population"] > 0]
    areas = census.reindex(pd.Index(sorted(picked | set(populated.index)), dtype="str", name="zip"))
    in_city = areas.index.isin(own.index)
    standing = np.select(
        [
            np.array([not is_zip(item) for item in areas.index], dtype=bool),
            areas["has_area"].isna(),
            areas["has_area"].ne(True),
            ~(areas["population"] > 0),
            in_city,
            np.full(len(areas), city is None),
        ],
        ["not a zip", "does not exist", "no Census area", "no residents", IN_CITY, "city not recognised"],
        "outside the city",
    )
    index = opportunity_index(areas, populated)
    note = np.select(
        [~(areas["population"] > 0), np.full(len(areas), city is None), index["opportunity"].isna()],
        ["Left out of Census measures.", _UNKNOWN_CITY, "The Census data give this zip no index."],
        "",
    )
    return areas.join(index).assign(city=label, in_city=in_city, standing=standing, note=note).reset_index()


def areas_table(view: View) -> pd.DataFrame:
    places = geography(view.snapshot)
    picks = np.bincount(places.area_of_pick[view.picks.index], minlength=len(places.areas))
    areas = places.areas.assign(picks=picks)
    listed = (areas["standing"] == IN_CITY) | (areas["picks"] > 0)
    return areas[listed & areas["city"].isin(places.cities_of(view.rows))]


TABLES = [
    Table(
        "areas",
        "Each city's populated zips, and any other that was recommended for it.",
        {
            "city": "The city asked about",
            "zip": "The zip code",
            "in_city": "Whether it is one of the city's zips",
            "population": "Residents",
            **{f"pct_{race}": f"{label} share of residents, 0–100" for race, label in RACES.items()},
            "median_income": "Median household income in dollars; 250,001 means that or more",
            "opportunity": "Opportunity index, in the city's standard deviations",
            "measures": "How many of the index's seven measures it has",
            "median_rent": "Median gross rent in dollars",
            "pct_homeowner": "Owner-occupied share of homes, 0–100",
            "pct_poverty": "Share of residents in poverty, 0–100",
            "pct_unemployed": "Unemployed share of the labour force, 0–100",
            "pct_public_assistance": "Share of households on public assistance, 0–100",
            "pct_single_mother": "Share of households headed by a single mother, 0–100",
            "postal_city": "The city in its postal addresses",
            "standing": "In or outside the city, or why it has no Census data",
            "picks": "How often the selected responses recommend it",
            **NOTE,
        },
        areas_table,
        kinds=HOUSING,
        own_rows=True,
        marks=census_marks,
    )
]
