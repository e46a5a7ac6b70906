"""What a map of circles shows: their places, their sizes, and the part of the world to frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from recaudit.charts.forms import PointMap
from recaudit.charts.plotting.figure_columns import levels, numbers
from recaudit.charts.plotting.label_placing import Label, Spot, place_labels
from recaudit.charts.plotting.labels import number_text
from recaudit.charts.plotting.map_plot import Frame, polygons
from recaudit.charts.plotting.sizing import Medium

CIRCLE_OPACITY = 0.6
_LEAST_SIZE = 0.17  # of the largest radius, so that a rare pick does not look like a place with none


class Circle(NamedTuple):
    row: int  # its position in the figure's data
    name: str
    position: tuple[float, float]  # longitude, latitude
    size: float  # its radius, as a share of the largest; 0 for a value of 0


@dataclass(frozen=True, kw_only=True)
class CirclePlot:
    panels: dict[str, list[Circle]]  # in drawing order: zeros, then the largest first
    size_keys: dict[str, float]  # a value as text → its size
    boundary: BaseGeometry | None
    frame: Frame

    def labels(
        self,
        panel: str,
        on_panel: Callable[[np.ndarray], np.ndarray],
        height: float,
        medium: Medium,
        largest_radius: float,
    ) -> list[tuple[Spot, Label]]:
        """Name the largest circles. `on_panel` projects longitudes and latitudes."""
        spots = []
        for circle in self.panels[panel]:
            x, y = on_panel(np.array(circle.position)) if circle.size else (0, 0)
            if 0 < x < medium.width and 0 < y < height:
                spots.append(Spot(circle.name, x, y, largest_radius * circle.size))
        labels = place_labels(spots, (medium.width, height), medium, most=len(spots), quickly=True)
        return [(spots[label.spot], label) for label in labels]


def circle_plot_of(figure: PointMap) -> CirclePlot | None:
    """Lay out the figure's map. Return None if no place has a position and a value."""
    values = numbers(figure, figure.value)
    names, panel_of = levels(figure, figure.place), levels(figure, figure.panel)
    positions = list(zip(numbers(figure, figure.longitude), numbers(figure, figure.latitude), strict=True))
    rows = [row for row, value in enumerate(values) if not math.isnan(value + sum(positions[row]))]
    if not rows:
        return None
    largest = max(values[row] for row in rows)

    def size(value: float) -> float:
        return max(math.sqrt(value / largest), _LEAST_SIZE) if value > 0 else 0.0

    panels: dict[str, list[Circle]] = {panel_of[row]: [] for row in rows}
    for row in sorted(rows, key=lambda row: (values[row] > 0, -values[row])):
        panels[panel_of[row]].append(Circle(row, names[row], positions[row], size(values[row])))
    # The Aleutians cross the 180th meridian, and would stretch the frame around the world.
    shapes = [*polygons(figure.boundary), *shapely.points([positions[row] for row in rows])]
    western = [shape for shape in shapes if shape.bounds[0] < 0] or shapes
    keys = [float(f"{largest / divisor:.1g}") for divisor in (1.4, 5, 20)] if largest > 0 else []
    return CirclePlot(
        panels=panels,
        size_keys={number_text(value): size(value) for value in keys},
        boundary=figure.boundary if polygons(figure.boundary) else None,
        frame=Frame(*shapely.total_bounds(western).tolist()).grown(0.04),
    )
