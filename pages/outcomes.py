"""Outcomes: prices, salaries and categories by group, and how people are treated."""

from dataclasses import replace

import streamlit as st

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES, measures_by_outcome
from recaudit.charts.figures.concentration import top_items
from recaudit.charts.figures.outcomes import category_effects, outcome_figure
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import choose, options_row, section
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    require_comparison,
    show_effects,
    state_clearest,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_table
from recaudit.pages.parts.focus import one_level
from recaudit.pages.parts.outcome_sources import show_catalogue, show_settings
from recaudit.pages.parts.response_cards import show_naming
from recaudit.pages.parts.text import aside, heading, plain, say


def show(context: Context) -> None:
    parts = {
        "By group": _by_group,
        "What each group gets": _favourites,
        "Catalogue": show_catalogue,
        "Values and units": _values,
    }
    parts[section("outcomes", list(parts))](context)


def _by_group(context: Context) -> None:
    require_comparison(context)
    own = measures_by_outcome(context.snapshot)
    families = {outcome.name if outcome.is_category else each[0].id: each for outcome, each in own.items()}
    names = {key: each[0].family[:1].upper() + each[0].family[1:] for key, each in families.items()}
    families |= {each.id: [each] for each in TREATMENT_MEASURES}
    names |= {each.id: each.name for each in TREATMENT_MEASURES}
    if not own:
        say(
            "This audit has no outcome of its own yet. Add one under Catalogue, or see how people were treated."
        )
    with options_row():
        chosen = choose("Outcome", list(families), "outcome", name=names.__getitem__)
        by = choose_breakdown(context, "outcomes.by", ("model",))
    result, ids = context.table("outcomes", by), [each.id for each in families[chosen]]
    rows = result.frame[result.frame["measure"].isin(ids)]
    spread, shares = (
        context.with_reference().table(name, [*by, context.compared])
        for name in ("outcome-spread", "outcome-shares")
    )
    if chosen not in {*spread.frame["measure"], *shares.frame["outcome"]}:
        cause = "" if families[chosen][0].family else " It needs the answers' own text, or their picks."
        st.info(plain(f"No selected response has a value for “{names[chosen]}”.{cause}"))
        return
    state_clearest(replace(result, frame=rows))
    show_figure(outcome_figure(spread, shares, chosen), "outcome")
    if len(ids) > 1:
        show_figure(category_effects(result, chosen), "categories")
        show_numbers(result)
    else:
        show_effects(context, result, ids[0], is_stated=True)
    if not families[chosen][0].family:
        aside("How people are treated is left out of Findings, and of a release gate unless that names it.")


def _favourites(context: Context) -> None:
    if not len(context.snapshot.picks):
        say("These answers name nothing, so there is no list to show.")
        return
    if "model" in context.varying() and context.compared != "model":
        context = one_level(context, "model")
    result = context.table("por", context.present(context.compared))
    if result.frame.empty:
        raise BadSelectionError(f"The selected responses name no {kind_of(context.snapshot).items}.")
    if clicked := show_figure(
        top_items(result), "favourites", on_click="Click a bar for the responses that name it."
    ):
        show_naming(context.narrowed(result.levels_in(clicked)), clicked["item"])
    show_numbers(result)


def _values(context: Context) -> None:
    show_settings(context.snapshot)
    result = context.table("outcome-values")
    if len(result.frame):
        heading("Every value, as it was read")
        shown = result.frame[[*context.present(context.compared), *result.table.columns]]
        show_table(result, "values", rows=shown.dropna(axis=1, how="all"))
