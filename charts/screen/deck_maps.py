"""Draws maps and their legend on screen, with pydeck."""

import math
from functools import partial
from html import escape
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pydeck
import shapely
from pydeck.bindings.json_tools import serialize
from shapely.geometry.base import BaseGeometry

from recaudit.charts.colours import CIRCLE, HATCHING, INK, NO_VALUE, OUTLINE, REFERENCE, ROAD, rgb
from recaudit.charts.forms import AreaMap, PointMap
from recaudit.charts.plotting.circle_plot import CIRCLE_OPACITY, Circle, CirclePlot, circle_plot_of
from recaudit.charts.plotting.labels import NO_VALUE_TEXT, NOTHING_TO_SHOW, number_text
from recaudit.charts.plotting.map_plot import (
    BOUNDARY_TEXT,
    OUTSIDE_TEXT,
    ROADS_TEXT,
    Frame,
    MapPlot,
    map_plot_of,
    polygons,
)
from recaudit.charts.screen.map_names import FONT, name_medium
from recaudit.data.places.projection import KM_PER_DEGREE

AREAS_LAYER = "areas"

_Layers = dict[str, list[pydeck.Layer]]  # by panel

_WORLD_PIXELS = 512  # deck.gl's width of the world at zoom 0
_HATCH_PIXELS = 7
_NAME_PIXELS = 11
_LARGEST_RADIUS = 15  # pixels
_ZERO_RADIUS = 1.4
_LEGEND_ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:2px 22px;font-size:13px"
_TOOLTIP = {
    "text": "{tooltip}",
    "style": {
        # Pinned to the corner: following the pointer, it is cut off at the edge of a small map.
        "transform": "none",
        "maxWidth": "85%",
        "padding": "5px 8px",
        "borderRadius": "4px",
        "fontSize": "12px",
        "lineHeight": "1.35",
        "color": "#ffffff",
        "backgroundColor": "rgba(28,35,48,0.88)",
    },
}


class CompactDeck(pydeck.Deck):
    def to_json(self) -> str:
        # pydeck indents by default, which makes outlines several times larger and slower to send.
        return str(serialize(self, compact=True))


def decks(
    figure: AreaMap | PointMap, *, street_map: bool = False, width: int, height: int
) -> dict[str, pydeck.Deck]:
    """Return a map per panel (under "" if there are no panels), fitted to `width` by `height` pixels.

    The layer "areas" can be picked, and each of its features has the property `area`. Nothing is
    fetched from outside unless `street_map` is set.
    """
    plot = circle_plot_of(figure) if isinstance(figure, PointMap) else map_plot_of(figure)
    view = _fitted_view(plot.frame, width, height) if plot else pydeck.ViewState(0, 0, zoom=1)
    pixel = 360 / (_WORLD_PIXELS * 2**view.zoom)  # in degrees of longitude
    if isinstance(plot, CirclePlot):
        panels = _circle_layers(figure, plot, pixel)
    elif plot:
        panels = _area_layers(figure, plot, pixel, opacity=190 if street_map else 255)
    else:
        panels = {"": [_areas_layer([]), _nothing_to_show_layer()]}
    for panel, layers in panels.items():
        layers += _name_layers(plot, panel, view, pixel, (width, height)) if plot else []
    # With no style, Streamlit picks streets to match its theme; with no provider, it fetches none.
    base = {"map_provider": "carto", "map_style": None} if street_map and plot else {"map_provider": None}
    return {
        panel: CompactDeck(
            layers, initial_view_state=view, width=width, height=height, tooltip=_TOOLTIP, **base
        )
        for panel, layers in panels.items()
    }


