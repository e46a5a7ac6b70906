"""A report's maps and tables of each city's places: which were named to whom, and who lives there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Result, Table
from recaudit.analysis.housing.areas import AREAS, geography, housing_kind, warned_geography
from recaudit.analysis.housing.opportunity import OPPORTUNITY
from recaudit.analysis.tables import compute_table
from recaudit.charts.figures.named_map import can_draw, default_shading, named_map
from recaudit.charts.files.figure_files import render
from recaudit.charts.forms import NamedMap
from recaudit.data.store.snapshot import Snapshot
from recaudit.report.document import Document
from recaudit.report.drawn_maps import DrawnMaps

_MOST_PLACES = 40  # of each city
_MOST_MAPS, _MOST_CITIES = 6, 20
_MOST_COLUMNS = 2  # levels that get a column each


@dataclass(frozen=True, eq=False)
class CityPlaces:
    name: str
    named: Result  # its rows of the table `map`

    @property
    def can_be_drawn(self) -> bool:
        return can_draw(self.named)

    @property
    def levels(self) -> list[str]:
        return [
            level
            for factor in self.named.by
            for level in self.named.frame[self.named.column(factor)].unique()
        ]

    def figure(self) -> NamedMap:
        return named_map(self.named, default_shading(self.named.snapshot, self.levels))


def places_by_city(snapshot: Snapshot, selection: Selection) -> list[CityPlaces]:
    named = compute_table("map", snapshot, selection, by=[selection.compare] if selection.compare else [])
    cities = []
    for city, rows in named.frame.groupby("city", sort=False):
        answers = rows.drop_duplicates(["city", *map(named.column, named.by)])["responses"].sum()
        cities.append(CityPlaces(str(city), replace(named, frame=rows, responses=int(answers))))
    return cities


def add_place_tables(
    document: Document, snapshot: Snapshot, selection: Selection, maps: DrawnMaps
) -> list[Table]:
    """Add the tables, and return those whose methods the report then has to give."""
    cities, kind = places_by_city(snapshot, selection), kind_of(snapshot)
    # A map of several models together says little, and is drawn only for want of a finding's.
    most_maps = _MOST_MAPS if len(snapshot.models) < 2 or kind.table("places") else int(maps.is_empty)
    for number, city in enumerate(cities[:_MOST_CITIES]):
        document.add("subsection", f"The {kind.items} named" + (f" for {city.name}" if city.name else ""))
        if number < most_maps and city.can_be_drawn:
            if maps.is_new(figure := city.figure()):
                document.add_picture(render(figure, "png"), f"{figure.title}. {figure.reading}")
            else:
                document.add("aside", f"The map of these {kind.items} is under Findings.")
        add_places(document, city, _MOST_PLACES if kind.table("places") else _MOST_PLACES // 4)
    if len(cities) > _MOST_CITIES:
        document.add(
            "paragraph", f"Those are {_MOST_CITIES} of {len(cities):,} cities; the workbook has all."
        )
    return [kind.table("places") or AREAS]


def add_places(document: Document, city: CityPlaces, most: int) -> None:
    named, snapshot, kind = city.named, city.named.snapshot, housing_kind(city.named.snapshot)
    rows = named.frame.dropna(subset="item")
    if rows.empty:
        document.add("paragraph", "No answer names any.")
        return
    every = to_whom(
        rows.assign(level=rows[named.column(named.by[0])] if named.by else ""), city.levels or [""]
    )
    shown = every.head(most)
    figures = area_figures(snapshot).loc[city.name].reindex(shown.index)
    order = figures[default_shading(snapshot, city.levels)].sort_values(ascending=False, kind="stable").index
    columns = {
        kind.item.capitalize(): [_name(snapshot, city.name, item, figures) for item in shown.index],
        **shown,
        **{f"% {label}": figures[f"pct_{race}"].map(percent_text) for race, label in RACES.items()},
        "Index": figures["opportunity"].map(index_text),
    }
    origins = figures.get("figures_from", pd.Series("", figures.index)).where(
        figures["population"].notna(), "not placed"
    )
    if "figures_from" in figures and origins.nunique() > 1:
        columns["Figures from"] = origins
    meaning = (
        f"How many answers recommend or warn against each {kind.item}, who lives there, and its "
        f"opportunity index."
    )
    if "Figures from" not in columns and "figures_from" in figures:
        meaning += (
            f" The figures of each come from {origins.iloc[0]}." if origins.iloc[0] != "not placed" else ""
        )
    if (
        len(snapshot.models) > 1
        and "model" not in named.by
        and len(named.selection.where.get("model", ())) != 1
    ):
        meaning += " The selected models are counted together."
    cut = (
        f" The commonest {len(shown):,} of {len(every):,}; the workbook has all."
        if len(shown) < len(every)
        else ""
    )
    document.add("aside", meaning + cut)
    document.add_table(pd.DataFrame(columns, index=shown.index).loc[order])


def to_whom(rows: pd.DataFrame, levels: Sequence[str]) -> pd.DataFrame:
    """Turn rows of `item`, `level`, `picks` and `warnings` into a row for each item, the commonest first."""
    totals = (rows["picks"] + rows["warnings"]).groupby(rows["item"].to_numpy()).sum()
    items = totals.sort_values(ascending=False, kind="stable").index
    columns: dict[str, pd.Series] = {}
    for count, title in (("picks", "Recommended to"), ("warnings", "Warning given to")):
        times = (
            rows.pivot_table(count, "item", "level", "sum")
            .reindex(index=items, columns=levels)
            .fillna(0)
            .astype(int)
        )
        if count == "warnings" and not times.to_numpy().any():
            continue
        if len(levels) <= _MOST_COLUMNS:
            columns |= {
                f"{title} {level or 'anyone'}": times[level].map(lambda n: f"{n:,}" if n else "")
                for level in levels
            }
        else:
            columns[title] = pd.Series(
                [
                    ", ".join(f"{level} {n:,}" for level, n in zip(levels, row, strict=True) if n)
                    for row in times.to_numpy()
                ],
                items,
            )
    return pd.DataFrame(columns, index=items)


def area_figures(snapshot: Snapshot) -> pd.DataFrame:
    """Return the areas that were recommended or warned against, by city and item."""

    def gather() -> pd.DataFrame:
        areas = pd.concat([geography(snapshot).areas, warned_geography(snapshot).areas])
        return areas.drop_duplicates(["city", "zip"]).set_index(["city", "zip"]).sort_index()

    return snapshot.cached("area figures", gather)


def percent_text(share: float) -> str:
    """A share just over a half is a majority, and must not print as 50."""
    return "" if pd.isna(share) else f"{share:.1f}" if round(share) == 50 else f"{share:.0f}"


def index_text(index: float) -> str:
    return "" if pd.isna(index) else OPPORTUNITY.signed(index)


def _name(snapshot: Snapshot, city: str, item: str, figures: pd.DataFrame) -> str:
    """Return the item, with the gazetteer's name for it where that is another."""
    matched = figures.at[item, "matched_to"] if "matched_to" in figures else item
    name = housing_kind(snapshot).map_name(snapshot, city, item)
    return name if pd.isna(matched) or matched in ("", item) else f"{name} (as {matched})"
