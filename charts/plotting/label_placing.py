"""Places names beside their marks, clear of each other, of every mark and of the panel's edges.

Lengths are in the medium's unit, from the panel's bottom left corner.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from recaudit.charts.plotting.labels import fit_labels, line_count, widest
from recaudit.charts.plotting.sizing import Medium

Box = tuple[float, float, float, float]  # left, bottom, right, top
Position = tuple[float, float]
Leader = tuple[Position, Position]

LINE_HEIGHT = 1.2  # in ems
_WIDEST = 11.5  # ems, beyond which a name takes a second line
_STEP = 0.36  # ems between the places that are tried in each direction
_FURTHEST = 7  # ems from its mark to its middle
_CANDIDATES = 300
_LONG_STRIDE = 2.2  # times those two, for a name that finds no room nearby
_BERTH = 0.6  # ems within which a name seems to belong to a mark
_GOOD_ENOUGH, _NEAR_ENOUGH = 0.6, 2.5  # ems of cost: to try no other direction, and to keep the berth
_AWKWARD, _MISLEADING = 5, 11  # ems of cost: to try another round, and to go without the name
_SPACE = 0.8  # ems between two names on a line, which would otherwise read as one
_MOST_ROUNDS, _MOST_NAMES_FOR_ROUNDS = 4, 24  # rounds of more names would slow the screen
_MOST_NAMES_QUICKLY = 6  # in one round, for a screen that is redrawn at every filter
_LEADING = 5  # so many of the first names are never given up for others
_DIRECTIONS = ["east", "west", "north", "south", "northeast", "southeast", "northwest", "southwest"]


class Spot(NamedTuple):
    name: str
    x: float
    y: float
    radius: float


class Label(NamedTuple):
    spot: int  # its position among the spots
    text: str
    box: Box
    leader: Leader | None = None  # from the mark's edge to the box, where it could be mistaken

    @property
    def centre(self) -> Position:
        left, bottom, right, top = self.box
        return (left + right) / 2, (bottom + top) / 2

    def nearest_to(self, spot: Spot) -> Position:
        left, bottom, right, top = self.box
        return min(max(spot.x, left), right), min(max(spot.y, bottom), top)


def place_labels(
    spots: Sequence[Spot],
    size: Position,
    medium: Medium,
    *,
    most: int,
    keep_clear: Sequence[Box] = (),
    quickly: bool = False,
) -> list[Label]:
    """Label up to `most` spots, as far as there is room. They come in the order of their importance."""
    em = medium.em
    most = min(most, _MOST_NAMES_QUICKLY) if quickly else most
    names = [spot.name for spot in spots[: 2 * most]]  # the later ones stand in for those without room
    first = list(range(min(most, len(spots))))
    texts = fit_labels(names, _WIDEST * em, medium.text_width, max_lines=2)
    marks = np.array([spot[1:] for spot in spots])

    def label_in_turn(order: Sequence[int]) -> dict[int, tuple[float, Label]]:
        placed: dict[int, tuple[float, Label]] = {}
        for place in order:
            if len(placed) == most:
                break
            labels = [label for _, label in placed.values()]
            if best := _best_label(place, texts[place], spots, marks, labels, keep_clear, size, medium):
                placed[place] = best
        return placed

    def badness(placed: dict[int, tuple[float, Label]]) -> tuple[int, int, float]:
        unnamed = [place for place in first if place not in placed]
        return sum(place < _LEADING for place in unnamed), len(unnamed), sum(c for c, _ in placed.values())

    # A mark inside a cluster has few ways out, so those that fared badly go first in the next round.
    order = first
    rounds: list[dict[int, tuple[float, Label]]] = []  # twice as many while a name is left out
    while len(rounds) < (2 if rounds and min(map(badness, rounds))[1] else 1) * _MOST_ROUNDS:
        rounds.append(placed := label_in_turn([*order, *range(len(first), len(texts))]))
        costs = {place: placed[place][0] if place in placed else math.inf for place in order}
        hard = sorted((place for place in order if costs[place] > _AWKWARD * em), key=lambda p: -costs[p])
        if len(spots) > _MOST_NAMES_FOR_ROUNDS:
            hard = [place for place in hard if place < _LEADING and place not in placed]
        if quickly or not hard:
            break
        order = [*hard, *(place for place in order if place not in hard)]
    return [label for _, (_, label) in sorted(min(rounds, key=badness).items())]


def _best_label(
    place: int,
    text: str,
    spots: Sequence[Spot],
    marks: np.ndarray,
    labels: Sequence[Label],
    keep_clear: Sequence[Box],
    size: Position,
    medium: Medium,
) -> tuple[float, Label] | None:
    """Return the clearest label that the other labels leave room for, with its cost."""
    em = medium.em
    extent = widest([text], medium.text_width), line_count([text]) * LINE_HEIGHT * em
    taken = [*keep_clear, *(label.box for label in labels)]
    spaced = np.reshape(taken, (-1, 4)) + np.array([-1, 0, 1, 0]) * _SPACE * em
    leaders = [label.leader for label in labels if label.leader]
    options: list[tuple[float, Label]] = []
    # A name that touches another mark seems to be that mark's, so it is tried with room around those first.
    for berth, stride in ((_BERTH * em, 1), (0, 1), (_BERTH * em, _LONG_STRIDE)):
        if options and stride > 1:
            break
        reach = marks[:, 2:] + berth * (np.arange(len(spots)) != place)[:, None]
        obstacles = np.vstack([np.hstack([marks[:, :2] - reach, marks[:, :2] + reach]), spaced])
        for box in _free_boxes(spots[place], extent, obstacles, leaders, size, em, stride):
            cost, label = _judged(Label(place, text, box), spots[place], marks, taken, leaders, em)
            if cost < (math.inf if place < _LEADING else _MISLEADING * em):
                options.append((cost, label))
            if cost < _GOOD_ENOUGH * em:
                break
        if options and min(cost for cost, _ in options) < _NEAR_ENOUGH * em:
            break
    return min(options, key=lambda option: option[0], default=None)


def _free_boxes(
    spot: Spot,
    extent: Position,
    obstacles: np.ndarray,
    leaders: Sequence[Leader],
    size: Position,
    em: float,
    stride: float,
) -> Iterator[Box]:
    """Yield the nearest free box in each direction that has one."""
    from textalloc import overlap_functions as overlaps  # here, because it loads matplotlib

    offsets, by_direction = _candidates(extent, em, stride)
    boxes, inset, margin = offsets + np.tile((spot.x, spot.y), 2), 0.3 * em, 0.1 * em
    lows, highs = boxes[:, :2].min(axis=0) - margin, boxes[:, 2:].max(axis=0) + margin
    near = obstacles[(obstacles[:, 2:] >= lows).all(axis=1) & (obstacles[:, :2] <= highs).all(axis=1)]
    is_free = overlaps.inside_plot(inset, inset, size[0] - inset, size[1] - inset, boxes)
    is_free[is_free] = overlaps.non_overlapping_with_boxes(near, boxes[is_free], margin, margin)
    lines = np.reshape(leaders, (-1, 2, 2))
    lines = lines[(lines.max(axis=1) >= lows).all(axis=1) & (lines.min(axis=1) <= highs).all(axis=1)]
    if len(lines):
        is_free[is_free] = overlaps.non_overlapping_with_lines(
            lines.reshape(-1, 4), boxes[is_free], margin, margin
        )
    for nearest_first in by_direction:
        for found in nearest_first[is_free[nearest_first]][:1]:
            yield tuple(boxes[found].tolist())


@lru_cache(maxsize=2048)
def _candidates(extent: Position, em: float, stride: float) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the boxes to try around a mark at the origin, and for each direction which of them, in order."""
    from textalloc.candidates import generate_candidates

    step, furthest = stride * _STEP * em, stride * _FURTHEST * em
    each = [
        generate_candidates(*extent, 0, 0, step, step, furthest, furthest, _CANDIDATES, 0, [direction])
        for direction in _DIRECTIONS
    ]
    # Directions overlap, and a box need be checked only once.
    _, first, places = np.unique(np.vstack(each)[:, :2] @ (1, 1j), return_index=True, return_inverse=True)
    return np.vstack(each)[first], np.split(places, np.cumsum([len(boxes) for boxes in each])[:-1])


