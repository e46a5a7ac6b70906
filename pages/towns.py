"""Towns: which places are recommended, and which never are."""

from functools import partial

import streamlit as st

from recaudit.charts.figures.towns import coverage_bars, town_map
from recaudit.data.places.states import STATE_NAMES
from recaudit.data.places.town_matching import MATCHED
from recaudit.pages.parts.choices import (
    choose,
    choose_many,
    choose_or_none,
    options_row,
    section,
    switch,
)
from recaudit.pages.parts.clicks import clicked_panel, remember_click, scroll_here_after_click
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_map, show_numbers, show_table
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.response_cards import show_naming
from recaudit.pages.parts.sidebar import in_place_of_filter
from recaudit.pages.parts.text import heading, plain, say
from recaudit.pages.parts.town_states import states_in_view


def show(context: Context) -> None:
    parts = {"Map": _map, "Never named": _never_named, "Matching": _matching}
    parts[section("towns", list(parts))](context)


def _map(context: Context) -> None:
    states = states_in_view(context)
    with in_place_of_filter("state"):
        state = choose("State", states, "town.state", name=STATE_NAMES.__getitem__)
    with options_row():
        by = choose_many(
            "A map for each", context.varying(), "town.by", default=["model"], placeholder="One map"
        )
        streets = switch("Streets", "streets", help="Loads a street map from carto.com.")
    overall = context.table("coverage", [], state=state).frame.iloc[0]
    if overall["people"]:
        st.info(
            plain(
                f"In the {overall['responses']:,} selected responses about {STATE_NAMES[state]}, no model ever names "
                f"{overall['never_named']:,} of its {overall['towns']:,} towns. They are home to "
                f"{overall['people_never_share']:.0%} of the people who live in its towns."
            )
        )
    result = context.table("towns", by, state=state)
    show_map(town_map(result, state), "towns", street_map=streets, on_click=partial(remember_click, "town"))
    scroll_here_after_click()
    named = result.frame.dropna(subset="item")
    items = dict(zip(named["town"], named["item"], strict=True))
    with st.columns(2)[0]:
        town = choose_or_none(
            "Responses that name", sorted(items), "town", placeholder="Click a circle, or choose"
        )
    if town:
        show_naming(
            context, items[town], first=dict.fromkeys(by, clicked_panel("town")) if len(by) == 1 else None
        )
    show_numbers(result)


def _never_named(context: Context) -> None:
    states_in_view(context)
    with options_row():
        by = choose_many("Break down by", context.varying(), "never.by", placeholder="All models together")
    result = context.table("coverage", by)
    show_figure(coverage_bars(result), "coverage")
    show_table(result, "coverage")


def _matching(context: Context) -> None:
    result = context.table("town-matches", [])
    frame = result.frame
    if frame.empty:
        st.info("No selected response has picks.")
        return
    rest = frame[frame["match"] != MATCHED]
    total, left_out = frame["count"].sum(), rest["count"].sum()
    st.info(
        f"{total - left_out:,} of {total:,} picks ({1 - left_out / total:.1%}) are towns of the state asked about."
    )
    say(
        "The state comes from the pick, the state factor or the prompt. Names must match exactly, but for case, "
        "punctuation and St., Ft. or Mt. The other picks are left off the maps and out of Who lives there, and "
        "count everywhere else."
    )
    if len(rest):
        heading("The other picks")
        if ticked := show_table(result, "unmatched", rows=rest, on_tick="Tick a row for its responses."):
            show_naming(context, ticked["item"])
        link_to("quality", "Correct a misspelling in Data quality", context)
    show_numbers(result)
