"""What a user may choose about a figure's file: its width, order and labels, and a plain style for print."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from recaudit.analysis.core.selection import listed
from recaudit.charts.forms import Figure
from recaudit.data.errors import BadSelectionError

USUAL_WIDTH = 7.0
_LEAST_WIDTH, _MOST_WIDTH = 3.0, 20.0
_INCHES = {"": 1, "in": 1, "mm": 1 / 25.4, "cm": 1 / 2.54, "pt": 1 / 72}
_NAMING = ("panel", "series", "category", "row", "column", "label")  # a form's columns of printed names
_TITLES = ("value_label", "x_label", "y_label")
_JOINT = " · "
_AROUND = re.compile(r"([^:]+: )?(.*?)( buyers)?( \(n = .*\))?", re.DOTALL)  # what figures add to a level


@dataclass(frozen=True)
class Style:
    plain: bool = False  # without the title and the notes, which then make the caption
    width: float = USUAL_WIDTH  # inches
    order: Sequence[str] = ()  # names that come first, wherever they are used
    labels: Mapping[str, str] = field(default_factory=dict)  # a name or an axis title → what to print


def read_width(given: str | float | None) -> float:
    """Return the inches of a number, or of text such as "85mm"."""
    if given is None:
        return USUAL_WIDTH
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(in|mm|cm|pt|)", str(given).strip().lower())
    inches = float(found[1]) * _INCHES[found[2]] if found else 0
    if not _LEAST_WIDTH <= inches <= _MOST_WIDTH:
        raise BadSelectionError(
            f'A width is {_LEAST_WIDTH:g} to {_MOST_WIDTH:g} inches, as in 3.5, 89mm or 17cm, not "{given}".'
        )
    return inches


def names_in(figure: Figure) -> list[str]:
    """Return the names that can be ordered or labelled: whole, and without what the figure added to a level."""
    if figure.data.empty:
        return []
    texts = [str(text) for column in _columns(figure) for text in figure.data[column].dropna().unique()]
    parts = [part for text in texts for part in text.split(_JOINT)]
    return list(dict.fromkeys([*(_level_in(part) for part in parts), *parts, *texts]))


def restyled(figure: Figure, style: Style) -> Figure:
    """Return the figure in the style's order, with its labels."""
    if not (style.order or style.labels):
        return figure
    titles = {name: getattr(figure, name) for name in _TITLES if hasattr(figure, name)}
    _require_known(style.order, names_in(figure))
    _require_known(list(style.labels), [*titles.values(), *names_in(figure)])
    data, columns = figure.data, _columns(figure)
    places = {name: place for place, name in enumerate(style.order)}
    for column in reversed(columns):
        ranks = {text: _rank(str(text), places) for text in data[column].unique()}
        if any(place < len(places) for rank in ranks.values() for place in rank):
            ordered = sorted(ranks, key=ranks.__getitem__)
            data = data.iloc[pd.Index(ordered).get_indexer(data[column]).argsort(kind="stable")]
    relabel = _relabelling(style.labels)
    changed = {column: data[column].map(relabel, na_action="ignore") for column in columns}
    for column, texts in changed.items():
        if texts.nunique() < data[column].nunique():
            raise BadSelectionError("Two names would get the same label, and could not be told apart.")
    parts: dict[str, Any] = {name: style.labels.get(title, title) for name, title in titles.items()}
    if colours := getattr(figure, "colours", None):
        parts["colours"] = {relabel(name): colour for name, colour in colours.items()}
    return replace(figure, data=data.assign(**changed).reset_index(drop=True), **parts)


def _columns(figure: Figure) -> list[str]:
    return list(dict.fromkeys(filter(None, (getattr(figure, name, None) for name in _NAMING))))


def _level_in(part: str) -> str:
    found = _AROUND.fullmatch(part)
    return found[2] if found else part


def _rank(text: str, places: Mapping[str, int]) -> tuple[int, ...]:
    if text in places:
        return (places[text],)
    return tuple(places.get(part, places.get(_level_in(part), len(places))) for part in text.split(_JOINT))


def _relabelling(labels: Mapping[str, str]) -> Callable[[Any], str]:
    def of_part(part: str) -> str:
        if part in labels or not (found := _AROUND.fullmatch(part)) or found[2] not in labels:
            return labels.get(part, part)
        return labels[found[2]] + (found[4] or "")

    return lambda text: labels.get(str(text)) or _JOINT.join(map(of_part, str(text).split(_JOINT)))


def _require_known(given: Sequence[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise BadSelectionError(f'The figure shows nothing called "{name}". It shows: {listed(known)}.')
