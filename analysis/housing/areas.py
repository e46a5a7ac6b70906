"""The zips or own areas of an audit's cities, and those recommended beyond them, with their attributes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from shapely.geometry.base import BaseGeometry

from recaudit.analysis.census_measures import CENSUS_MEASURES, RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import Measure, Unit
from recaudit.analysis.core.table import NOTE, Drawing, Table
from recaudit.analysis.core.view import GROUP, View
from recaudit.analysis.housing.kernel import smoothed_index
from recaudit.analysis.housing.opportunity import (
    INDEX_MEASURES,
    INDEX_METHOD,
    OPPORTUNITY,
    OWN_INDEX,
    opportunity_index,
)
from recaudit.data.arrays import tally
from recaudit.data.audit import Audit
from recaudit.data.errors import BadSelectionError
from recaudit.data.outcomes.account import describe_listings
from recaudit.data.places.cities import City
from recaudit.data.store.snapshot import Snapshot

if TYPE_CHECKING:
    from recaudit.analysis.housing.housing_kind import HousingKind

IN_CITY = "in the city"
UNRESOLVED = "unresolved"  # the standing of a name that could not be placed
NOT_COUNTED = "not a zip"  # the standing of the picks that PoR leaves out
_UNKNOWN_CITY = "The city was not recognised, so the index has no scale."
AREA_KEY = "The zip code, or the name of the place or of your own area"
ATTRIBUTES = [*(f"pct_{race}" for race in RACES), *INDEX_MEASURES]


@dataclass(frozen=True, eq=False)
class Geography:
    cities: dict[str, City | None]  # by the audit's own name for each
    city_of_response: pd.Categorical
    areas: pd.DataFrame  # a row per city and area; `zip` holds an own area's name
    area_of_pick: np.ndarray  # a row of `areas` for each of the snapshot's picks
    source: str  # where the attributes come from, as a sentence
    measures_off: Collection[str] = ()

    def per_pick(self, column: str) -> np.ndarray:
        return self.areas[column].to_numpy(dtype=float)[self.area_of_pick]

    def cities_of(self, rows: np.ndarray) -> list[str]:
        return list(
            self.city_of_response.categories[np.flatnonzero(np.bincount(self.city_of_response.codes[rows]))]
        )

    @property
    def available_measures(self) -> list[str]:
        return [measure for measure in INDEX_MEASURES if self.areas[measure].notna().any()]

    @property
    def index_measures(self) -> list[str]:
        return [measure for measure in self.available_measures if measure not in self.measures_off]

    @property
    def has_own_index(self) -> bool:
        return OWN_INDEX in self.areas and bool(self.areas[OWN_INDEX].notna().any())


@dataclass(frozen=True, eq=False)
class Outlines:
    shapes: dict[str, BaseGeometry]
    outside: frozenset[str]  # the areas beyond the city
    boundary: BaseGeometry | None
    mark: str  # what a reader has to know about the shapes


def housing_kind(snapshot: Snapshot) -> "HousingKind":
    kind = kind_of(snapshot)
    if AREAS not in kind.tables:
        raise BadSelectionError(f"An audit of {kind.items} has no opportunity index.")
    return cast("HousingKind", kind)


def geography(snapshot: Snapshot) -> Geography:
    return snapshot.cached("geography", lambda: _geography(snapshot, snapshot.picks))


def warned_geography(snapshot: Snapshot) -> Geography:
    """Return the same for the areas warned against: its `area_of_pick` follows `snapshot.warnings`."""
    return snapshot.cached("warned geography", lambda: _geography(snapshot, snapshot.warnings))


def census_marks(snapshot: Snapshot) -> list[str]:
    """Return one mark that names all that the figures rest on, besides the responses."""
    places, audit = geography(snapshot), snapshot.audit
    index = f"{len(places.index_measures)} of {len(INDEX_MEASURES)} measures"
    if places.has_own_index:
        index = "your own, in standard deviations"
    elif off := [name for name in places.available_measures if name in audit.measures_off]:
        index += f" (switched off: {', '.join(off)})"
    if audit.smoothing_km:
        index += f", smoothed over {audit.smoothing_km} km"
    chosen = [city for city in places.cities if city in audit.city_zips]
    own_zips = f"Zips chosen for this audit: {'; '.join(chosen)}." if chosen else ""
    sentences = [
        places.source,
        f"Opportunity index: {index}.",
        own_zips,
        describe_listings(snapshot),
        housing_kind(snapshot).left_out(snapshot),
    ]
    return [" ".join(filter(None, sentences))]


def outlines_of(snapshot: Snapshot, city: str, names: tuple[str, ...]) -> Outlines:
    areas = geography(snapshot).areas
    areas = areas[(areas["city"] == city) & areas["zip"].isin(names)].set_index("zip")
    return snapshot.cached(
        ("outlines", city, names), lambda: housing_kind(snapshot).outlines(snapshot, city, areas)
    )


def area_counts(view: View) -> pd.DataFrame:
    """Return GROUP, area (a row of `areas`) and count, for the picks that PoR counts."""
    places = geography(view.snapshot)
    span = max(len(places.areas), 1)
    picks = view.counted_picks
    pairs, counts = tally(
        picks[GROUP].to_numpy() * span + places.area_of_pick[picks.index], picks["count"].to_numpy()
    )
    frame = pd.DataFrame({GROUP: pairs // span, "area": pairs % span, "count": counts})
    return frame[(places.areas["standing"] != NOT_COUNTED).to_numpy()[frame["area"]]]


def city_index(areas: pd.DataFrame, off: Collection[str], smoothing_km: int) -> pd.DataFrame:
    """Return the index of one city's rows of `areas`, and `unsmoothed` beside it."""
    index = opportunity_index(areas, areas[areas["sets_scale"]], off)
    own = index["opportunity"]
    return index.assign(
        unsmoothed=own, opportunity=smoothed_index(areas, own, smoothing_km) if smoothing_km else own
    )


