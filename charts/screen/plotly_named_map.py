"""Draws the map of named places on screen, with plotly. A panel has a fixed size, and its unit is the pixel.

It needs no WebGL, of which a browser allows a page only a few maps.
"""

from collections.abc import Iterable
from html import escape

import numpy as np
import plotly.graph_objects as go

from recaudit.charts.colours import INK, OUTLINE, ROAD, UNSHADED, WATER, rim_of
from recaudit.charts.forms import NamedMap
from recaudit.charts.plotting.figure_columns import levels, numbers
from recaudit.charts.plotting.named_plot import (
    CROSS_RADIUS,
    ROAD_TEXT,
    UNSHADED_TEXT,
    WARNED_TEXT,
    WATER_TEXT,
    Mark,
    NamedPlot,
    Panel,
    named_plot_of,
    panel_names,
)
from recaudit.charts.screen.map_names import FONT, name_medium
from recaudit.charts.screen.plotly_charts import Spec, escaped
from recaudit.data.files.cell_text import counted

_EM = 11
_ALONE, _SIDE_BY_SIDE = 640, 420  # a panel's width
_HALO = ",".join(["0 0 2px #fff"] * 8)
_LEGEND_ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:2px 16px;font-size:13px"


def screen_plot_of(figure: NamedMap, room: int = _ALONE, *, quickly: bool = False) -> NamedPlot:
    width = _ALONE if len(panel_names(figure)) == 1 else _SIDE_BY_SIDE
    return named_plot_of(figure, name_medium(min(width, room), _EM), quickly=quickly)


def panel_figures(figure: NamedMap, plot: NamedPlot) -> list[go.Figure]:
    """Return a chart per panel. Each mark has the position of its row in `figure.data` as `customdata[0]`."""
    names = levels(figure, figure.label)
    picks, warnings = numbers(figure, figure.picks), numbers(figure, figure.warnings)

    def hover(row: int) -> str:
        counts = {"Recommended": picks[row], "Warned against": warnings[row]}
        lines = [f"{what} {counted(int(times), 'time')}" for what, times in counts.items() if times]
        return escaped("\n".join([names[row], *lines]))

    def markers(marks: list[Mark], rim: str, **marker: object) -> Spec:
        return {
            "type": "scatter",
            "mode": "markers",
            "x": [mark.x for mark in marks],
            "y": [mark.y for mark in marks],
            "marker": {"opacity": 1, "line": {"color": rim, "width": 0.9}, **marker},
            "customdata": [[mark.row] for mark in marks],
            "hovertext": [hover(mark.row) for mark in marks],
            "hoverinfo": "text",
            "unselected": {"marker": {"opacity": 1}},
        }

    def chart(panel: Panel) -> go.Figure:
        circles = sorted((mark for mark in panel.marks if mark.radius), key=lambda mark: -mark.radius)
        warned = [mark for mark in panel.marks if mark.warned]
        traces = [
            markers(
                circles, rim_of(panel.colour), color=panel.colour, size=[2 * mark.radius for mark in circles]
            ),
            markers(warned, "#ffffff", color=INK, symbol="x", size=2 * CROSS_RADIUS * _EM),
        ]
        leaders = [np.array(label.leader) for label in panel.labels if label.leader]
        texts = [
            _text(label.text, *label.centre, italic=not panel.marks[label.spot].radius)
            for label in panel.labels
        ]
        bar = plot.scale_bar
        hidden = {"visible": False, "fixedrange": True}
        layout = {
            "width": round(plot.width),
            "height": round(plot.height),
            "margin": {"l": 0, "r": 0, "t": 0, "b": 0, "pad": 0},
            "xaxis": hidden | {"range": [0, plot.width]},
            "yaxis": hidden | {"range": [0, plot.height]},
            "plot_bgcolor": UNSHADED,
            "showlegend": False,
            "hovermode": "closest",
            "hoverlabel": {"align": "left"},
            "shapes": [*backdrop, *([_lines(leaders, INK, 0.7) | {"layer": "above"}] if leaders else [])],
            "annotations": [*texts, _text(bar.text, bar.left, bar.y + 1.1 * _EM) | {"xanchor": "left"}],
        }
        return go.Figure(data=traces, layout=layout, _validate=False)

    backdrop = _backdrop(plot)
    return [chart(panel) for panel in plot.panels]