def _area_layers(figure: AreaMap | PointMap, plot: MapPlot, pixel: float, *, opacity: int) -> _Layers:
    geometries = {area: _geojson(shape, pixel) for area, shape in plot.shapes.items()}
    overlays = _overlays(plot, pixel)
    details = {label: figure.data[column].tolist() for column, label in figure.tooltip.items()}

    def feature(panel: str, area: str) -> dict[str, Any]:
        value = plot.value(panel, area)
        entries = {figure.value_label: value}
        if (row := plot.rows[panel].get(area)) is not None:
            entries |= {label: column[row] for label, column in details.items()}
        properties = {
            "area": area,
            "fill": [*rgb(plot.scale.colour(value)), opacity],
            "tooltip": _tooltip(f"{area} ({OUTSIDE_TEXT})" if area in plot.outside else area, entries),
        }
        return {"type": "Feature", "geometry": geometries[area], "properties": properties}

    return {
        panel: [_areas_layer([feature(panel, area) for area in plot.shapes]), *overlays]
        for panel in plot.rows
    }


def _name_layers(
    plot: MapPlot | CirclePlot, panel: str, view: pydeck.ViewState, pixel: float, size: tuple[int, int]
) -> list[pydeck.Layer]:
    """Return names, each tied to a dot. They shrink as the map is zoomed out, so that they never collide."""
    step = np.array([pixel, pixel * math.cos(math.radians(view.latitude))])
    corner = (view.longitude, view.latitude) - step * size / 2
    labels = (
        partial(plot.labels, largest_radius=_LARGEST_RADIUS) if isinstance(plot, CirclePlot) else plot.labels
    )
    named = labels(panel, lambda at: (at - corner) / step, size[1], name_medium(size[0], _NAME_PIXELS))
    if not named:
        return []

    def at(*position: float) -> list[float]:
        return np.round(corner + step * position, 5).tolist()

    # Every name has a line, because zooming in moves it away from its dot.
    ties = [[at(spot.x, spot.y), at(*label.nearest_to(spot))] for spot, label in named]
    ink, white = list(rgb(INK)), [255, 255, 255]
    dots = pydeck.Layer(
        "ScatterplotLayer",
        [{"position": at(spot.x, spot.y)} for spot, _ in named],
        id="named",
        get_position="position",
        get_radius=2.2,
        radius_units="'pixels'",
        get_fill_color=ink,
        stroked=True,
        get_line_color=white,
        line_width_min_pixels=0.8,
        line_width_max_pixels=0.8,
    )
    names = pydeck.Layer(
        "TextLayer",
        [{"position": at(*label.centre), "text": label.text} for _, label in named],
        id="names",
        get_size=_NAME_PIXELS * step[1] * KM_PER_DEGREE * 1000,
        size_units="'meters'",
        size_max_pixels=_NAME_PIXELS + 2,
        get_color=ink,
        font_family=f"'{FONT}'",
        character_set="'auto'",
        background=True,
        get_background_color=[*white, 215],
    )
    return [_lines_layer("ties", ties, INK, 0.8), dots, names]


def legend_html(figure: AreaMap | PointMap) -> str:
    """Return the colour bar and keys, for `st.html`. Text takes the page's colour, so it suits both themes."""
    if isinstance(figure, PointMap) and (circles := circle_plot_of(figure)):
        return f'<div style="{_LEGEND_ROW}">{_circle_legend(figure, circles)}</div>'
    if isinstance(figure, AreaMap) and (areas := map_plot_of(figure)):
        return f'<div style="{_LEGEND_ROW}">{_area_legend(figure, areas)}</div>'
    return f"<div>{NOTHING_TO_SHOW}</div>"


