"""Draws the map of named places on a sheet. A panel's coordinates are points from its bottom left corner."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Transform

from recaudit.charts.colours import INK, OUTLINE, ROAD, UNSHADED, WATER, rim_of
from recaudit.charts.files.sheet import LABEL_SIZE, MUTED, Key, Sheet, text_width
from recaudit.charts.forms import NamedMap
from recaudit.charts.plotting.label_placing import Label
from recaudit.charts.plotting.labels import fit_labels, line_count
from recaudit.charts.plotting.named_plot import (
    CROSS_RADIUS,
    ROAD_TEXT,
    UNSHADED_TEXT,
    WARNED_TEXT,
    WATER_TEXT,
    NamedPlot,
    Panel,
    named_plot_of,
    panel_names,
)
from recaudit.charts.plotting.sizing import Medium

_GUTTER, _LEAST_PANEL = 9, 150
_HEADING_SIZE, _HEADING_LINE = 9, 11
_HALO = [withStroke(linewidth=1.7, foreground="white", alpha=0.85)]


def name_medium(width: float) -> Medium:
    """Return a panel of this width, with the font of its names."""
    em = 7.5 if width > 300 else 6.2 if width > 200 else 5.2
    return Medium(width=width, em=em, text_width=partial(text_width, size=em))


def draw_named_map(sheet: Sheet, figure: NamedMap) -> None:
    count = len(panel_names(figure))
    columns = min(1 if count == 1 else 2 if count <= 4 else 3, int(sheet.paper.width // _LEAST_PANEL))
    medium = name_medium((sheet.paper.width + _GUTTER) / columns - _GUTTER)
    plot = named_plot_of(figure, medium)
    headings = _headings(plot)
    for start in range(0, count, columns):
        sheet.y += 6 + _HEADING_LINE * max(line_count(headings[start : start + columns]), 1)
        for column, panel in enumerate(plot.panels[start : start + columns]):
            x = column * (plot.width + _GUTTER)
            _draw_heading(sheet, x, headings[start + column], panel, plot.width)
            axes = sheet.axes(x, sheet.y, plot.width, plot.height)
            _draw_backdrop(axes, plot, medium.em)
            _draw_places(axes, panel, medium.em)
        sheet.y += plot.height + 4
    sheet.y += 3
    if plot.bands:
        sheet.paragraph(figure.backdrop.label, size=LABEL_SIZE, bold=True)
        sheet.y -= 3
        bands = plot.bands | ({UNSHADED_TEXT: UNSHADED} if plot.has_unshaded else {})
        sheet.legend([(name, _swatch(colour)) for name, colour in bands.items()])
    sheet.legend(_legend_keys(plot, medium.em))
    sheet.paragraph(plot.note, size=LABEL_SIZE, colour=MUTED)


def draw_labels(
    axes: Axes, labels: Sequence[Label], em: float, points: Transform, *, italic: Collection[int] = ()
) -> None:
    """Write names, whose positions `points` transforms. `italic` holds positions among the labels' spots."""
    leaders = [label.leader for label in labels if label.leader]
    axes.add_collection(
        LineCollection(leaders, colors=INK, linewidths=0.35, zorder=7, transform=points), autolim=False
    )
    for label in labels:
        slant = "italic" if label.spot in italic else "normal"
        _write(
            axes,
            *label.centre,
            label.text,
            size=em,
            style=slant,
            ha="center",
            va="center",
            linespacing=1.05,
            transform=points,
        )


def draw_roads(axes: Axes, roads: Sequence[np.ndarray]) -> None:
    for colour, width, alpha in (("white", 1.2, 0.6), (ROAD, 0.4, 0.8)):
        lines = LineCollection(roads, colors=colour, linewidths=width, alpha=alpha, zorder=2)
        axes.add_collection(lines, autolim=False)


def _write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    # A halo turns text into outlines, so the text is written again over it, to be searched and copied.
    axes.text(x, y, text, zorder=8, color="white", path_effects=_HALO, label="halo", **style)
    axes.text(x, y, text, zorder=9, **style)


