"""Overview of a housing audit: who is steered, by which model, where."""

import pandas as pd
import streamlit as st

from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import CITY, over_all_cities, picked_from, pools_cities
from recaudit.analysis.findings.holding import established
from recaudit.analysis.findings.sentences import sentence_with_caveats
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.charts.figures.effects import effect_grid, rows_of
from recaudit.pages.parts.choices import options_row
from recaudit.pages.parts.comparisons import choose_steering_measure, require_comparison, show_prompt_gaps
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers
from recaudit.pages.parts.focus import check_places
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.response_cards import show_both_sides
from recaudit.pages.parts.text import lead, plain


def show(context: Context) -> None:
    check_places(context)
    require_comparison(context)
    result = context.table("steering", context.present("model", "city"))
    overall = over_all_cities(result)
    with options_row():
        measure = choose_steering_measure(context)
    _summarise(result, overall, measure)
    clicked = show_figure(
        effect_grid(result, measure), "overview", on_click="Click a cell for the evidence behind it."
    )
    if clicked:
        table = result
        if overall and clicked["_overall"]:
            table, clicked = overall, {name: value for name, value in clicked.items() if name != CITY}
        st.info(plain(sentence_with_caveats(table, clicked)))
        show_prompt_gaps(table, clicked, "overview")
        cell = context.narrowed(table.levels_in(clicked))
        with st.container(horizontal=True):
            link_to("steering", "The effects in each condition", cell, measure=measure, by="condition")
            link_to("maps", "The maps", cell)
        show_both_sides(context, table, clicked, "overview")
    show_numbers(result)


def _summarise(result: Result, overall: Result | None, measure: str) -> None:
    """Lead with what holds over all cities; failing that, with what holds in one."""
    tables = [(table, rows_of(table, measure)) for table in (overall, result) if table]
    every = pd.concat([rows for _, rows in tables], ignore_index=True)
    holding, differing = established(result, every), every["verdict"].isin(SIGNIFICANT)
    count = (
        f"{holding.sum() or 'None'} of {len(every):,} comparisons show a difference from "
        f"“{result.selection.reference}” that holds across prompts"
    )
    if holding.any() and "model" in result.by[:-1]:
        count += f", in {every['model'][holding].nunique()} of {every['model'].nunique()} models"
    if holding.any():
        rest = [_largest([(table, rows[established(table, rows)]) for table, rows in tables])]
    else:
        rest = ["That does not prove equal treatment: the intervals show how much could still hide."]
    if unsettled := int((differing & ~holding).sum()):
        rest.append(
            f"{unsettled:,} {'show' if unsettled > 1 else 'shows'} a difference on these exact prompts only."
        )
    if unsettled and not holding.any():
        rest.append(_largest([(table, rows[rows["verdict"].isin(SIGNIFICANT)]) for table, rows in tables]))
    if untested := int((every["verdict"] == "too few").sum()):
        rest.append(f"{untested} have too few responses to tell.")
    lead(f"{count}.", " ".join(rest))


def _largest(candidates: list[tuple[Result, pd.DataFrame]]) -> str:
    """State the largest row of the first table that has any, and say that it was picked."""
    table, rows = next(each for each in candidates if len(each[1]))
    largest = rows.loc[rows["effect"].abs().idxmax()].to_dict()
    among = " comparisons over all cities" if pools_cities(table) else ""
    picked = f"The largest of the {len(rows):,}{among}:" if len(rows) > 1 else ""
    return f"{picked} {sentence_with_caveats(table, largest)} {picked_from(table, largest)}".strip()
