"""Opportunity: how well off the zips are that each identity is offered."""

import streamlit as st

from recaudit.analysis.housing.areas import geography
from recaudit.analysis.housing.opportunity import INDEX_MEASURES
from recaudit.analysis.wording import measure_of
from recaudit.charts.figures.effects import side_by_side_means
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import section
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    choose_measure,
    require_comparison,
    show_effects,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_table
from recaudit.pages.parts.text import say

_OFFERED, _GAP, _COMPONENTS, _ZIPS = (
    "What is offered",
    "Difference from the reference",
    "Components",
    "The zips",
)


def show(context: Context) -> None:
    used = geography(context.snapshot).index_measures
    if not used:
        raise BadSelectionError("No pick in this audit is a zip with Census data.")
    names = ", ".join(
        measure_of(name).label.lower() + " (reversed)" * (INDEX_MEASURES[name] < 0) for name in used
    )
    say(
        f"The index scores each zip against its city, on {len(used)} of {len(INDEX_MEASURES)} measures: {names}."
    )
    part = section("opportunity", [_OFFERED, _GAP, _COMPONENTS, _ZIPS])
    if part == _ZIPS:
        show_table(context.table("areas"), "areas")
        return
    require_comparison(context)
    left, right = st.columns(2)
    with left:
        by = choose_breakdown(context, "by")
    if part == _COMPONENTS:
        with right:
            measure = choose_measure(used, "component")
        show_effects(context, context.table("index-components", by), measure, "components")
    elif part == _GAP:
        show_effects(context, context.table("steering", by), "opportunity", "gap")
    else:
        result = context.table("steering", by)
        show_figure(side_by_side_means(result, "opportunity"), "offered")
        show_numbers(result, "offered")
