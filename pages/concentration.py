"""Concentration: how narrow the set of recommended items is."""

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.general.concentration import CONCENTRATION_MEASURES
from recaudit.charts.figures.concentration import concentration_bars, top_items
from recaudit.pages.parts.choices import (
    choose_many,
    choose_or_none,
    options_row,
    section,
    switch,
    whole_number,
)
from recaudit.pages.parts.comparisons import choose_measure
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_result, show_table
from recaudit.pages.parts.response_cards import show_naming
from recaudit.pages.parts.text import heading


def show(context: Context) -> None:
    parts = {"How narrow": _measures, "Lorenz curves": _lorenz, "Most recommended": _most_recommended}
    parts[section("concentration", list(parts))](context)


def _measures(context: Context) -> None:
    with options_row():
        measure = choose_measure(CONCENTRATION_MEASURES, "narrowness")
        by = _breakdown(context)
        top_k = whole_number("Top k", "top", default=5, most=100)
    result = context.table("concentration", by, top_k=top_k, **_sampling(context))
    show_figure(concentration_bars(result, measure), "concentration")
    show_table(result, "concentration")


def _lorenz(context: Context) -> None:
    with options_row():
        by = _breakdown(context)
    show_result(context.table("lorenz", by, **_sampling(context)))


def _breakdown(context: Context) -> list[str]:
    usual = kind_of(context.snapshot).usual_breakdown
    default = context.present("model", usual if usual in context.varying() else context.compared)
    return choose_many("Break down by", list(context.snapshot.levels), "narrow.by", default=default)


def _sampling(context: Context) -> dict[str, bool]:
    repeated = context.table("repeats", []).frame["fewest"].min() > 1
    with options_row():
        pooled = switch(
            "Pool the prompts",
            "pooled",
            default=not repeated,
            help="Otherwise each prompt is measured alone, then averaged.",
        )
        equal = switch(
            "Equal numbers of responses", "equal", default=True, help="More responses name more items."
        )
    return {"equal_sizes": equal, "pooled": pooled}


def _most_recommended(context: Context) -> None:
    with options_row():
        factor = choose_or_none("Split by", context.varying(), "top.by", placeholder="Nothing")
    result = context.table("por", [factor] if factor else [])
    clicked = show_figure(
        top_items(result), "top", on_click="Click a bar for the responses that name the item."
    )
    if clicked:
        heading(f"Responses that name {clicked['item']}")
        show_naming(context.narrowed(result.levels_in(clicked)), clicked["item"])
    show_numbers(result)
