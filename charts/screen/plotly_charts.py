"""Draws charts on screen, with plotly.

Text and background colours are left to the page's theme, and lines are a translucent grey that suits
both themes. Figures are built as plain dictionaries, because plotly's validation is slow.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go

from recaudit.charts.colours import NO_VALUE, ink_on
from recaudit.charts.forms import Figure
from recaudit.charts.plotting.labels import NO_VALUE_TEXT, NOTHING_TO_SHOW, line_count, wrap
from recaudit.charts.plotting.plots import (
    Cell,
    CellPlot,
    Plot,
    Point,
    PointPlot,
    RowPlot,
    ScatterPlot,
    Series,
    plot_of,
)
from recaudit.charts.plotting.sizing import Layout, Medium, Ticks, layout_of, legend_labels

Spec = dict[str, Any]

_EM = 13
_DOT_SIZE = 9
_GREY = "#858c96"
_FAINT = "rgba(133,140,150,0.22)"
_SHADE = "rgba(133,140,150,0.09)"
_SELECTED_CELL = "#e6399b"  # in neither colour scale, and clear on both themes
_CLEAR = "rgba(0,0,0,0)"
_COLOUR_BAR_LENGTH = 380
# Plotly reads tags, "$…$" and "%{…}", and Streamlit swaps "#000001" and the like for theme colours.
_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>$#{"} | {"\n": "<br>"})


def _text_width(text: str) -> float:
    """Estimate the width in pixels. Only the browser knows the font."""
    return _EM * sum(1.0 if ord(c) >= 0x2E80 else 0.62 if c.isupper() else 0.49 for c in text)


SCREEN = Medium(width=880, em=_EM, text_width=_text_width)


def plotly_figure(figure: Figure, width: float = SCREEN.width) -> go.Figure:
    """Draw bars, dots, a scatter or a heat map, without its title, reading, sample and marks.

    Everything that can be clicked has the position of its row in `figure.data` as `customdata[0]`.
    """
    plot = plot_of(figure)
    if plot is None:
        hidden = {"visible": False, "fixedrange": True}
        notice = _annotation(NOTHING_TO_SHOW, x=0.5, y=0.5)
        return go.Figure(layout={"height": 160, "xaxis": hidden, "yaxis": hidden, "annotations": [notice]})
    layout = layout_of(plot, replace(SCREEN, width=width))
    traces = [
        trace | {"xaxis": _axis("x", panel), "yaxis": _axis("y", panel), "showlegend": False}
        for panel in range(len(plot.panels))
        for trace in _panel_traces(plot, layout, panel)
    ]
    keys = [] if isinstance(plot, CellPlot) else _legend_keys(plot)
    return go.Figure(data=traces + keys, layout=_plotly_layout(plot, layout, keys), _validate=False)


def escaped(text: str) -> str:
    return text.translate(_ENTITIES)


def _axis(letter: str, panel: int) -> str:
    return f"{letter}{panel + 1}" if panel else letter


def _annotation(text: str, **placement: Any) -> Spec:
    defaults = {"xref": "paper", "yref": "paper", "showarrow": False, "font": {"size": _EM}, "borderpad": 0}
    return defaults | {"text": escaped(text)} | placement


def _plotly_layout(plot: Plot, layout: Layout, keys: Sequence[Spec]) -> Spec:
    grid = layout.grid
    key_width = sum(_text_width(key["name"]) + 50 for key in keys)
    top = math.ceil(key_width / (grid.width * 0.85)) * 22 + 14
    page: Spec = {
        "barmode": "overlay",
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "showlegend": bool(keys),
        "legend": {
            "orientation": "h",
            "traceorder": "normal",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "maxheight": 400,
            "font": {"size": _EM},
            # The keys are traces of their own, so a click would hide nothing.
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "annotations": _titles(layout),
        "shapes": _guides(plot) if isinstance(plot, RowPlot) else [],
    }
    if isinstance(plot, CellPlot):
        title = wrap(plot.value_label, grid.width * 0.8, _text_width)
        page["coloraxis"] = _colour_axis(plot, "\n".join(title), grid.width)
        top = 54 + round(len(title) * SCREEN.line)
    for panel in range(len(plot.panels)):
        page |= _axes(plot, layout, panel)
    bottom = round(line_count([layout.x_title]) * SCREEN.line) + 6
    page["margin"] = {"l": round(grid.left), "r": 20, "t": top, "b": bottom, "pad": 0}
    page["height"] = round(top + grid.height + bottom)
    return page


def _titles(layout: Layout) -> list[Spec]:
    titles = [
        _annotation(
            title,
            xref=f"{_axis('x', panel)} domain",
            yref=f"{_axis('y', panel)} domain",
            x=0,
            y=1,
            xanchor="left",
            yanchor="bottom",
            yshift=3,
            align="left",
            font={"size": _EM + 1, "weight": 600},
        )
        for panel, title in enumerate(layout.grid.titles)
        if title
    ]
    if layout.x_title:
        titles.append(_annotation(layout.x_title, x=0.5, y=0, xanchor="center", yanchor="top"))
    if layout.y_title:
        shift = -round(layout.grid.left)
        titles.append(_annotation(layout.y_title, x=0, y=0.5, xanchor="left", xshift=shift, textangle=-90))
    return titles


def _ticks(ticks: Ticks, shrink: float = 1.0) -> Spec:
    return {
        "tickmode": "array",
        "tickvals": list(ticks),
        "ticktext": [escaped(text) for text in ticks.values()],
        "tickfont": {"size": _EM * shrink},
    }


def _axes(plot: Plot, layout: Layout, panel: int) -> Spec:
    grid = layout.grid
    left, top = grid.corner(panel)
    common = {"type": "linear", "fixedrange": True, "zeroline": False, "ticks": "", "gridcolor": _FAINT}
    x_axis = {
        "anchor": _axis("y", panel),
        "domain": [left / grid.width, min(1, (left + grid.panel_width) / grid.width)],
        "range": list(layout.x_range),
        "showgrid": not isinstance(plot, CellPlot),
        "showline": not isinstance(plot, CellPlot),
        "linecolor": _GREY,
        "tickangle": -90 if layout.upright_x_ticks else 0,
        "ticklabelstandoff": 3,
        "automargin": False,
    }
    y_axis = {
        "anchor": _axis("x", panel),
        "domain": [1 - (top + grid.panel_height) / grid.height, 1 - top / grid.height],
        "range": list(layout.y_range),
        "showgrid": isinstance(plot, ScatterPlot),
        "showticklabels": grid.starts_row(panel),
        "ticklabelstandoff": 6,
        "automargin": "left",
    }
    return {
        _axis("xaxis", panel): common | x_axis | _ticks(layout.x_ticks, layout.x_tick_shrink),
        _axis("yaxis", panel): common | y_axis | _ticks(layout.y_ticks),
    }


def _guides(plot: RowPlot) -> list[Spec]:
    """Return the shading of alternate rows, and the baseline."""
    shapes: list[Spec] = []
    for panel in range(len(plot.panels)):
        place = {"xref": _axis("x", panel), "yref": _axis("y", panel), "layer": "below"}
        low, high = plot.x_scale.low, plot.x_scale.high
        bands = "".join(f"M{low:f},{row - 0.5}H{high:f}V{row + 0.5}H{low:f}Z" for row in plot.shaded_rows)
        if bands:
            shapes.append(place | {"type": "path", "path": bands, "fillcolor": _SHADE, "line": {"width": 0}})
        if plot.baseline is not None:
            ends = {"x0": plot.baseline, "x1": plot.baseline, "y0": -0.5, "y1": len(plot.rows) - 0.5}
            shapes.append(place | ends | {"type": "line", "line": {"color": _GREY, "width": 1.2}})
    return shapes


def _colour_axis(plot: CellPlot, title: str, room: float) -> Spec:
    ramp = plot.scale.ramp
    bar = {
        "orientation": "h",
        "x": 0,
        "xanchor": "left",
        "xpad": 0,
        "y": 1,
        "yanchor": "bottom",
        "ypad": 4,
        "lenmode": "pixels",
        "len": min(_COLOUR_BAR_LENGTH, room),
        "thickness": 10,
        "outlinewidth": 0,
        "title": {"text": escaped(title), "side": "top", "font": {"size": _EM}},
    }
    return {
        "cmin": plot.scale.low,
        "cmax": plot.scale.high,
        "colorscale": [[place / (len(ramp) - 1), colour] for place, colour in enumerate(ramp)],
        "colorbar": bar | _ticks(plot.scale.ticks(7)),
    }


def _legend_keys(plot: PointPlot) -> list[Spec]:
    """Return traces without points, so that the legend does not depend on what the first panel holds."""
    keys, traces = plot.legend_keys(grey=_GREY), []
    for name, (key, filled) in zip(legend_labels([key.name for key, _ in keys], SCREEN), keys, strict=True):
        symbol = "square" if isinstance(plot, RowPlot) and plot.bars else _symbol(key.symbol, filled)
        marker = _marker(key.colour, symbol)
        traces.append(_inert_trace([None], [None], mode="markers", name=escaped(name), marker=marker))
    return traces


def _symbol(symbol: str, filled: bool) -> str:
    return symbol if filled else f"{symbol}-open"


def _marker(colour: str, symbol: str | list[str]) -> Spec:
    return {"color": colour, "symbol": symbol, "size": _DOT_SIZE, "line": {"width": 1.5, "color": colour}}


def _inert_trace(x: Sequence[float | None], y: Sequence[float | None], **style: Any) -> Spec:
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip"} | style


def _clickable(items: Sequence[Point] | Sequence[Cell]) -> Spec:
    def hover(lines: Iterable[str]) -> str:
        return escaped("\n".join(piece for line in lines for piece in wrap(line, 400, _text_width)[:8]))

    return {
        "x": [item.x for item in items],
        "y": [item.y for item in items],
        "customdata": [[item.row] for item in items],
        "hovertext": [hover(item.hover) for item in items],
        "hoverinfo": "text",
    }


def _markers(points: Sequence[Point], marker: Spec) -> Spec:
    # Faded dots could be mistaken for hollow ones, so a selected dot grows instead.
    return _clickable(points) | {
        "type": "scatter",
        "mode": "markers",
        "marker": marker,
        "selected": {"marker": {"size": _DOT_SIZE + 6}},
        "unselected": {"marker": {"opacity": marker.get("opacity", 1)}},
    }


def _panel_traces(plot: Plot, layout: Layout, panel: int) -> list[Spec]:
    if isinstance(plot, CellPlot):
        return _cell_traces(plot, layout, panel)
    # Plotly draws no axes for a panel without a trace.
    traces = [_inert_trace([None], [None], mode="markers")]
    if isinstance(plot, ScatterPlot) and plot.diagonal:
        guide = {"color": _GREY, "width": 1, "dash": "dash"}
        traces.append(_inert_trace(plot.diagonal_ends, plot.diagonal_ends, mode="lines", line=guide))
    for series, points in plot.groups(panel).items():
        if isinstance(plot, RowPlot):
            traces += _row_traces(plot, layout, series, points)
        elif plot.joined:
            marker = {"color": series.colour, "symbol": series.symbol, "size": 6}
            line = {"mode": "lines+markers", "line": {"color": series.colour, "width": 1.8}}
            traces.append(_markers(points, marker) | line)
        else:
            marker = {"color": series.colour, "symbol": series.symbol, "size": 8, "opacity": 0.8}
            traces.append(_markers(points, marker))
    if isinstance(plot, RowPlot) and (gaps := plot.gaps(panel)):
        x, rightwards = plot.gap_anchor
        traces.append(
            _inert_trace(
                [x] * len(gaps),
                [gap.y for gap in gaps],
                mode="text",
                text=NO_VALUE_TEXT,
                textposition="middle right" if rightwards else "middle left",
                textfont={"size": 11, "color": _GREY},
                unselected={"textfont": {"color": _GREY}},
            )
        )
    return traces


def _row_traces(plot: RowPlot, layout: Layout, series: Series, points: Sequence[Point]) -> list[Spec]:
    # The page's background is unknown, so a line stops short of a hollow dot rather than hide behind it.
    radius = plot.x_scale.span / layout.grid.panel_width * _DOT_SIZE / 2
    intervals = [(point.y, *piece) for point in points for piece in _interval_pieces(point, radius)]
    if plot.bars:
        bars = {
            "type": "bar",
            "orientation": "h",
            "width": plot.thickness,
            "unselected": {"marker": {"opacity": 0.45}},
        }
        fill = {"marker": {"color": series.colour, "opacity": 0.85, "line": {"width": 0}}}
        # A dark line in a pale casing shows on any bar and on either theme.
        casing = _spans(intervals, "rgba(255,255,255,0.7)", 3.5)
        return [_clickable(points) | bars | fill, casing, _spans(intervals, "#2b3240", 1.5)]
    boxes = [(point.y, *point.box) for point in points if point.box]
    bands = [_spans(boxes, series.colour, _DOT_SIZE + 2) | {"opacity": 0.35}] if boxes else []
    if spread := [dot for point in points for dot in point.spread]:
        small = {"color": series.colour, "size": 5, "opacity": 0.6}
        bands.append(
            _inert_trace([x for x, _ in spread], [y for _, y in spread], mode="markers", marker=small)
        )
    marker = _marker(series.colour, [_symbol(series.symbol, point.filled) for point in points])
    return [*bands, _spans(intervals, series.colour, 1.6), _markers(points, marker)]


def _spans(spans: Sequence[tuple[float, float, float]], colour: str, width: float) -> Spec:
    """Return one trace of horizontal lines, each given as its height, left end and right end."""
    x = [end for _, left, right in spans for end in (left, right, None)]
    y = [end for height, _, _ in spans for end in (height, height, None)]
    return _inert_trace(x, y, mode="lines", line={"color": colour, "width": width})


def _interval_pieces(point: Point, radius: float) -> list[tuple[float, float]]:
    if point.interval is None:
        return []
    if point.filled:
        return [point.interval]
    low, high = point.interval
    pieces = [(low, min(high, point.x - radius)), (max(low, point.x + radius), high)]
    return [(start, end) for start, end in pieces if start < end]


def _cell_traces(plot: CellPlot, layout: Layout, panel: int) -> list[Spec]:
    cells = plot.cells_in(panel)
    shape = {"type": "heatmap", "x0": 0, "dx": 1, "y0": 0, "dy": 1, "xgap": 2, "ygap": 2, "hoverinfo": "skip"}

    def matrix(values: dict[tuple[int, int], float]) -> list[list[float | None]]:
        return [[values.get((x, y)) for x in range(len(plot.columns))] for y in range(len(plot.rows))]

    traces: list[Spec] = []
    if known := {(cell.x, cell.y): cell.value for cell in cells if not math.isnan(cell.value)}:
        traces.append(shape | {"z": matrix(known), "coloraxis": "coloraxis"})
    if unknown := {(cell.x, cell.y): 1.0 for cell in cells if math.isnan(cell.value)}:
        grey = {"colorscale": [[0, NO_VALUE], [1, NO_VALUE]], "showscale": False}
        traces.append(shape | grey | {"z": matrix(unknown)})

    by_ink: dict[str, list[Cell]] = {}
    for cell in cells:
        if layout.cell_texts.get(cell.text):
            by_ink.setdefault(ink_on(plot.scale.colour(cell.value)), []).append(cell)
    traces += [
        _inert_trace(
            [cell.x for cell in inked],
            [cell.y for cell in inked],
            mode="text",
            text=[escaped(layout.cell_texts[cell.text]) for cell in inked],
            textfont={"color": ink, "size": layout.cell_font},
            unselected={"textfont": {"color": ink}},
        )
        for ink, inked in by_ink.items()
    ]
    # Heat maps emit no selections. Unseen bars do, and unlike markers they cover a cell at any width.
    targets = {
        "type": "bar",
        "orientation": "h",
        "base": [cell.x - 0.5 for cell in cells],
        "x": [1] * len(cells),
        "width": 1,
        "marker": {"color": _CLEAR, "opacity": 0, "line": {"color": _SELECTED_CELL, "width": 3}},
        "selected": {"marker": {"opacity": 1}},
        "unselected": {"marker": {"opacity": 0}},
    }
    return [*traces, _clickable(cells) | targets]