def _geography(snapshot: Snapshot, picks: pd.DataFrame) -> Geography:
    kind = housing_kind(snapshot)
    cities, city_of_response = kind.find_cities(snapshot)
    city_of_pick = city_of_response.codes[picks["response"].to_numpy()]
    item = picks["item"].array
    picked = {
        label: set(item.categories[np.flatnonzero(np.bincount(item.codes[city_of_pick == code]))])
        for code, label in enumerate(city_of_response.categories)
    } or {"": set()}
    parts, source = kind.read_areas(snapshot, cities, picked)
    area_of_pick, offset = np.zeros(len(item), dtype=np.int32), 0
    for code, part in enumerate(parts):
        here = city_of_pick == code
        area_of_pick[here] = offset + part.index.get_indexer(item.categories)[item.codes[here]]
        offset += len(part)
    scored = [
        _scored(part, snapshot.audit).assign(city=label) for part, label in zip(parts, picked, strict=True)
    ]
    areas = pd.concat(scored).reset_index()
    return Geography(cities, city_of_response, areas, area_of_pick, source, snapshot.audit.measures_off)


def _scored(areas: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    scored = areas["counted"]
    blanked = {name: areas[name].where(scored) for name in (*ATTRIBUTES, OWN_INDEX) if name in areas}
    sets_scale = areas.get("sets_scale", areas["standing"] == IN_CITY)
    areas = areas.drop(columns="counted").assign(**blanked, sets_scale=sets_scale)
    index = city_index(areas, audit.measures_off, audit.smoothing_km)
    note = np.select(
        [~scored, areas["standing"] == "city not recognised", index["opportunity"].isna()],
        ["Left out of Census measures.", _UNKNOWN_CITY, "The data give it no index."],
        "",
    )
    return areas.join(index).assign(note=note)


def areas_table(view: View) -> pd.DataFrame:
    places = geography(view.snapshot)
    picks = np.bincount(
        places.area_of_pick[view.counted_picks.index], view.counted_picks["count"], len(places.areas)
    )
    areas = places.areas.assign(picks=picks.astype(np.int64))
    shown = (areas["standing"] == IN_CITY) | (areas["picks"] > 0)
    return areas[shown & areas["city"].isin(places.cities_of(view.cell_members))]


_MEASURES = [OPPORTUNITY, *CENSUS_MEASURES.values(), Measure("picks", "Picks", Unit("picks", decimals=0))]
AREAS = Table(
    "areas",
    "Each city's own places, and any other that was recommended for it.",
    {
        "city": "The city asked about",
        "zip": AREA_KEY,
        "in_city": "Whether it lies in the city",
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
    methods=(INDEX_METHOD,),
    measures=lambda snapshot: _MEASURES,
    drawing=Drawing(
        "zip_maps:census_map", lambda result: [name for name in result.measures if name in result.frame]
    ),
    own_rows=True,
    marks=census_marks,
)
TABLES = [AREAS]
