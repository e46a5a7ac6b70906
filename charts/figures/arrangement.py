"""What figures built from a named table share: captions, colours, and which factor goes where."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.holding import has_enough_prompts, holds_across
from recaudit.analysis.findings.trend import steps_of
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.matched.prompts import is_series
from recaudit.charts.colours import level_colours
from recaudit.charts.forms import Dots
from recaudit.data.files.cell_text import counted
from recaudit.data.references import default_reference

CATEGORY, PANEL = "_category", "_panel"  # columns made for drawing; a leading _ keeps them out of CSVs
MOST_PANELS, MOST_CATEGORIES, MOST_SERIES = 12, 60, 8
BOXES = (
    "The dot is the median, the band the middle half, and the line runs from the 5th to the 95th percentile."
)
EFFECT_READING = (
    "A pale band is the 95% interval for these exact prompts. A thin line is the one across prompts, where "
    "there are enough. A filled dot holds across prompts, after correcting for the number of tests."
)
_CHOICES = {
    ("zips", "all"): "Counts all of the city's {items}, with 0 for those never recommended.",
    ("zips", "recommended"): "Counts only the recommended {items}.",
    ("pooled", True): "The prompts are pooled.",
    ("pooled", False): "Each prompt is measured alone, then averaged.",
    ("equal_sizes", True): "Sampled to equal numbers of responses.",
    ("as_written", True): "Each spelling counts apart.",
    ("genres", "paper"): "Genres: the paper's list.",
    ("genres", "data"): "Genres: the data's own.",
}
_QUIET = {"no evidence": "No evidence", "too few": "Too few responses to tell"}


def captions(result: Result, *marks: str, responses: int | None = None) -> dict[str, Any]:
    filters = result.selection.describe()
    sample = (
        f"{result.snapshot.audit.name}: n = "
        f"{counted(result.responses if responses is None else responses, 'response')}"
    )
    sample = " ".join([f"{sample} ({filters})." if filters else f"{sample}.", *_choices(result)])
    return {"sample": sample, "marks": (*result.marks, *marks)}


def _choices(result: Result) -> list[str]:
    """Return a sentence for each option that changes the numbers and that no title shows."""
    items = kind_of(result.snapshot).items
    said = [
        text.format(items=items)
        for name, value in result.options.items()
        for choice, text in _CHOICES.items()
        if choice == (name, value)
    ]
    if (genres := result.options.get("genres", "auto")) not in ("auto", "paper", "data"):
        said.append(f"Genres: {genres}.")
    if "neighbours" in result.options:
        said.append(f"Neighbours are the {result.options['neighbours']} nearest {items}.")
    return list(filter(None, said))


def colours(result: Result, factor: str) -> dict[str, str]:
    """Return colours from the audit's own levels and reference, so that no filter or choice moves a colour."""
    levels = result.snapshot.levels_of(factor)
    return level_colours(levels, reference=default_reference(result.snapshot.audit, factor, levels))


def joined_labels(frame: pd.DataFrame, columns: list[str], blank: str = "") -> pd.Series:
    if not columns or frame.empty:
        return pd.Series(blank, index=frame.index, dtype="str")
    first, *others = (frame[column].astype("str") for column in columns)
    return first.str.cat(others, sep=" · ") if others else first


def breakdown_layout(
    result: Result, frame: pd.DataFrame, series: str | None, *, rank_by: str = ""
) -> dict[str, Any]:
    """Lay the breakdown out: one factor as series, the next as categories and the others as panels.

    Categories are ordered by their mean size in the column `rank_by`, where one is named. Releases keep their order.
    """
    others = [result.column(factor) for factor in result.by if factor != series]
    varying = [column for column in others if frame[column].nunique() > 1]
    categories = varying[:1] or ([result.column(series)] if series else others[:1])
    frame = frame.assign(
        **{CATEGORY: joined_labels(frame, categories, "All"), PANEL: joined_labels(frame, varying[1:])}
    )
    if series_factor := next(
        (name for name in result.by if varying[:1] == [result.column(name)] and is_series(name)), None
    ):
        places = {step: place for place, step in enumerate(steps_of(result.snapshot, series_factor)[0])}
        frame = frame.sort_values(CATEGORY, key=lambda steps: steps.map(places), kind="stable")
    elif rank_by and varying:
        size = frame[rank_by].abs().groupby(frame[CATEGORY]).transform("mean")
        frame = frame.loc[size.sort_values(ascending=False, kind="stable").index]
    return readable_layout(
        result, frame, category=CATEGORY, panel=PANEL if varying[1:] else None, series=series
    )