def _judged(
    label: Label, spot: Spot, marks: np.ndarray, taken: Sequence[Box], leaders: Sequence[Leader], em: float
) -> tuple[float, Label]:
    """Return how hard the label is to match with its mark, as a length, and the label with any leader it needs."""
    centres, radii = shapely.points(marks[:, :2]), marks[:, 2]
    others = np.arange(len(marks)) != label.spot
    gaps = shapely.distance(centres, shapely.box(*label.box)) - radii
    gap, has_rival = gaps[label.spot], (gaps[others] < min(gaps[label.spot] + 0.25 * em, _BERTH * em)).any()
    x, y = label.nearest_to(spot)
    # The corner of a name's box is blank, so a name set diagonally looks further off than it is.
    if x != spot.x and y != spot.y:
        corner_cost = _BERTH * em
    elif gap < _BERTH * em and not has_rival:
        return gap, label
    else:
        corner_cost = 0
    # Where marks overlap, the leader starts from the centre, to leave no doubt which is meant.
    overlapping = shapely.distance(centres, centres[label.spot]) < radii + spot.radius
    share = 0 if overlapping[others].any() else spot.radius / (gap + spot.radius)
    leader = (spot.x + (x - spot.x) * share, spot.y + (y - spot.y) * share), (x, y)
    line = shapely.LineString(leader)
    if any(line.intersects(shapely.box(*box)) for box in taken):
        return math.inf, label
    crossings = (shapely.distance(centres, line) < radii + 0.1 * em)[others].sum()
    crossings += sum(line.crosses(shapely.LineString(other)) for other in leaders)
    return gap + corner_cost + (2 * crossings + 3 * has_rival) * em, label._replace(leader=leader)
