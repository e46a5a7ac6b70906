"""Draws bars, dots, scatters and heat maps on a sheet."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from recaudit.charts.colours import INK, ink_on
from recaudit.charts.files.sheet import LABEL_SIZE, MUTED, Key, Sheet
from recaudit.charts.plotting.labels import NO_VALUE_TEXT, line_count
from recaudit.charts.plotting.plots import (
    SYMBOLS,
    CellPlot,
    Plot,
    Point,
    PointPlot,
    RowPlot,
    ScatterPlot,
    Series,
)
from recaudit.charts.plotting.sizing import Layout, layout_of

_GRID_COLOUR = "#e1e5ea"
_SHADE = "#f4f6f8"


def draw_chart(sheet: Sheet, plot: Plot) -> None:
    layout = layout_of(plot, sheet.paper)
    grid = layout.grid
    if isinstance(plot, CellPlot):
        sheet.colour_bar(plot.scale, plot.value_label)
    else:
        sheet.legend(_legend_keys(plot))
    middle = sheet.y + (grid.height + grid.above - grid.below) / 2
    for panel, axes in enumerate(sheet.panels(grid)):
        if isinstance(plot, CellPlot):
            _draw_cells(axes, plot, layout, panel)
        elif isinstance(plot, RowPlot):
            _draw_rows(axes, plot, panel)
        else:
            _draw_scatter(axes, plot, panel)
        _label_axes(axes, layout, panel)
    sheet.text(0, middle, layout.y_title, rotation=90, ha="left", va="center", multialignment="center")
    sheet.text(grid.left + grid.width / 2, sheet.y, layout.x_title, ha="center", va="top")
    sheet.y += line_count([layout.x_title]) * sheet.paper.line


def _label_axes(axes: Axes, layout: Layout, panel: int) -> None:
    turned: dict[str, Any] = {"rotation": 90, "multialignment": "right"} if layout.upright_x_ticks else {}
    axes.set_xticks(list(layout.x_ticks), list(layout.x_ticks.values()), **turned)
    if layout.grid.starts_row(panel):
        axes.set_yticks(list(layout.y_ticks), list(layout.y_ticks.values()), va="center")
    else:
        axes.set_yticks([])
    axes.tick_params(axis="x", labelsize=LABEL_SIZE * layout.x_tick_shrink)
    axes.set(xlim=layout.x_range, ylim=layout.y_range)
    axes.tick_params(axis="y", length=0, pad=5)
    axes.spines[["left", "top", "right"]].set_visible(False)


def _marker(series: Series, *, filled: bool) -> dict[str, Any]:
    return {
        "marker": SYMBOLS[series.symbol],
        "markersize": 3.7
        if series.symbol in ("square", "diamond")
        else 4.4,  # so that they look equally large
        "markeredgewidth": 0.9,
        "markeredgecolor": series.colour,
        "markerfacecolor": series.colour if filled else "white",
        "linestyle": "none",
    }


def _legend_keys(plot: PointPlot) -> list[Key]:
    keys = plot.legend_keys(grey=MUTED)
    if isinstance(plot, RowPlot) and plot.bars:
        return [(key.name, {"facecolor": key.colour, "linewidth": 0}) for key, _ in keys]
    return [(key.name, _marker(key, filled=filled)) for key, filled in keys]


def _draw_boxes(
    axes: Axes, boxes: Sequence[tuple[float, float, float, float]], fills: Sequence[str], **style: Any
) -> None:
    """Draw boxes, each given as its left, right, middle and height."""
    corners = [
        [(left, y - height / 2), (right, y - height / 2), (right, y + height / 2), (left, y + height / 2)]
        for left, right, y, height in boxes
    ]
    axes.add_collection(PolyCollection(corners, facecolors=fills, **style), autolim=False)


def _draw_rows(axes: Axes, plot: RowPlot, panel: int) -> None:
    bands = [(plot.x_scale.low, plot.x_scale.high, row, 1) for row in plot.shaded_rows]
    _draw_boxes(axes, bands, [_SHADE], linewidth=0, zorder=0)
    axes.grid(axis="x", color=_GRID_COLOUR, linewidth=0.5)
    if plot.baseline is not None:
        axes.axvline(plot.baseline, color=MUTED, linewidth=0.7, clip_on=False)
    for series, points in plot.groups(panel).items():
        intervals = [(point.y, *point.interval) for point in points if point.interval]
        if plot.bars:
            bars = [(0, point.x, point.y, plot.thickness) for point in points]
            _draw_boxes(axes, bars, [series.colour], linewidth=0, alpha=0.9)
            _draw_spans(axes, intervals, colors=INK, linewidth=0.7)
        else:
            boxes = [(point.y, *point.box) for point in points if point.box]
            _draw_spans(axes, boxes, colors=series.colour, linewidth=6, alpha=0.35)
            _draw_spans(axes, intervals, colors=series.colour, linewidth=1.0)
            if spread := [dot for point in points for dot in point.spread]:
                xs, ys = zip(*spread, strict=True)
                axes.scatter(xs, ys, s=6, color=series.colour, alpha=0.6, linewidths=0)
            _draw_dots(axes, series, points)
    x, rightwards = plot.gap_anchor
    for gap in plot.gaps(panel):
        axes.text(
            x, gap.y, NO_VALUE_TEXT, size=6, color=MUTED, va="center", ha="left" if rightwards else "right"
        )


def _draw_spans(axes: Axes, spans: Sequence[tuple[float, float, float]], **style: Any) -> None:
    """Draw horizontal lines, each given as its height, left end and right end."""
    if spans:
        axes.hlines(*zip(*spans, strict=True), **style)


def _draw_dots(axes: Axes, series: Series, points: Sequence[Point], **style: Any) -> None:
    for filled in (False, True):
        if alike := [point for point in points if point.filled == filled]:
            marker = _marker(series, filled=filled) | style
            axes.plot([point.x for point in alike], [point.y for point in alike], zorder=3, **marker)


def _draw_scatter(axes: Axes, plot: ScatterPlot, panel: int) -> None:
    axes.grid(axis="x", color=_GRID_COLOUR, linewidth=0.5)
    scale = plot.x_scale
    axes.hlines(list(plot.y_ticks), scale.low, scale.high, colors=_GRID_COLOUR, linewidth=0.5, zorder=0)
    if plot.diagonal:
        axes.plot(plot.diagonal_ends, plot.diagonal_ends, color=MUTED, linewidth=0.6, linestyle="--")
    for series, points in plot.groups(panel).items():
        line = (
            {"linestyle": "-", "linewidth": 1, "color": series.colour, "markersize": 3} if plot.joined else {}
        )
        _draw_dots(axes, series, points, alpha=0.75, markeredgewidth=0, **line)


def _draw_cells(axes: Axes, plot: CellPlot, layout: Layout, panel: int) -> None:
    cells = plot.cells_in(panel)
    fills = [plot.scale.colour(cell.value) for cell in cells]
    boxes = [(cell.x - 0.5, cell.x + 0.5, cell.y, 1) for cell in cells]
    _draw_boxes(axes, boxes, fills, edgecolor="white", linewidth=1)
    for cell, fill in zip(cells, fills, strict=True):
        if text := layout.cell_texts.get(cell.text):
            axes.text(
                cell.x, cell.y, text, size=layout.cell_font, color=ink_on(fill), ha="center", va="center"
            )
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
