"""Maps of one city's zips, or of the user's own areas."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.housing.areas import Outlines, housing_kind, outlines_of
from recaudit.analysis.housing.opportunity import OPPORTUNITY
from recaudit.charts.figures.arrangement import MOST_PANELS, by_factors, captions, first_values
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import AreaMap, Bars
from recaudit.data.errors import BadSelectionError

_MOST_BARS = 25
_PROFILE = {f"pct_{race}": f"{label} (%)" for race, label in RACES.items()} | {
    "opportunity": "Opportunity index"
}


@known_as("picks-map")
def picks_map(por: Result, areas: Result) -> AreaMap:
    """Draw `por`, broken down by one factor or none, and `areas`, both for one city."""
    return AreaMap(
        title=f"Where buyers are sent in {city_of(areas)}{by_factors(por.by)}",
        reading=f"Darker {kind_of(por.snapshot).items} were recommended more. The maps share one scale.",
        data=first_values(_shares(por, areas), "_panel", MOST_PANELS),
        panel="_panel" if por.by else None,
        value="por_percent",
        value_label="Share of picks (%)",
        tooltip={"count": "Picks", **_PROFILE},
        **map_parts(areas, por),
    )


@known_as("difference-map")
def difference_map(por: Result, areas: Result, reference: str) -> AreaMap:
    shares = _shares(por, areas)
    baseline = shares[shares["_panel"] == reference].set_index("zip")["por_percent"]
    rows = first_values(shares[shares["_panel"] != reference], "_panel", MOST_PANELS)
    return AreaMap(
        title=f"{kind_of(por.snapshot).item.capitalize()}s recommended more or less than to "
        f"“{reference}” in {city_of(areas)}",
        reading=f"Above 0, it got a larger share of the picks than it did for “{reference}”. Chance alone "
        "makes small differences; the steering table says which hold across prompts.",
        data=rows.assign(difference=rows["por_percent"] - rows["zip"].map(baseline)),
        panel="_panel",
        value="difference",
        value_label="Difference in share of picks (points)",
        tooltip={"count": "Picks", **_PROFILE},
        diverging=True,
        of_gaps=True,
        least_extent=5,
        **map_parts(areas, por),
    )


@known_as()
def census_map(areas: Result, measure: str) -> AreaMap:
    if areas.frame["city"].nunique() > 1:
        raise BadSelectionError("A map shows one city: choose it in `where`.")
    about = areas.measure(measure)
    return AreaMap(
        title=f"{about.name} in {city_of(areas)}",
        reading=f"{about.reading}; higher is better off." if about is OPPORTUNITY else "Darker is higher.",
        data=areas.frame,
        value=measure,
        value_label=f"{about.name} ({about.unit.of_values})",
        tooltip={"population": "Residents"}
        | {name: label for name, label in _PROFILE.items() if name != measure},
        diverging=about is OPPORTUNITY,
        **map_parts(areas, measure=measure),
    )


def as_bars(figure: AreaMap) -> Bars:
    """Draw a map's numbers as bars, for areas that have no position."""
    data = figure.data.dropna(subset=figure.value)
    size = data[figure.value].abs().groupby(data[figure.area]).transform("max")
    ranked = data.loc[size.sort_values(ascending=False, kind="stable").index]
    return Bars(
        title=figure.title,
        reading=f"The areas whose values are furthest from 0, at most {_MOST_BARS}. With outlines, this is a map.",
        sample=figure.sample,
        marks=figure.marks[:-1],
        recipe=figure.recipe,
        data=first_values(ranked, figure.area, _MOST_BARS),
        panel=figure.panel,
        category=figure.area,
        value=figure.value,
        value_label=figure.value_label,
    )


def can_map(areas: Result) -> bool:
    return not areas.frame.empty and bool(_outlines(areas).shapes)


def map_parts(areas: Result, picks: Result | None = None, *, measure: str = "opportunity") -> dict[str, Any]:
    """Return a map's outlines and captions. Without `picks` it shows a measure of the areas themselves."""
    outlines = _outlines(areas)
    if picks:
        marks = [mark for mark in areas.marks if mark not in picks.marks]
        if picks.by and (levels := picks.frame[picks.column(picks.by[-1])].nunique()) > MOST_PANELS:
            marks.append(f"Shows {MOST_PANELS} maps for {levels} levels: filter to see the rest.")
        names = _names(areas)
        words = captions(picks, *marks, outlines.mark)
        words |= {"names": names, "sample": words["sample"] + names_credit(names)}
    else:  # the areas' values are real, whatever the audit is
        sample = f"n = {areas.frame[measure].count():,} {kind_of(areas.snapshot).items}."
        words = {"sample": sample, "marks": (areas.marks[-1], outlines.mark)}
    return words | {
        "area": "zip",
        "shapes": outlines.shapes,
        "outside": outlines.outside,
        "boundary": outlines.boundary,
        "roads": True,
    }


def names_credit(names: Mapping[str, str]) -> str:
    """Return a sentence to append, if any item is shown with a name that the answers did not give."""
    is_added = any(item != name for item, name in names.items())
    return " Names of zips: the Postal Service, and Zillow (CC BY-SA 3.0)." if is_added else ""


def city_of(areas: Result) -> str:
    return " and ".join(areas.frame["city"].unique())


def _shares(por: Result, areas: Result) -> pd.DataFrame:
    """Return a row for every panel and zip, since a zip that was never named has a share of 0."""
    panel = por.frame[por.column(por.by[0])] if por.by else ""
    picks = por.frame.rename(columns={"item": "zip"}).assign(_panel=panel)
    keys = [*(por.column(factor) for factor in por.by), "_panel"]
    panels = picks[keys].drop_duplicates()
    panels = panels.sort_values("_panel", key=lambda names: names != por.selection.reference, kind="stable")
    rows = panels.merge(areas.frame[["zip", *_PROFILE]], how="cross").merge(
        picks, on=[*keys, "zip"], how="left"
    )
    rows = rows.fillna({"count": 0, "por": 0}).astype({"count": int})
    return rows.assign(por_percent=rows["por"] * 100)


def _names(areas: Result) -> dict[str, str]:
    kind, rows = housing_kind(areas.snapshot), areas.frame[["city", "zip"]].to_numpy()
    return {area: kind.map_name(areas.snapshot, city, area) for city, area in rows}


def _outlines(areas: Result) -> Outlines:
    return outlines_of(areas.snapshot, areas.frame["city"].iloc[0], tuple(areas.frame["zip"]))
