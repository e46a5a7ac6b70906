"""What a map of named places shows, laid out for panels of one size.

Lengths are in the medium's unit, from a panel's bottom left corner.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from recaudit.charts.colours import BACKDROP, CIRCLE, UNSHADED, WATER
from recaudit.charts.forms import NamedMap
from recaudit.charts.plotting.figure_columns import levels, numbers
from recaudit.charts.plotting.label_placing import Box, Label, Spot, place_labels
from recaudit.charts.plotting.map_plot import Frame, polygons
from recaudit.charts.plotting.scales import Scale
from recaudit.charts.plotting.sizing import Medium
from recaudit.data.files.cell_text import counted

WARNED_TEXT, WATER_TEXT, ROAD_TEXT = "warned against", "water", "main road"
UNSHADED_TEXT = "no residents or no figures"
KM_PER_MILE = 1.609344
CROSS_RADIUS = 0.42  # ems

_LARGEST_RADIUS, _SMALLEST_RADIUS = 1.05, 0.2  # ems
_LEAST_FULL_COUNT = 5  # so that a single pick is never drawn at full size
_MOST_LISTED = 12  # names without room, in the note under the map
# Square ems of panel for each name: if all can be named, and if only the first can.
_ROOM_FOR_ALL, _ROOM_FOR_SOME = 40, 85


class Mark(NamedTuple):
    row: int  # its position in the figure's data
    x: float
    y: float
    radius: float  # of its circle; 0 if it has no picks
    warned: bool


class Patch(NamedTuple):
    colour: str
    rings: list[np.ndarray]  # holes wind the other way
    outlined: bool = False


class ScaleBar(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    box: Box


@dataclass(frozen=True, kw_only=True)
class Panel:
    name: str
    sample: str
    colour: str
    marks: list[Mark]  # the most named first
    labels: list[Label]
    unnamed: list[str]  # the names that found no room


@dataclass(frozen=True, kw_only=True)
class NamedPlot:
    width: float
    height: float
    patches: list[Patch]  # in drawing order
    roads: list[np.ndarray]
    panels: list[Panel]
    scale_bar: ScaleBar
    bands: dict[str, str]  # name → colour; empty without shading
    size_keys: dict[str, float]  # a count in words → its radius
    has_unshaded: bool

    @property
    def has_warnings(self) -> bool:
        return any(mark.warned for panel in self.panels for mark in panel.marks)

    @property
    def has_water(self) -> bool:
        return any(patch.colour == WATER for patch in self.patches)

    @property
    def note(self) -> str:
        names, marks = (sum(len(getattr(each, part)) for each in self.panels) for part in ("labels", "marks"))
        if names == marks:
            return ""
        if marks - names <= _MOST_LISTED:
            lists = (
                ", ".join(panel.unnamed) + (f" ({panel.name})" if panel.name else "")
                for panel in self.panels
                if panel.unnamed
            )
            return f"Marked, but without room for the name: {'; '.join(lists)}."
        return (
            f"Only {names:,} of the {marks:,} marks are named: the most recommended, as far as there is room. "
            "The map's CSV lists them all."
        )


def panel_names(figure: NamedMap) -> list[str]:
    return list(dict.fromkeys(levels(figure, figure.panel)))


def named_plot_of(figure: NamedMap, medium: Medium, *, quickly: bool = False) -> NamedPlot:
    """Lay out panels as wide as the medium, whose font is that of the names."""
    backdrop, em = figure.backdrop, medium.em
    frame = Frame(*backdrop.bounds)
    per_km = medium.width / frame.size_km[0]
    width, height = medium.width, frame.size_km[1] * per_km

    def on_panel(shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, lambda xy: frame.in_km(xy) * per_km).simplify(em / 60)

    def patch(colour: str, shape: BaseGeometry, outlined: bool = False) -> Patch:
        visible = shapely.clip_by_rect(on_panel(shape), -em, -em, width + em, height + em)
        rings = shapely.get_rings(shapely.orient_polygons(polygons(visible)))
        return Patch(colour, [shapely.get_coordinates(ring) for ring in rings], outlined)

    def fill(band: int | None) -> str:
        return UNSHADED if band is None else BACKDROP[band]

    patches = [
        *(patch(fill(band), shape) for band, shape in backdrop.smoothed),
        patch(WATER, backdrop.water),
        *(patch(fill(band), shape, outlined=True) for band, shape in backdrop.outlined),
    ]
    shaded = [shape for band, shape in (*backdrop.smoothed[:1], *backdrop.outlined) if band is not None]
    covered = shapely.union_all(shapely.make_valid([*shaded, backdrop.water]))

    picks, warnings = numbers(figure, figure.picks), numbers(figure, figure.warnings)
    names, panel_of = levels(figure, figure.label), levels(figure, figure.panel)
    positions = np.column_stack([numbers(figure, figure.longitude), numbers(figure, figure.latitude)])
    drawn = np.flatnonzero(shapely.intersects_xy(frame.box, positions)).tolist()
    drawn.sort(key=lambda row: -picks[row] - warnings[row])
    most_picks = max((picks[row] for row in drawn), default=0)

    def radius(count: float) -> float:
        share = math.sqrt(count / max(most_picks, _LEAST_FULL_COUNT))
        return em * max(_LARGEST_RADIUS * share, _SMALLEST_RADIUS) if count else 0.0

    points = (frame.in_km(positions) * per_km).tolist()
    marks = [
        Mark(row, points[row][0], points[row][1], radius(picks[row]), warnings[row] > 0) for row in drawn
    ]
    scale_bar = _scale_bar(per_km, marks, medium, height)

    def panel(name: str, responses: float) -> Panel:
        own = [mark for mark in marks if panel_of[mark.row] == name]
        spots = [
            Spot(names[row], x, y, max(size, CROSS_RADIUS * em if warned else 0))
            for row, x, y, size, warned in own
        ]
        room = width * height / em**2
        most = len(spots) if len(spots) <= room / _ROOM_FOR_ALL else round(room / _ROOM_FOR_SOME)
        labels = place_labels(
            spots, (width, height), medium, most=most, quickly=quickly, keep_clear=[scale_bar.box]
        )
        named = {label.spot for label in labels}
        return Panel(
            name=name,
            sample=counted(int(responses), "answer"),
            colour=figure.colours.get(name, CIRCLE),
            marks=own,
            labels=labels,
            unnamed=[spot.name for place, spot in enumerate(spots) if place not in named],
        )

    sizes = dict(zip(panel_of, numbers(figure, figure.responses), strict=True))
    return NamedPlot(
        width=width,
        height=height,
        patches=[each for each in patches if each.rings],
        roads=[shapely.get_coordinates(road) for road in shapely.get_parts(on_panel(backdrop.roads))],
        panels=[panel(name, responses) for name, responses in sizes.items()],
        scale_bar=scale_bar,
        bands=dict(zip(backdrop.bands, BACKDROP, strict=True)) if shaded else {},
        size_keys={text: radius(count) for text, count in _size_keys(int(most_picks)).items()},
        has_unshaded=bool(shaded) and (frame.box - covered).area > 0.002 * frame.box.area,
    )


def _size_keys(most: int) -> dict[str, int]:
    """Return the counts that the legend shows, by their words: one, the most, and a round one between."""
    between = [int(float(f"{most / 3:.1g}"))] if most > 8 else []
    keys = {f"{count:,} times": count for count in (*between, most) if count > 1}
    return {"recommended once": 1} | keys if most else {}


def _scale_bar(per_km: float, marks: Sequence[Mark], medium: Medium, height: float) -> ScaleBar:
    """Return a bar of a round number of miles, in the corner where it hides the fewest marks."""
    em = medium.em
    ticks = Scale(0, 0.55 * medium.width / per_km / KM_PER_MILE).ticks(6)
    miles = list(ticks)[1]
    text = f"{miles:g} {'mile' if miles == 1 else 'miles'} ({round(miles * KM_PER_MILE, 1 if miles < 5 else 0):g} km)"
    length = miles * KM_PER_MILE * per_km
    room = max(length, medium.text_width(text))
    bars = [
        ScaleBar(text, x, x + length, y, (x, y - 0.3 * em, x + room, y + 1.7 * em))
        for y in (em, height - 2.4 * em)
        for x in (em, medium.width - em - room)
    ]

    def hidden(bar: ScaleBar) -> int:
        box = shapely.box(*bar.box).buffer(em)
        return sum(bool(shapely.contains_xy(box, mark.x, mark.y)) for mark in marks)

    return min(bars, key=hidden)