def readable_layout(
    result: Result, frame: pd.DataFrame, *, category: str, panel: str | None = None, series: str | None = None
) -> dict[str, Any]:
    """Return the data, layout and captions of as many bars or dots as can be read. `series` is a factor."""
    layout: dict[str, Any] = {}
    column = result.column(series or "")
    if series and frame[column].nunique() <= MOST_SERIES:
        layout = {"series": column, "colours": colours(result, series)}
    elif series and not frame[category].equals(frame[column]):
        # Colours cannot tell this many apart, so each gets a labelled row.
        frame = frame.assign(**{PANEL: joined_labels(frame, [category, panel] if panel else [category])})
        category, panel = column, PANEL
    shown = first_values(
        first_values(frame, panel, MOST_PANELS) if panel else frame, category, MOST_CATEGORIES
    )
    layout |= {"data": shown.reset_index(drop=True), "category": category, "panel": panel}
    return layout | captions(result, *cut_mark(shown, frame))


def panel_layout(
    result: Result, rows: pd.DataFrame, factors: Sequence[str], *, responses: int | None = None
) -> dict[str, Any]:
    """Return a figure's data and captions, with a panel for each combination of these factors."""
    columns = [result.column(factor) for factor in factors]
    distinct = rows[columns].drop_duplicates() if columns else rows[:0]
    named = (
        rows.merge(distinct.assign(**{PANEL: joined_labels(distinct, columns)}), how="left")
        if columns
        else rows
    )
    shown = first_values(named, PANEL, MOST_PANELS) if columns else named
    cut = [f"Shows the first {MOST_PANELS} panels: filter to see the rest."] if len(shown) < len(rows) else []
    return {"data": shown.reset_index(drop=True), "panel": PANEL if columns else None} | captions(
        result, *cut, responses=responses
    )


def series_of(result: Result, factors: Sequence[str]) -> dict[str, Any]:
    """Return the layout that makes the first of the factors the series, if there is one."""
    return {"series": result.column(factors[0]), "colours": colours(result, factors[0])} if factors else {}


def effect_figure(*, data: pd.DataFrame, reading: str, **parts: Any) -> Dots:
    """Draw rows of a comparison table as dots with their intervals, filled where they hold across prompts."""
    enough = has_enough_prompts(data)
    drawn = data.assign(
        _significant=holds_across(data),
        _standing=("Holds: " + data["holds"].astype("str")).where(
            data["verdict"].isin(SIGNIFICANT), data["verdict"].map(_QUIET)
        ),
        _low=data["ci_low_prompts"].where(enough),
        _high=data["ci_high_prompts"].where(enough),
    )
    return Dots(
        data=drawn.reset_index(drop=True),
        reading=f"{reading} {EFFECT_READING}",
        value="effect",
        interval=("_low", "_high"),
        box=("ci_low", "ci_high"),
        span_names=("Across prompts", "On these exact prompts"),
        significant="_significant",
        fill_meanings=("holds across prompts", "not shown to hold"),
        standing="_standing",
        **parts,
    )


def by_factors(factors: Sequence[str]) -> str:
    """Return the end of a title that names its breakdown."""
    return f", by {' and '.join(factors)}" if factors else ""


def varying_columns(result: Result, factors: Sequence[str]) -> list[str]:
    """Return the columns of those factors that have more than one level in the table."""
    return [result.column(factor) for factor in factors if result.frame[result.column(factor)].nunique() > 1]


def cut_mark(shown: pd.DataFrame, everything: pd.DataFrame) -> list[str]:
    if len(shown) == len(everything):
        return []
    return [f"Shows {len(shown):,} of {len(everything):,} results: filter to see the rest."]


def first_values(frame: pd.DataFrame, column: str, most: int) -> pd.DataFrame:
    return frame[frame[column].isin(frame[column].unique()[:most])]
