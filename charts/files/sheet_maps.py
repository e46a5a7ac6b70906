"""Draws maps on a sheet. Coordinates are kilometres from the frame's south-west corner."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from shapely.geometry.base import BaseGeometry

from recaudit.charts.colours import CIRCLE, HATCHING, INK, NO_VALUE, OUTLINE, REFERENCE, ROAD
from recaudit.charts.files.sheet import LABEL_SIZE, MUTED, RULE, Key, Sheet
from recaudit.charts.files.sheet_named_map import draw_labels, draw_roads, name_medium
from recaudit.charts.forms import PointMap
from recaudit.charts.plotting.circle_plot import CIRCLE_OPACITY, CirclePlot
from recaudit.charts.plotting.label_placing import Label, Spot
from recaudit.charts.plotting.labels import NO_VALUE_TEXT
from recaudit.charts.plotting.map_plot import (
    BOUNDARY_TEXT,
    OUTSIDE_TEXT,
    ROADS_TEXT,
    Frame,
    MapPlot,
    polygons,
)
from recaudit.charts.plotting.scales import Scale
from recaudit.charts.plotting.sizing import Grid, panel_grid

_KM_PER_MILE = 1.609344
_HATCHED = {"facecolor": "none", "edgecolor": HATCHING, "hatch": "//////", "linewidth": 0}


def draw_map(sheet: Sheet, plot: MapPlot, value_label: str) -> None:
    sheet.colour_bar(plot.scale, value_label)
    sheet.legend(_legend_keys(plot))
    paths = {area: _path(shape, plot.frame) for area, shape in plot.shapes.items()}
    for panel, axes in _framed_panels(sheet, list(plot.rows), plot.frame).items():
        _draw_areas(axes, plot, paths, panel)
        _draw_names(axes, plot.frame, partial(plot.labels, panel), sheet.width_of(axes))
    for note in plot.notes:
        sheet.paragraph(note, size=LABEL_SIZE, colour=MUTED)


def draw_circle_map(sheet: Sheet, plot: CirclePlot, figure: PointMap) -> None:
    widest = 18 if len(plot.panels) <= 2 else 12  # points across
    fill: dict[str, Any] = {"color": CIRCLE, "alpha": CIRCLE_OPACITY}
    dot: dict[str, Any] = {"marker": "o", "linestyle": "none", "markeredgewidth": 0}
    sheet.paragraph(figure.value_label, size=LABEL_SIZE)
    keys = [(text, dot | fill | {"markersize": widest * size}) for text, size in plot.size_keys.items()]
    sheet.legend([*keys, (figure.zero_label, dot | {"color": REFERENCE, "markersize": 2})])
    for panel, axes in _framed_panels(sheet, list(plot.panels), plot.frame).items():
        if plot.boundary is not None:
            style: dict[str, Any] = {"facecolor": "#f6f8fa", "edgecolor": OUTLINE, "linewidth": 0.5}
            axes.add_artist(PathPatch(_path(plot.boundary, plot.frame), zorder=0, **style))
        circles = plot.panels[panel]
        x, y = plot.frame.in_km([circle.position for circle in circles]).T
        size = np.array([circle.size for circle in circles])
        axes.scatter(x[size == 0], y[size == 0], s=1.6, color=REFERENCE, linewidths=0)
        areas = (widest * size[size > 0]) ** 2
        axes.scatter(
            x[size > 0], y[size > 0], s=areas, edgecolors="white", linewidths=0.3, clip_on=False, **fill
        )
        _draw_names(
            axes, plot.frame, partial(plot.labels, panel, largest_radius=widest / 2), sheet.width_of(axes)
        )


def _framed_panels(sheet: Sheet, panels: list[str], frame: Frame) -> dict[str, Axes]:
    """Add axes that show the frame for each panel, with one scale bar below them."""
    across, up = frame.size_km
    tallest = 380 if len(panels) <= 2 else 210 if len(panels) <= 6 else 140
    grid = panel_grid(
        panels,
        sheet.paper,
        left=0,
        least_width=140 if len(panels) <= 9 else 105,
        height=lambda width: min(width * up / across, tallest),
        below=4,
    )
    points_per_km = min(grid.panel_width / across, grid.panel_height / up)
    spare = (grid.panel_width / points_per_km - across) / 2
    framed = dict(zip(panels, sheet.panels(grid), strict=True))
    for axes in framed.values():
        axes.set(xlim=(-spare, across + spare), ylim=(0, up), xticks=[], yticks=[])
        axes.spines[:].set(color=RULE, linewidth=0.5)
    _draw_scale_bar(sheet, grid, points_per_km)
    return framed


def _legend_keys(plot: MapPlot) -> list[Key]:
    keys: list[Key] = []
    if plot.has_gaps:
        keys.append((NO_VALUE_TEXT, {"facecolor": NO_VALUE, "linewidth": 0}))
    if plot.outside:
        keys.append((OUTSIDE_TEXT, _HATCHED | {"linewidth": 0.3}))
    if plot.boundary is not None:
        keys.append((BOUNDARY_TEXT, {"color": INK, "linewidth": 0.8}))
    if plot.roads:
        keys.append((ROADS_TEXT, {"color": ROAD, "linewidth": 0.6}))
    return keys


def _path(shape: BaseGeometry, frame: Frame) -> Path:
    # matplotlib leaves a hole empty only if it winds the other way from the outline around it.
    rings = shapely.get_rings(shapely.orient_polygons(polygons(shape)))
    return Path.make_compound_path(*(Path(frame.in_km(ring.coords), closed=True) for ring in rings))


def _draw_areas(axes: Axes, plot: MapPlot, paths: dict[str, Path], panel: str) -> None:
    fills = [plot.scale.colour(plot.value(panel, area)) for area in paths]
    areas = PathCollection(list(paths.values()), facecolors=fills, edgecolors=OUTLINE, linewidths=0.25)
    axes.add_collection(areas, autolim=False)
    draw_roads(axes, [plot.frame.in_km(road) for road in plot.roads])
    if plot.outside:
        outside = Path.make_compound_path(*(paths[area] for area in sorted(plot.outside)))
        axes.add_artist(PathPatch(outside, zorder=2, **_HATCHED))
    if plot.boundary is not None:
        limits = _path(plot.boundary, plot.frame)
        style = {"edgecolor": INK, "linewidth": 0.7, "joinstyle": "round"}
        axes.add_artist(PathPatch(limits, fill=False, zorder=3, **style))


def _draw_names(
    axes: Axes, frame: Frame, labels: Callable[..., list[tuple[Spot, Label]]], width: float
) -> None:
    (left, right), (_, top) = axes.get_xlim(), axes.get_ylim()
    per_km, medium = width / (right - left), name_medium(width)
    named = labels(lambda at: (frame.in_km(at) - (left, 0)) * per_km, top * per_km, medium)
    points = Affine2D().scale(1 / per_km).translate(left, 0) + axes.transData
    xs, ys = [spot.x for spot, _ in named], [spot.y for spot, _ in named]
    axes.scatter(xs, ys, s=5, color=INK, edgecolors="white", linewidths=0.4, zorder=7, transform=points)
    draw_labels(axes, [label for _, label in named], medium.em, points)


def _draw_scale_bar(sheet: Sheet, grid: Grid, points_per_km: float) -> None:
    """Draw one bar for all the maps, below them so that it hides no area."""
    points_per_mile = points_per_km * _KM_PER_MILE
    miles = list(Scale(0, min(grid.panel_width, 160) / points_per_mile).ticks(5))[1]
    length = miles * points_per_mile
    sheet.line([0, 0, length, length], [sheet.y + rise for rise in (3, 7, 7, 3)], color=INK, linewidth=0.7)
    label = f"{miles:g} {'mile' if miles == 1 else 'miles'} ({miles * _KM_PER_MILE:,.1f} km). North is up."
    sheet.text(length + 5, sheet.y + 8, label, color=MUTED)
    sheet.y += 13
