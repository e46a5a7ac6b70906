"""The chart forms. A figure is described once here, then drawn on screen and in files.

Fields such as `category` or `value` name columns of `data`. Categories, series and panels are
drawn in the order in which they first appear. All text is plain text, never markup.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
from shapely.geometry.base import BaseGeometry

from recaudit.analysis.core.selection import Selection
from recaudit.data.store.snapshot import Snapshot


class Recipe(NamedTuple):
    """What to ask of `figures.catalogue.draw` to get a figure."""

    name: str
    snapshot: Snapshot
    selection: Selection
    by: Sequence[str] | None = None  # None is the figure's usual breakdown
    options: Mapping[str, Any] = {}
    measure: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    title: str
    reading: str  # how to read it, in a sentence or two
    sample: str  # what it rests on: the n and the filters
    marks: tuple[str, ...] = ()  # caveats that travel with it, such as "Simulated data"
    data: pd.DataFrame  # the numbers, which are also its CSV
    panel: str | None = None  # one small chart per value, all on the same scales
    recipe: Recipe | None = None

    @property
    def caption(self) -> str:
        """All the words that a plain figure leaves out."""
        return " ".join(filter(None, [f"{self.title}.", self.reading, self.sample, *self.marks]))


@dataclass(frozen=True, kw_only=True, eq=False)
class SeriesFigure(Figure):
    series: str | None = None
    colours: Mapping[str, str] = field(default_factory=dict)  # series → hex; others get the palette


@dataclass(frozen=True, kw_only=True, eq=False)
class Bars(SeriesFigure):
    """Horizontal bars from zero, grouped by series, with optional intervals."""

    category: str
    value: str
    value_label: str
    interval: tuple[str, str] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Dots(SeriesFigure):
    """A dot and interval per category and series, around a line at `baseline`."""

    category: str
    value: str
    value_label: str
    interval: tuple[str, str] | None = None
    significant: str | None = None  # a true/false column: filled dots where true, hollow otherwise
    fill_meanings: tuple[str, str] = ("significant", "not significant")  # of filled and hollow, in the legend
    standing: str | None = None  # a column of words for the hover, in place of those
    box: tuple[str, str] | None = None  # a band beside the interval's line
    span_names: tuple[str, str] = ("Line", "Band")  # in the hover of a dot that has a band
    spread: str | None = None  # a column of sequences: the values behind each dot, drawn small around it
    baseline: float | None = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Distribution(Dots):
    """A box plot: the dot is the median, the line spans `interval` and the band spans `box`."""

    baseline: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Scatter(SeriesFigure):
    x: str
    y: str
    x_label: str
    y_label: str
    label: str | None = None  # names a point on hover


@dataclass(frozen=True, kw_only=True, eq=False)
class Lines(Scatter):
    """Each series' points, joined in the order of the rows."""

    diagonal: bool = False  # a guide where y equals x


@dataclass(frozen=True, kw_only=True, eq=False)
class HeatMap(Figure):
    row: str
    column: str
    value: str
    value_label: str
    text: str | None = None  # printed in each cell
    diverging: bool = False  # centred on 0
    of_gaps: bool = False  # it diverges, and neither side is the good one
    least_extent: float = 0.0  # the scale reaches at least this far, so that noise looks faint


@dataclass(frozen=True, kw_only=True, eq=False)
class AreaMap(Figure):
    """Areas coloured by a value, one map per panel. An area without a value is drawn grey."""

    area: str
    value: str
    value_label: str
    shapes: Mapping[str, BaseGeometry]  # area → outline, in longitude and latitude
    outside: frozenset[str] = frozenset()  # areas outside the city: marked, and named in the legend
    boundary: BaseGeometry | None = None  # the city limits
    roads: bool = False  # draw the main roads
    names: Mapping[str, str] = field(default_factory=dict)  # area → its label, for the largest values
    tooltip: Mapping[str, str] = field(default_factory=dict)  # column → its label
    diverging: bool = False
    of_gaps: bool = False
    least_extent: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class PointMap(Figure):
    """Places as circles whose area is their value, one map per panel. A value of 0 is a small grey dot."""

    place: str
    longitude: str
    latitude: str
    value: str
    value_label: str
    zero_label: str  # names the grey dots in the legend
    boundary: BaseGeometry | None = None
    tooltip: Mapping[str, str] = field(default_factory=dict)  # column → its label


@dataclass(frozen=True, kw_only=True, eq=False)
class Backdrop:
    """What lies under the places of a map. Shapes are in longitude and latitude."""

    bounds: tuple[float, float, float, float]  # west, south, east, north
    label: str  # of the shading
    bands: Sequence[str]  # the names of its colours, from the lightest
    # A band and its shape, in drawing order. The smoothed lie under the water, and the outlined over it.
    smoothed: Sequence[tuple[int | None, BaseGeometry]]
    outlined: Sequence[tuple[int | None, BaseGeometry]]
    water: BaseGeometry
    roads: BaseGeometry


@dataclass(frozen=True, kw_only=True, eq=False)
class NamedMap(Figure):
    """Named places over a backdrop: a circle whose area is a place's picks, and a cross if it has warnings."""

    place: str
    label: str
    longitude: str
    latitude: str
    picks: str
    warnings: str
    responses: str  # the n of the row's panel
    backdrop: Backdrop
    colours: Mapping[str, str] = field(default_factory=dict)  # panel → hex
