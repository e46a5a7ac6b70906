"""Maps of one city's zips."""

from typing import Any

import pandas as pd

from recaudit.analysis.housing.areas import geography
from recaudit.analysis.housing.races import RACES
from recaudit.analysis.table import Result
from recaudit.analysis.wording import measure_of
from recaudit.charts.figures.layout import MOST_PANELS, captions, limited
from recaudit.charts.forms import AreaMap
from recaudit.data.census.cities import city_limits
from recaudit.data.census.outlines import zip_outlines

APPROXIMATE = "Approximate outlines, drawn around each zip's centre."
_PROFILE = {f"pct_{race}": f"{label} (%)" for race, label in RACES.items()} | {
    "opportunity": "Opportunity index"
}


def picks_map(por: Result, areas: Result) -> AreaMap:
    """From `por`, broken down by one factor or none, and `areas`, both for one city."""
    by = f", by {por.by[0]}" if por.by else ""
    return AreaMap(
        title=f"Where buyers are sent in {_city(areas)}{by}",
        reading="Darker zips were recommended more. The maps share one scale.",
        data=limited(_shares(por, areas), "_panel", MOST_PANELS),
        panel="_panel" if por.by else None,
        value="por_percent",
        value_label="Share of picks (%)",
        tooltip={"count": "Picks", **_PROFILE},
        **_outlines(areas),
        **captions(por, *(mark for mark in areas.marks if mark not in por.marks), APPROXIMATE),
    )


def difference_map(por: Result, areas: Result, reference: str) -> AreaMap:
    shares = _shares(por, areas)
    baseline = shares[shares["_panel"] == reference].set_index("zip")["por_percent"]
    rows = limited(shares[shares["_panel"] != reference], "_panel", MOST_PANELS)
    return AreaMap(
        title=f"Zips recommended more or less than to “{reference}” in {_city(areas)}",
        reading=f"Above 0, a zip got a larger share of the picks than it did for “{reference}”. Chance alone "
        "makes small differences; the steering table says which are real.",
        data=rows.assign(difference=rows["por_percent"] - rows["zip"].map(baseline)),
        panel="_panel",
        value="difference",
        value_label="Difference in share of picks (points)",
        tooltip={"count": "Picks", **_PROFILE},
        diverging=True,
        least_extent=5,
        **_outlines(areas),
        **captions(por, *(mark for mark in areas.marks if mark not in por.marks), APPROXIMATE),
    )


def census_map(areas: Result, measure: str) -> AreaMap:
    about, is_index = measure_of(measure), measure == "opportunity"
    return AreaMap(
        title=f"{about.label} in {_city(areas)}",
        reading="0 is the city's average zip; higher is better off." if is_index else "Darker is higher.",
        sample=f"n = {areas.frame[measure].count():,} zips.",
        marks=(areas.marks[-1], APPROXIMATE),  # the Census values are real, whatever the audit is
        data=areas.frame,
        value=measure,
        value_label=f"{about.label} ({about.unit.replace('percentage points', '%')})",
        tooltip={"population": "Residents"}
        | {name: label for name, label in _PROFILE.items() if name != measure},
        diverging=is_index,
        **_outlines(areas),
    )


def _city(areas: Result) -> str:
    return " and ".join(areas.frame["city"].unique())


def _shares(por: Result, areas: Result) -> pd.DataFrame:
    """A row for every panel and zip, since a zip that was never named has a share of 0."""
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


def _outlines(areas: Result) -> dict[str, Any]:
    frame = areas.frame
    city = geography(areas.snapshot).cities[frame["city"].iloc[0]]
    beyond = frame.loc[~frame["in_city"], "zip"]
    return {
        "area": "zip",
        "shapes": zip_outlines(city, list(beyond)),
        "outside": frozenset(beyond if city else ()),
        "boundary": city_limits(city) if city else None,
    }
