"""Figures of overlap with the reference's lists."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.matched.panels import panel_marks
from recaudit.charts.figures.arrangement import CATEGORY, PANEL, breakdown_layout, captions, colours
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Bars, Dots


@known_as()
def overlap_dots(result: Result, measure: str) -> Dots:
    *others, compared = (result.column(factor) for factor in result.by)
    rows, reference, about = result.frame, result.selection.reference, result.measure(measure)
    ceiling = rows.dropna(subset=f"{measure}_ceiling").drop_duplicates([*others, "reference"])
    ceiling = ceiling[others].assign(
        **{compared: reference, measure: ceiling[f"{measure}_ceiling"]}, n=ceiling["n_reference"]
    )
    repeats = (
        f" The dot for “{reference}” is its own repeats: the most that can be expected."
        if len(ceiling)
        else ""
    )
    layout = breakdown_layout(
        result, pd.concat([ceiling, rows], ignore_index=True)[rows.columns], result.by[-1]
    )
    layout["marks"] += tuple(panel_marks(rows["note"]))
    dots, label = layout["data"], layout["panel"] or layout["category"]
    if label in (PANEL, CATEGORY):
        dots[label] += [f" (n = {n:,.0f})" for n in dots.groupby(label)["n"].transform("sum")]
    return Dots(
        title=f"Overlap with the lists given to “{reference}” ({about.name})",
        reading=f"1 means the same list and 0 nothing shared. Lines are 95% intervals.{repeats}",
        value=measure,
        value_label=f"{about.name} ({about.unit.name})",
        interval=(f"{measure}_low", f"{measure}_high"),
        **layout,
    )


@known_as(level="level")
def particular_bars(result: Result, level: str) -> Bars:
    """Draw `particular`, broken down by the compared factor alone."""
    compared, reference = result.by[-1], result.selection.reference or ""
    rows = result.frame[result.frame[result.column(compared)] == level]
    sides = [
        rows[["item"]].assign(group=name, percent=rows[rate] * 100)
        for name, rate in ((level, "rate"), (reference, "rate_reference"))
    ]
    return Bars(
        title=f"The items most particular to “{level}”",
        reading=f"The items that it got most often beyond “{reference}”. They are picked by size, so some are chance.",
        data=pd.concat(sides, ignore_index=True),
        category="item",
        series="group",
        colours=colours(result, compared),
        value="percent",
        value_label="Responses that name it (%)",
        **captions(result),
    )
