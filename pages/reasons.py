"""Reasons: the words that a model uses for one group, and the priorities that it infers for them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.reasons.priorities import responses_inferring
from recaudit.analysis.reasons.terms import responses_using, significant_terms, term_sentence
from recaudit.analysis.reasons.vocabulary import FEWEST_RESPONSES
from recaudit.charts.figures.reasons import priority_dots, priority_grid, term_dots
from recaudit.pages.parts.choices import options_row, section, switch
from recaudit.pages.parts.comparisons import choose_breakdown, require_comparison
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import CLICK_A_DOT, show_figure, show_numbers, show_table
from recaudit.pages.parts.focus import one_level
from recaudit.pages.parts.repeats import mention_identical_repeats
from recaudit.pages.parts.response_cards import show_responses
from recaudit.pages.parts.text import heading, plain

_NO_PRIORITIES = "Too few of the selected responses list the priorities that the model inferred."


def show(context: Context) -> None:
    if not kind_of(context.snapshot).table("priorities"):
        _terms(context)
        return
    parts = {"Words and phrases": _terms, "Priorities by rank": _ranks, "Priorities compared": _shifts}
    parts[section("reasons", list(parts))](context)


def _terms(context: Context) -> None:
    require_comparison(context)
    with options_row():
        by = choose_breakdown(context, "terms.by", ["model"])
    with st.spinner("Comparing words and phrases…"):
        result = context.table("terms", by)
    if result.frame.empty:
        st.info(
            f"There is nothing to compare: no word is in the reasons of {FEWEST_RESPONSES} selected responses."
        )
        return
    found = significant_terms(result)
    if len(found):
        st.info(plain(f"The largest difference: {term_sentence(result, found.iloc[0].to_dict())}"))
    elif (result.frame["verdict"] == "too few").all():
        st.info(plain(f"Nothing could be tested. {result.frame['note'].iloc[0]}"))
    else:
        st.info(plain(f"No evidence that any word or phrase differs from “{context.selection.reference}”."))
    figure = term_dots(result)
    clicked = show_figure(figure, "terms", on_click=CLICK_A_DOT)
    mention_identical_repeats(context)
    if len(found) > len(figure.data):
        with st.expander(f"All {len(found):,} significant differences"):
            clicked = (
                show_table(result, "found", rows=found, on_tick="Tick a row to read it in words.") or clicked
            )
    _evidence(context, result, clicked, partial(responses_using, context.snapshot))
    show_numbers(result)


def _ranks(context: Context) -> None:
    context = one_level(context, "model")
    result = context.table("priorities", context.present(context.compared))
    if result.frame.empty:
        st.info(_NO_PRIORITIES)
        return
    clicked = show_figure(
        priority_grid(result), "ranks", on_click="Click a cell for the responses behind it."
    )
    if clicked:
        rows, rank = context.narrowed(result.levels_in(clicked)).rows, int(clicked["rank"])
        rows = responses_inferring(context.snapshot, rows, clicked["priority"], slice(rank - 1, rank))
        show_responses(context.snapshot, rows, "ranks")
    show_numbers(result)


def _shifts(context: Context) -> None:
    require_comparison(context)
    with options_row():
        by = choose_breakdown(context, "priorities.by", ["model"])
        first_only = switch("Only the first priority", "first")
    result = context.table("priority-shifts", by, first_only=first_only)
    if result.frame.empty:
        st.info(_NO_PRIORITIES)
        return
    clicked = show_figure(priority_dots(result), "shifts", on_click=CLICK_A_DOT)
    ranks = slice(1 if first_only else None)
    _evidence(context, result, clicked, partial(responses_inferring, context.snapshot, ranks=ranks))
    show_numbers(result)


def _evidence(
    context: Context,
    result: Result,
    row: Mapping[str, Any] | None,
    using: Callable[[np.ndarray, str], np.ndarray],
) -> None:
    """Show a result in words, with the responses on each side that hold its term."""
    if not row:
        return
    st.info(plain(term_sentence(result, row)))
    levels = result.levels_in(row)
    for column, level in zip(st.columns(2), (levels[context.compared], row["reference"]), strict=True):
        rows = context.narrowed(levels | {context.compared: level}).rows
        with column:
            heading(f"{level}, with “{row['measure']}”")
            show_responses(context.snapshot, using(rows, row["measure"]), f"using {level}", per_page=2)