def _headings(plot: NamedPlot) -> list[str]:
    room = plot.width - max(text_width(panel.sample) for panel in plot.panels) - 18
    measure = partial(text_width, size=_HEADING_SIZE, bold=True)
    return fit_labels([panel.name for panel in plot.panels], room, measure, max_lines=3)


def _draw_heading(sheet: Sheet, x: float, heading: str, panel: Panel, width: float) -> None:
    """Write the heading so that its last line ends where the sheet is filled."""
    y = sheet.y - 4
    if heading:
        sheet.line([x + 3.5], [y - 3.2], marker="o", markersize=7, markeredgewidth=0, color=panel.colour)
        sheet.text(x + 10, y, heading, size=_HEADING_SIZE, weight="bold")
    sheet.text(x + width, y, panel.sample, color=MUTED, ha="right")


def _draw_backdrop(axes: Axes, plot: NamedPlot, em: float) -> None:
    axes.set(xlim=(0, plot.width), ylim=(0, plot.height), xticks=[], yticks=[], facecolor=UNSHADED)
    axes.spines[:].set(color=OUTLINE, linewidth=0.5, zorder=5)
    patches = PathCollection(
        [
            Path.make_compound_path(*(Path(ring, closed=True) for ring in patch.rings))
            for patch in plot.patches
        ],
        facecolors=[patch.colour for patch in plot.patches],
        edgecolors=OUTLINE,
        linewidths=[0.15 if patch.outlined else 0 for patch in plot.patches],
        zorder=1,
    )
    axes.add_collection(patches, autolim=False)
    draw_roads(axes, plot.roads)
    bar = plot.scale_bar
    ends = [bar.left, bar.left, bar.right, bar.right]
    axes.plot(ends, bar.y + np.array([0.3, 0, 0, 0.3]) * em, color=INK, linewidth=0.7, zorder=6)
    _write(axes, bar.left, bar.y + 0.7 * em, bar.text, size=em)


def _draw_places(axes: Axes, panel: Panel, em: float) -> None:
    circles = sorted((mark for mark in panel.marks if mark.radius), key=lambda mark: -mark.radius)
    axes.scatter(
        [mark.x for mark in circles],
        [mark.y for mark in circles],
        s=[(2 * mark.radius) ** 2 for mark in circles],
        color=panel.colour,
        edgecolors=rim_of(panel.colour),
        linewidths=0.5,
        zorder=4,
    )
    warned = [mark for mark in panel.marks if mark.warned]
    axes.plot([mark.x for mark in warned], [mark.y for mark in warned], zorder=5, **_cross(em))
    only_warned = [place for place, mark in enumerate(panel.marks) if not mark.radius]
    draw_labels(axes, panel.labels, em, axes.transData, italic=only_warned)


def _cross(em: float) -> dict[str, Any]:
    size = 2 * CROSS_RADIUS * em
    style = {"marker": "X", "linestyle": "none", "markeredgecolor": "white", "markeredgewidth": 0.4}
    return style | {"color": INK, "markersize": size + 0.8}


def _swatch(colour: str) -> dict[str, Any]:
    return {"facecolor": colour, "edgecolor": OUTLINE, "linewidth": 0.3}


def _legend_keys(plot: NamedPlot, em: float) -> list[Key]:
    dot = {"marker": "o", "linestyle": "none", "markeredgewidth": 0, "color": MUTED}
    keys: list[Key] = [(text, dot | {"markersize": 2 * radius}) for text, radius in plot.size_keys.items()]
    if plot.has_warnings:
        keys.append((WARNED_TEXT, _cross(em)))
    if plot.roads:
        keys.append((ROAD_TEXT, {"color": ROAD, "linewidth": 0.6}))
    if plot.has_water:
        keys.append((WATER_TEXT, _swatch(WATER)))
    return keys