def heading_html(panel: Panel) -> str:
    name = f"{_key(f'background:{panel.colour};border-radius:50%', 11, 11)}<b>{escape(panel.name)}</b>"
    return (
        f'<div style="display:flex;justify-content:space-between;gap:12px"><span>{name if panel.name else ""}</span>'
        f'<span style="opacity:.7;white-space:nowrap">{panel.sample}</span></div>'
    )


def named_legend_html(figure: NamedMap, plot: NamedPlot) -> str:
    """Return the keys, for `st.html`. Text takes the page's colour, so it suits both themes."""

    def swatch(colour: str) -> str:
        return _key(f"background:{colour};box-shadow:0 0 0 .5px {OUTLINE}", 18, 12)

    bands = plot.bands | ({UNSHADED_TEXT: UNSHADED} if plot.has_unshaded else {})
    shading = [swatch(colour) + escape(name) for name, colour in bands.items()]
    keys = [
        _key(f"background:{OUTLINE};border-radius:50%", 2 * radius, 2 * radius) + text
        for text, radius in plot.size_keys.items()
    ]
    others = (
        (plot.has_warnings, f"<b>✕</b> {WARNED_TEXT}"),
        (bool(plot.roads), _key(f"background:{ROAD}", 18, 1) + ROAD_TEXT),
        (plot.has_water, swatch(WATER) + WATER_TEXT),
    )
    keys += [key for applies, key in others if applies]
    rows = [[f"<b>{escape(figure.backdrop.label)}</b>", *shading], keys] if shading else [keys]
    return "".join(
        f'<div style="{_LEGEND_ROW}">{"".join(f"<div>{key}</div>" for key in row)}</div>' for row in rows
    )


def _key(style: str, width: float, height: float) -> str:
    size = f"width:{width:.1f}px;height:{height:.1f}px"
    return f'<span style="display:inline-block;{size};margin-right:6px;vertical-align:middle;{style}"></span>'


def _backdrop(plot: NamedPlot) -> list[Spec]:
    shapes = [
        _lines(patch.rings, OUTLINE, 0.3 if patch.outlined else 0, end="Z") | {"fillcolor": patch.colour}
        for patch in plot.patches
    ]
    if plot.roads:
        shapes += [
            _lines(plot.roads, "#ffffff", 2.2) | {"opacity": 0.6},
            _lines(plot.roads, ROAD, 0.7) | {"opacity": 0.8},
        ]
    bar, rise = plot.scale_bar, plot.scale_bar.y + 0.3 * _EM
    ruler = np.array([(bar.left, rise), (bar.left, bar.y), (bar.right, bar.y), (bar.right, rise)])
    edge = np.array([(0, 0), (plot.width, 0), (plot.width, plot.height), (0, plot.height)])
    return [*shapes, _lines([ruler], INK, 1.2), _lines([edge], OUTLINE, 1.5, end="Z")]


def _lines(lines: Iterable[np.ndarray], colour: str, width: float, *, end: str = "") -> Spec:
    path = "".join("M" + "L".join(f"{x:.1f},{y:.1f}" for x, y in line.tolist()) + end for line in lines)
    return {"type": "path", "path": path, "layer": "below", "line": {"color": colour, "width": width}}


def _text(text: str, x: float, y: float, *, italic: bool = False) -> Spec:
    font = {
        "family": FONT,
        "size": _EM,
        "color": INK,
        "shadow": _HALO,
        "style": "italic" if italic else "normal",
    }
    place = {"x": x, "y": y, "xanchor": "center", "yanchor": "middle", "showarrow": False}
    return place | {"text": escaped(text), "font": font, "borderpad": 0, "borderwidth": 0}