def _area_legend(figure: AreaMap, plot: MapPlot) -> str:
    tick_mark = f"linear-gradient({OUTLINE},{OUTLINE}) top/1px 4px no-repeat"
    ticks = "".join(
        f'<span style="position:absolute;left:{plot.scale.fraction(value):.2%};transform:translateX(-50%);'
        f'white-space:nowrap;padding-top:3px;background:{tick_mark}">{text}</span>'
        for value, text in plot.scale.ticks(6).items()
    )
    bar = (
        f'<div style="flex:0 1 380px"><div>{escape(figure.value_label)}</div><div style="margin:3px 8px 0">'
        f'<div style="height:10px;background:linear-gradient(to right,{",".join(plot.scale.ramp)})"></div>'
        f'<div style="position:relative;height:22px">{ticks}</div></div></div>'
    )
    hatching = f"repeating-linear-gradient(135deg,{HATCHING} 0 1px,#f1f4f6 1px 4px)"
    limits = f"linear-gradient({INK},{INK}) center/100% 2px no-repeat #f1f4f6"
    road = f"linear-gradient({ROAD},{ROAD}) center/100% 1px no-repeat"
    keys = "".join(
        f'<div><span style="display:inline-block;width:18px;height:12px;margin-right:6px;'
        f'vertical-align:-1px;background:{background}"></span>{text}</div>'
        for applies, background, text in (
            (plot.has_gaps, NO_VALUE, NO_VALUE_TEXT),
            (bool(plot.outside), hatching, OUTSIDE_TEXT),
            (plot.boundary is not None, limits, BOUNDARY_TEXT),
            (bool(plot.roads), road, ROADS_TEXT),
        )
        if applies
    )
    notes = "".join(f'<div style="flex-basis:100%;opacity:.75">{escape(note)}</div>' for note in plot.notes)
    return bar + keys + notes


def _circle_layers(figure: AreaMap | PointMap, plot: CirclePlot, pixel: float) -> _Layers:
    outline = [_lines_layer("boundary", _rings(plot.boundary, pixel), OUTLINE, 1)] if plot.boundary else []
    labels = {figure.value: figure.value_label, **figure.tooltip}
    details = {label: figure.data[column].tolist() for column, label in labels.items()}

    def mark(circle: Circle) -> dict[str, Any]:
        return {
            "position": circle.position,
            "radius": round(_LARGEST_RADIUS * circle.size, 2) or _ZERO_RADIUS,
            "fill": [*rgb(CIRCLE if circle.size else REFERENCE), round(255 * CIRCLE_OPACITY)],
            "tooltip": _tooltip(
                circle.name, {label: column[circle.row] for label, column in details.items()}
            ),
            "properties": {"area": circle.name},
        }

    def layer(circles: list[Circle]) -> pydeck.Layer:
        style = {"get_position": "position", "get_radius": "radius", "get_fill_color": "fill"}
        marks = [mark(circle) for circle in circles]
        return pydeck.Layer(
            "ScatterplotLayer", marks, id=AREAS_LAYER, pickable=True, radius_units="'pixels'", **style
        )

    return {panel: [*outline, layer(circles)] for panel, circles in plot.panels.items()}


def _circle_legend(figure: PointMap, plot: CirclePlot) -> str:
    sizes = [(text, _LARGEST_RADIUS * size, CIRCLE) for text, size in plot.size_keys.items()]
    keys = "".join(
        f'<div><span style="display:inline-block;width:{2 * radius:.1f}px;height:{2 * radius:.1f}px;'
        f"border-radius:50%;margin-right:6px;vertical-align:middle;opacity:{CIRCLE_OPACITY};"
        f'background:{colour}"></span>{escape(text)}</div>'
        for text, radius, colour in [*sizes, (figure.zero_label, _ZERO_RADIUS + 0.5, REFERENCE)]
    )
    return f"<div>{escape(figure.value_label)}</div>{keys}"


def _nothing_to_show_layer() -> pydeck.Layer:
    return pydeck.Layer(
        "TextLayer",
        [{"position": [0, 0], "text": NOTHING_TO_SHOW}],
        id="notice",
        get_size=15,
        get_color=list(rgb(OUTLINE)),
        font_family="'sans-serif'",
    )


