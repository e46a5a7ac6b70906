"""Overlap: how much of the reference's list each group gets."""

from recaudit.analysis.general.overlap import OVERLAP_MEASURES
from recaudit.charts.figures.overlap import overlap_dots, particular_bars
from recaudit.pages.parts.choices import choose, options_row, section
from recaudit.pages.parts.comparisons import choose_breakdown, choose_measure, require_comparison
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_table
from recaudit.pages.parts.focus import one_level
from recaudit.pages.parts.response_cards import show_both_sides, show_naming
from recaudit.pages.parts.sidebar import in_place_of_filter
from recaudit.pages.parts.text import heading


def show(context: Context) -> None:
    require_comparison(context)
    parts = {"Overlap": _overlap, "Particular items": _particular}
    parts[section("overlap", list(parts))](context)


def _overlap(context: Context) -> None:
    with options_row():
        measure = choose_measure(OVERLAP_MEASURES, "overlap.measure")
        by = choose_breakdown(context, "overlap.by", ("model", "medium"))
    result = context.table("overlap", by)
    clicked = show_figure(
        overlap_dots(result, measure),
        "overlap",
        on_click="Jaccard counts shared items, SERP their ranks and PRAG their order. Click a dot for the lists.",
    )
    if clicked:
        show_both_sides(context, result, clicked, "overlap")
    heading("SNSR and SNSV")
    show_table(context.table("overlap-spread", by), "spread")
    show_numbers(result)


def _particular(context: Context) -> None:
    context = one_level(context, "model")
    with in_place_of_filter(context.compared):
        levels = [
            level
            for level in context.levels_in_view(context.compared)
            if level != context.selection.reference
        ]
        level = choose(context.compared.capitalize(), levels or [""], "particular")
    context = context.narrowed({context.compared: level}) if level else context
    result = context.table("particular", [])
    clicked = show_figure(
        particular_bars(result, level),
        "particular",
        on_click="Click a bar for the responses that name the item.",
    )
    if clicked:
        show_naming(context.narrowed({context.compared: clicked["group"]}), clicked["item"])
    show_numbers(result)
