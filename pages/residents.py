"""Who lives there: the recommended towns against all of the state's towns."""

import streamlit as st

from recaudit.analysis.core.view import View
from recaudit.analysis.towns.coverage import placed_picks
from recaudit.analysis.towns.residents import BASELINES, resident_sentence
from recaudit.analysis.towns.town_steering import TOWN_MEASURES
from recaudit.charts.figures.towns import resident_effects
from recaudit.data.places.states import STATE_NAMES
from recaudit.pages.parts.choices import (
    choose,
    choose_many,
    choose_or_none,
    options_row,
    recall,
    remember,
    section,
)
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    choose_measure,
    require_comparison,
    show_effects,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import CLICK_A_DOT, show_figure, show_numbers, show_result
from recaudit.pages.parts.repeats import mention_identical_repeats
from recaudit.pages.parts.response_cards import show_responses
from recaudit.pages.parts.sidebar import in_place_of_filter
from recaudit.pages.parts.text import aside, plain
from recaudit.pages.parts.town_states import states_in_view

_BETWEEN = "Difference from the reference"


def show(context: Context) -> None:
    parts = {"Against the state": _differences, "Distributions": _distributions}
    sections = list(parts)
    if context.compared and context.selection.reference:
        sections.append(_BETWEEN)
        if recall("outcome") and not recall("residents"):  # a link from a finding, which names its measure
            remember("residents", _BETWEEN)
    chosen = section("residents", sections)
    if chosen == _BETWEEN:
        _between_groups(context)
        return
    states = [STATE_NAMES[code] for code in states_in_view(context)]
    with in_place_of_filter("state"):
        state = choose_or_none("State", states, "residents.state", placeholder="All, each against itself")
    with options_row():
        by = choose_many(
            "Break down by", context.varying(), "residents.by", default=["model"], placeholder="Nothing"
        )
    parts[chosen](context, by, state or "")


def _between_groups(context: Context) -> None:
    require_comparison(context)
    states_in_view(context)
    with options_row():
        by = choose_breakdown(context, "by", ["model"])
        measure = choose_measure(TOWN_MEASURES, "outcome")
    show_effects(context, context.table("town-steering", by), measure)
    mention_identical_repeats(context)


def _differences(context: Context, by: list[str], state: str) -> None:
    with options_row():
        against = choose("Compare with", list(BASELINES), "residents.against", name=BASELINES.__getitem__)
    overall = context.table("who-lives-there", [], state=state, against=against)
    sizes = overall.frame["effect_size"][overall.frame["attribute_group"] != "other"].dropna().abs()
    if len(sizes):
        largest = [resident_sentence(overall, overall.frame.loc[row]) for row in sizes.nlargest(2).index]
        st.info("  \n".join(map(plain, ["The largest differences, over all selected responses:", *largest])))
    result = context.table("who-lives-there", by, state=state, against=against)
    clicked = show_figure(
        resident_effects(result),
        "residents",
        on_click=CLICK_A_DOT,
    )
    if against == "towns":
        aside("Most towns are small, so this also reflects a taste for cities. Compare by population too.")
    mention_identical_repeats(context)
    if clicked:
        st.info(plain(resident_sentence(result, clicked)))
        group = View(context.snapshot, context.narrowed(result.levels_in(clicked)).rows, ())
        show_responses(context.snapshot, placed_picks(group, state)["response"].unique(), "residents")
    show_numbers(result)


def _distributions(context: Context, by: list[str], state: str) -> None:
    result = context.table("resident-spread", by, state=state)
    with options_row():
        loaded = list(result.frame["attribute"].unique())
        attribute = choose(
            "Attribute", loaded, "attribute", name=lambda name: result.measure(name).short_name
        )
    show_result(result, attribute)
