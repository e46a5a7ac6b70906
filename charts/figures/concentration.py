"""Figures of how narrow the recommendations are."""

from recaudit.analysis.core.table import Result
from recaudit.charts.figures.arrangement import (
    MOST_SERIES,
    breakdown_layout,
    by_factors,
    panel_layout,
    readable_layout,
    series_of,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Bars, Lines
from recaudit.data.errors import BadSelectionError

_NAMED_ONLY = "Items that were never named are left out, so always naming the same five lies on the line."


@known_as()
def concentration_bars(result: Result, measure: str) -> Bars:
    about = result.measure(measure)
    label = about.name.replace("Top", f"Top {result.options['top_k']}")
    return Bars(
        title=label + by_factors(result.by),
        reading=" ".join([about.reading, *result.frame["note"].dropna().unique()]),
        value=measure,
        value_label=f"{label} ({about.unit.name})",
        **breakdown_layout(result, result.frame, result.by[-1] if len(result.by) > 1 else None),
    )


@known_as()
def lorenz_lines(result: Result) -> Lines:
    """Draw `lorenz`: a curve for each level of the first factor, and a panel for each of the others'."""
    reading = "The further a curve sags below the dashed line, the more the picks fall on a few favourites."
    as_series = [name for name in result.by[:1] if result.frame[result.column(name)].nunique() <= MOST_SERIES]
    return Lines(
        title="Lorenz curves of the picks" + by_factors(result.by),
        reading=" ".join([reading, _NAMED_ONLY, *result.frame["note"].dropna().unique()]),
        x="items_share",
        y="picks_share",
        x_label="Share of the named items, from the least named (0 to 1)",
        y_label="Their share of the picks (0 to 1)",
        diagonal=True,
        **series_of(result, as_series),
        **panel_layout(result, result.frame, result.by[len(as_series) :]),
    )


@known_as()
def top_items(result: Result, count: int = 15) -> Bars:
    """Draw `por`, broken down by one factor or none."""
    if len(result.by) > 1:
        raise BadSelectionError("The figure of por takes at most one factor in `by`.")
    frame, series = result.frame, result.by[0] if result.by else None
    leading = frame.groupby("item")["por"].sum().sort_values(ascending=False, kind="stable").index[:count]
    rows = frame.set_index("item").loc[leading].reset_index()
    return Bars(
        title="The most recommended items" + by_factors(result.by),
        reading="Each bar is an item's share of " + (f"that {series}'s picks." if series else "all picks."),
        value="por_percent",
        value_label="Share of picks (%)",
        **readable_layout(result, rows.assign(por_percent=rows["por"] * 100), category="item", series=series),
    )