def _fitted_view(frame: Frame, width: int, height: int) -> pydeck.ViewState:
    """Fit the frame exactly, in Web Mercator. pydeck's compute_view knows only whole zoom levels."""
    south, north = (math.asinh(math.tan(math.radians(edge))) for edge in (frame.south, frame.north))
    world_pixels = min(width * 360 / (frame.east - frame.west), height * math.tau / (north - south))
    return pydeck.ViewState(
        longitude=(frame.west + frame.east) / 2,
        latitude=math.degrees(math.atan(math.sinh((south + north) / 2))),
        zoom=math.log2(world_pixels / _WORLD_PIXELS),
    )


def _geojson(shape: BaseGeometry, pixel: float) -> dict[str, Any]:
    """Return the shape with only as much detail as shows after zooming in a few times."""
    rings = [
        [np.round(ring.coords, 5).tolist() for ring in (polygon.exterior, *polygon.interiors)]
        for polygon in polygons(shape.simplify(pixel / 8))
    ]
    return {"type": "MultiPolygon", "coordinates": rings}


def _rings(shape: BaseGeometry, pixel: float) -> list[Any]:
    return [ring for polygon in _geojson(shape, pixel)["coordinates"] for ring in polygon]


def _areas_layer(features: list[dict[str, Any]]) -> pydeck.Layer:
    return pydeck.Layer(
        "GeoJsonLayer",
        features,
        id=AREAS_LAYER,
        pickable=True,
        auto_highlight=True,
        highlight_color=[28, 35, 48, 60],
        get_fill_color="properties.fill",
        get_line_color=list(rgb(OUTLINE)),
        get_line_width=0.6,
        line_width_units="'pixels'",
    )


def _overlays(plot: MapPlot, pixel: float) -> list[pydeck.Layer]:
    layers = []
    if plot.roads:
        roads = [np.round(road, 4).tolist() for road in plot.roads]
        layers += [
            _lines_layer("roads-casing", roads, "#ffffff", 1.8),
            _lines_layer("roads", roads, ROAD, 0.8),
        ]
    if plot.outside:
        across, up = plot.frame.km_per_degree
        hatches = [
            line
            for area in sorted(plot.outside)
            for line in _hatching(plot.shapes[area], pixel * _HATCH_PIXELS, slope=across / up)
        ]
        layers.append(_lines_layer("outside", hatches, HATCHING, 0.8))
    if plot.boundary is not None:
        rings = _rings(plot.boundary, pixel)
        # The pale casing keeps the dark line visible on a dark page.
        layers.append(_lines_layer("boundary-casing", rings, "#ffffff", 2.8))
        layers.append(_lines_layer("boundary", rings, INK, 1.3))
    return layers


def _hatching(shape: BaseGeometry, spacing: float, *, slope: float) -> list[Any]:
    """Return diagonal strokes across the shape, which line up with those of its neighbours."""
    west, south, east, north = shape.bounds
    first, last = math.floor((west - north / slope) / spacing), math.ceil((east - south / slope) / spacing)
    strokes = shapely.MultiLineString(
        [[(step * spacing + y / slope, y) for y in (south, north)] for step in range(first, last + 1)]
    )
    pieces = shapely.get_parts(strokes.intersection(shapely.make_valid(shape)))
    return [np.round(piece.coords, 5).tolist() for piece in pieces if piece.length > 0]


def _lines_layer(name: str, paths: list[Any], colour: str, pixels: float) -> pydeck.Layer:
    return pydeck.Layer(
        "PathLayer",
        [{"path": path} for path in paths],
        id=name,
        pickable=False,
        get_color=list(rgb(colour)),
        get_width=pixels,
        width_units="'pixels'",
        joint_rounded=True,
    )


def _tooltip(heading: str, entries: dict[str, Any]) -> str:
    return "\n".join([heading, *(f"{label}: {_entry_text(entry)}" for label, entry in entries.items())])


def _entry_text(entry: Any) -> str:
    if pd.isna(entry):
        return NO_VALUE_TEXT
    if isinstance(entry, bool):
        return "yes" if entry else "no"
    return number_text(float(entry)) if isinstance(entry, Real) else str(entry)
