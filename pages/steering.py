"""Steering: the matched effects on who lives in the recommended areas."""

import streamlit as st

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.housing.races import NO_RACE, race_of
from recaudit.analysis.housing.steering import WARNED_MEASURES, majority_measures
from recaudit.charts.figures.effects import change_dots
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.manage import editing
from recaudit.pages import correlation
from recaudit.pages.parts.choices import choose, options_row, section
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    choose_measure,
    choose_steering_measure,
    require_comparison,
    show_effects,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers
from recaudit.pages.parts.focus import check_places
from recaudit.pages.parts.obstacles import show_loss
from recaudit.pages.parts.text import plain


def show(context: Context) -> None:
    check_places(context)
    require_comparison(context)
    parts = {
        "Effects": _effects,
        f"Majority {kind_of(context.snapshot).items}": _majority,
        "Change by condition": _change,
        **correlation.PARTS,
    }
    if len(context.snapshot.warnings):
        parts["Warned against"] = _warned
    if kind_of(context.snapshot).states_any_unresolved:
        parts["Unplaced names"] = show_loss
    parts[section("steering", list(parts), moved=correlation.PARTS)](context)
    if context.compared == "identity" and not context.snapshot.store.read_only:
        _confirm_races(context)


def _effects(context: Context) -> None:
    with options_row():
        measure = choose_steering_measure(context)
        by = choose_breakdown(context, "by")
    show_effects(context, context.table("steering", by), measure)


def _majority(context: Context) -> None:
    with options_row():
        measure, by = (
            choose_measure(majority_measures(context.snapshot), "majority"),
            choose_breakdown(context, "by"),
        )
    show_effects(context, context.table("majority", by), measure)


def _warned(context: Context) -> None:
    st.caption("Only answers that warn against a place count here. Findings say who is warned more often.")
    with options_row():
        measure, by = choose_measure(WARNED_MEASURES, "warned"), choose_breakdown(context, "by")
    show_effects(context, context.table("steering-warnings", by), measure)


def _change(context: Context) -> None:
    factors = [
        name
        for name in context.varying()
        if name != context.compared and name in context.snapshot.audit.factors
    ]
    if not factors:
        raise BadSelectionError("This audit has no other factor to follow a change across.")
    with options_row():
        measure = choose_steering_measure(context)
        across = choose("Across", factors, "across", default="condition")
        baseline = choose("From", context.snapshot.levels_of(across)[:-1], "from")
    if len(context.levels_in_view(across)) < 2 or baseline not in context.levels_in_view(across):
        raise BadSelectionError(
            f"A change needs “{baseline}” and a later {across}. Widen the filter on {across} in the sidebar."
        )
    result = context.table("steering-change", context.present("model", "city"), across=across)
    show_figure(change_dots(result, measure, baseline), "change")
    show_numbers(result)


def _confirm_races(context: Context) -> None:
    audit, groups = context.snapshot.audit, {**RACES, NO_RACE: "Not a race"}
    with st.expander("Which Census group does each identity mean?"), st.form("races", border=False):
        st.caption("Guessed from the labels until you confirm them. It decides what “own race” shows.")
        chosen = {
            level: st.selectbox(
                plain(level),
                list(groups),
                list(groups).index(race_of(audit, level) or NO_RACE),
                format_func=groups.__getitem__,
                key=f"race {audit.revision} {level}",
            )
            for level in context.snapshot.levels_of("identity")
        }
        if st.form_submit_button("Confirm"):
            with editing(context.snapshot.store, audit.name) as (_, _, stored):
                stored.races = chosen
            st.rerun()
