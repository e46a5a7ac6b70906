"""Draws the figures that a table declares."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, listed
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import picked_from
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.findings.ranking import findings_of
from recaudit.analysis.findings.sentences import is_of_two_factors
from recaudit.charts.figures.prompt_gaps import prompt_gap_dots
from recaudit.charts.forms import Dots, Figure, NamedMap, Recipe
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot


def figure_function(name: str) -> Callable[..., Any]:
    return pkgutil.resolve_name(f"{__package__}.{name}")


def figure_of(result: Result, measure: str | None = None) -> Figure:
    """Return the table's standard figure, of this measure or else of its first."""
    name, drawing = result.table.name, result.table.drawing
    if result.frame.empty:
        raise BadSelectionError("The selection leaves nothing to draw.")
    if drawing is None:
        drawn = ", ".join(table.name for table in kind_of(result.snapshot).tables if table.drawing)
        raise BadSelectionError(f"{name} has no figure. These tables have one: {drawn}.")
    if drawing.choices is None:
        return figure_function(drawing.standard)(result)
    return figure_function(drawing.standard)(result, require_measure(result, measure))


def require_measure(result: Result, measure: str | None, choices: Sequence[str] = ()) -> str:
    """Return the measure or else the first choice. The choices are the table's own unless they are given."""
    drawing = result.table.drawing
    choices = choices or (drawing.choices(result) if drawing and drawing.choices else [""])
    if measure and measure not in choices:
        known = listed([choice for choice in choices if choice])
        raise BadSelectionError(f'{result.table.name} has no measure "{measure}". Its measures are: {known}.')
    return measure or choices[0]


def figures_of_finding(snapshot: Snapshot, selection: Selection, number: int) -> list[Figure]:
    """Return the figures of one finding, and last its map of names, if it has one.

    Findings that hold are numbered from 1, and the other differences follow.
    """
    found = findings_of(snapshot, selection)
    finding = [*found.leading, *found.unsettled][number - 1]
    return [
        replace(figure, recipe=Recipe("finding", snapshot, selection, None, {"number": number, "part": part}))
        for part, figure in enumerate([*finding_figures(finding), *_named_map(finding)], 1)
    ]


def picture_of_finding(snapshot: Snapshot, selection: Selection, number: int) -> Figure:
    """Return the figure that shows the finding at a glance."""
    return figures_of_finding(snapshot, selection, number)[-1]


def _named_map(finding: Finding) -> list[Figure]:
    return list(islice((each for each in _maps(finding) if isinstance(each, NamedMap)), 1))


def finding_figures(finding: Finding) -> list[Figure]:
    """Return each prompt's own gap, for a finding that has them, and the table's own figure if it says more."""
    result, row = finding.result, finding.row
    if "holds" not in row or is_of_two_factors(row):
        return [finding_figure(finding)]
    gaps, own = prompt_gap_dots(result, row), finding_figure(finding.largest_city or finding)
    is_by_city = "city" in own.data and own.data["city"].nunique() > 1
    has_the_same_dots = isinstance(own, Dots) and not is_by_city
    return [gaps] if has_the_same_dots else [gaps, own]


def finding_figure(finding: Finding) -> Figure:
    drawing = finding.result.table.drawing
    return (
        figure_function(drawing.of_finding)(finding)
        if drawing and drawing.of_finding
        else figure_of(finding.result)
    )


def finding_maps(finding: Finding) -> list[Figure]:
    return list(_maps(finding))


def _maps(finding: Finding) -> Iterator[Figure]:
    drawing = finding.result.table.drawing
    mapped = finding.largest_city or finding
    maps = (figure_function(name)(mapped) for name in (drawing.maps_of_finding if drawing else ()))
    picked = picked_from(mapped.result, mapped.row) if "holds" in mapped.row else ""
    marks = [f"The city was picked for its gap. {picked}"] if picked else []
    marks += ["This difference is not shown to be steering."] if finding.unsettled else []
    return (replace(figure, marks=(*figure.marks, *marks)) for figure in maps if figure)


def overview_figure(result: Result) -> Figure | None:
    drawing = result.table.drawing
    return (
        figure_function(drawing.overview)(result)
        if drawing and drawing.overview and len(result.frame)
        else None
    )
