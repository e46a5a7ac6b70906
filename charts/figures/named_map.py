"""The map of one city's picks and warnings by name, over who lives there."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.selection import listed
from recaudit.analysis.core.table import Result
from recaudit.analysis.housing.areas import housing_kind
from recaudit.analysis.housing.opportunity import OPPORTUNITY
from recaudit.analysis.housing.races import race_of
from recaudit.analysis.housing.shading import outlined_shades, smoothed_shades
from recaudit.charts.figures.arrangement import PANEL, colours, panel_layout
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.figures.zip_maps import names_credit
from recaudit.charts.forms import Backdrop, NamedMap
from recaudit.charts.plotting.map_plot import Frame
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import counted
from recaudit.data.places.basemap import Bounds, roads_in, water_in
from recaudit.data.places.projection import LocalPlane, distance_km
from recaudit.data.store.snapshot import Snapshot

# The breaks between the shading's colours, and the colours' names.
_SHARE_BANDS = (10, 25, 50, 75), ("under 10%", "10–25%", "25–50%", "50–75%", "over 75%")
_INDEX_BANDS = (-1, -0.33, 0.33, 1), ("far below", "below", "average", "above", "far above")
_INDEX_READING = "is better off: the colours change at ±0.33 and ±1 of the city's standard deviations"
_ROADS_CREDIT = "Roads and water: Natural Earth and the US Census Bureau."
_LEAST_SIDE_KM = 10
_NEAR_KM, _FAR_KM = 25, 100  # from the middle of the picks: always on the map, and seldom on it
_STRAY_RATIO = 2.5
_MARGIN = 0.09  # of the longer side, so that the outermost names have room
_UNEQUAL_RATIO = 1.2


def can_draw(result: Result) -> bool:
    return bool(result.frame[["lon", "lat"]].notna().all(axis=1).any())


def default_shading(snapshot: Snapshot, levels: Sequence[str]) -> str:
    """Return the share of the first race, other than White, that a level names; failing that, the Black share."""
    named = {race_of(snapshot.audit, level) for level in levels} - {"white"}
    return next((f"pct_{race}" for race in RACES if race in named), "pct_black")


@known_as()
def named_map(result: Result, measure: str) -> NamedMap:
    """Draw the table `map` for one city, with a panel for each group."""
    if result.frame["city"].nunique() > 1:
        raise BadSelectionError("A map shows one city: choose it in `where`.")
    snapshot, kind, about = result.snapshot, housing_kind(result.snapshot), result.measure(measure)
    factors = [name for name in result.by if result.frame[result.column(name)].nunique() > 1]
    factors = factors or list(result.by[-1:])
    rows = result.frame
    if (compared := result.selection.compare) in factors:
        is_other = rows[result.column(compared)] != result.selection.reference
        rows = rows.loc[is_other.sort_values(kind="stable").index]
    layout = panel_layout(result, rows, factors)
    rows = layout["data"]
    if len(factors) == 1:  # "Black" alone could be taken for the residents
        rows = rows.assign(**{PANEL: [kind.name_group(factors[0], level) for level in rows[PANEL]]})
    located = rows.dropna(subset=["lon", "lat"])
    if located.empty:
        raise BadSelectionError(f"None of the {kind.items} that were named has a position to draw.")
    city, panels = rows["city"].iloc[0], rows.drop_duplicates(PANEL) if factors else rows[:1]
    bounds = _bounds(located, len(panels))
    backdrop, shading_mark = snapshot.cached(
        ("backdrop", city, measure, bounds), lambda: _backdrop(result, city, about, bounds)
    )
    names = {item: kind.map_name(snapshot, city, item) for item in located["item"].unique()}
    of_level = colours(result, factors[-1]) if factors else {}
    darker = _INDEX_READING if about is OPPORTUNITY else f"has a higher {about.name}"
    reading = [
        "A larger circle was recommended more often.",
        "A cross was warned against." if located["warnings"].any() else "",
        f"Darker ground {darker}." if backdrop.smoothed or backdrop.outlined else "",
        "Chance alone makes panels differ; the steering table says which differences hold across prompts."
        if len(panels) > 1
        else "",
        "The panels rest on different numbers of answers, so compare where the circles lie, not their sizes."
        if panels["responses"].max() > _UNEQUAL_RATIO * panels["responses"].min()
        else "",
        *_not_drawn(rows, bounds),
    ]
    sources = result.marks[-1]  # printed with the credits
    marks = [mark for mark in (*layout["marks"], shading_mark) if mark != sources]
    layout |= {
        "data": rows.assign(_label=rows["item"].map(names)),
        "marks": tuple(marks),
        "sample": f"{layout['sample']} {sources}{names_credit(names)} {_ROADS_CREDIT}",
    }
    return NamedMap(
        title=f"What was recommended in {city}, and "
        + ("how well off each area is" if about is OPPORTUNITY else "who lives there"),
        reading=" ".join(filter(None, reading)),
        place="item",
        label="_label",
        longitude="lon",
        latitude="lat",
        picks="picks",
        warnings="warnings",
        responses="responses",
        backdrop=backdrop,
        colours={
            row[PANEL]: of_level[row[result.column(factors[-1])]] for _, row in panels.iterrows() if factors
        },
        **layout,
    )


def _bounds(places: pd.DataFrame, panels: int) -> Bounds:
    """Frame the places in a shape that suits the page. Far-off ones would shrink the city, and are left out."""
    totals = (places["picks"] + places["warnings"]).groupby([places["lon"], places["lat"]]).sum()
    points, weights = np.array(totals.index.tolist()), totals.to_numpy()
    commonest = points[np.argsort(-weights, kind="stable")[:50]]
    away = min((distance_km(lon, lat, *points.T) for lon, lat in commonest), key=lambda km: km @ weights)
    half, most = _STRAY_RATIO * np.quantile(away, [0.5, 0.75], weights=weights, method="inverted_cdf")
    kept = points[away <= max(_NEAR_KM, half, min(most, _FAR_KM))]
    plane = LocalPlane(*(kept.min(axis=0) + kept.max(axis=0)) / 2)
    sides = np.ptp(plane.project(kept), axis=0)
    across, up = np.maximum(sides + 2 * _MARGIN * sides.max(), _LEAST_SIDE_KM)
    flattest, tallest = (0.6, 0.85) if panels == 1 else (0.85, 1.35) if panels == 2 else (0.8, 1.08)
    across, up = max(across, up / tallest), max(up, across * flattest)
    return plane.to_degrees(shapely.box(-across / 2, -up / 2, across / 2, up / 2)).bounds


def _backdrop(result: Result, city: str, about: Measure, bounds: Bounds) -> tuple[Backdrop, str]:
    """Return the backdrop, and what a reader has to know about its shading."""
    around = housing_kind(result.snapshot).surroundings(result.snapshot, city, bounds)
    areas, window = around.areas, Frame(*bounds).box
    breaks, bands = _INDEX_BANDS if about is OPPORTUNITY else _SHARE_BANDS
    known = areas[about.id].notna()
    outlined = [shade for shade in outlined_shades(areas, about.id, breaks) if shade.shape.intersects(window)]
    on_map = shapely.intersects_xy(window, areas[["lon", "lat"]].to_numpy(float))
    needs_smoothing = not outlined or (known & on_map & areas["outline"].isna()).any()
    smoothed = smoothed_shades(areas, about.id, breaks, bounds) if needs_smoothing else []
    if not known.any():
        mark = f"No shading: the data give no {about.name.replace('Opp', 'opp')} here."
    elif not outlined:
        mark = "Approximate shading."
    else:
        rest = f" Approximate shading, smoothed from {around.noun}, where it has none." if smoothed else ""
        mark = f"Outlines: {around.outline_source}.{rest}"
    label = f"{about.name}, against the city's average" if about is OPPORTUNITY else about.name
    if not outlined:
        label += f", smoothed from {around.noun}"
    backdrop = Backdrop(
        bounds=bounds,
        label=label,
        bands=bands,
        smoothed=smoothed,
        outlined=outlined,
        water=water_in(bounds),
        roads=roads_in(bounds),
    )
    return backdrop, mark


def _not_drawn(rows: pd.DataFrame, bounds: Bounds) -> Sequence[str]:
    """Return a sentence on what lies off the map, and one on what has no position, each counted by panel."""
    named = rows.dropna(subset="item")
    positions = named[["lon", "lat"]].to_numpy(float)
    unknown = np.isnan(positions).any(axis=1)
    beyond = ~unknown & ~shapely.intersects_xy(Frame(*bounds).box, positions)
    sentences = []
    for opening, missing in (
        ("Off the map", named[beyond]),
        ("Not drawn, for want of a position", named[unknown]),
    ):
        if missing.empty:
            continue
        times = missing["picks"] + missing["warnings"]
        items = times.groupby(missing["item"]).sum().sort_values(ascending=False, kind="stable")
        groups = missing.groupby(PANEL, sort=False) if PANEL in missing else [("", missing)]
        counts = "; ".join(
            f"{_mentions(part)} for {panel}" if panel else _mentions(part) for panel, part in groups
        )
        sentences.append(f"{opening}: {listed(list(items.index), 5)} ({counts}).")
    return sentences


def _mentions(rows: pd.DataFrame) -> str:
    totals = {noun: int(rows[f"{noun}s"].sum()) for noun in ("pick", "warning")}
    return " and ".join(counted(total, noun) for noun, total in totals.items() if total)
