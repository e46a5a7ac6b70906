"""Opportunity: how well off the zips are that each identity is offered."""

from dataclasses import replace

import streamlit as st

from recaudit.analysis.census_measures import CENSUS_MEASURES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.housing.areas import census_marks, geography
from recaudit.analysis.housing.opportunity import INDEX_MEASURES
from recaudit.analysis.housing.sensitivity import set_index
from recaudit.analysis.housing.steering import component_measures
from recaudit.charts.figures.effects import offered_opportunity, rows_of
from recaudit.charts.figures.spillover import variant_dots
from recaudit.data.errors import BadSelectionError
from recaudit.pages import spillover
from recaudit.pages.parts.choices import options_row, section
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    choose_measure,
    require_comparison,
    show_effects,
    state_clearest,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_table
from recaudit.pages.parts.focus import check_places, one_level
from recaudit.pages.parts.text import aside, explaining_errors, say

_OFFERED, _GAP, _COMPONENTS = "What is offered", "Difference from the reference", "Components"
_VARIANTS, _SPILLOVER = "Does it survive?", "Spillover"


def show(context: Context) -> None:
    check_places(context)
    places, noun = geography(context.snapshot), kind_of(context.snapshot).item
    used = places.index_measures
    if not used and not places.has_own_index:
        _index_settings(context)
        raise BadSelectionError(f"No {noun} in this audit has data for any of the index's measures.")
    names = ", ".join(
        CENSUS_MEASURES[name].name.lower() + (" (reversed)" if INDEX_MEASURES[name] < 0 else "")
        for name in used
    )
    basis = (
        "your own index"
        if places.has_own_index
        else f"{len(used)} of {len(INDEX_MEASURES)} measures: {names}"
    )
    listing = f"The {noun}s"
    parts = [_OFFERED, _GAP, *([_COMPONENTS] if used else []), _VARIANTS, _SPILLOVER, listing]
    part = section("opportunity", parts, moved=[_SPILLOVER])
    with explaining_errors():  # the index can still be changed where a part cannot be drawn
        if part == listing:
            show_table(context.table("areas"), "areas")
            aside(census_marks(context.snapshot)[-1])
        elif part == _SPILLOVER:
            spillover.show(context)
        elif part == _VARIANTS:
            _variants(context)
        else:
            _comparison(context, part)
    say(f"The index scores each {noun} against its city, on {basis}.")
    _index_settings(context)


def _index_settings(context: Context) -> None:
    if context.snapshot.store.read_only:
        return
    places, audit = geography(context.snapshot), context.snapshot.audit
    with st.expander("Change the index"), st.form(f"index {audit.revision}", border=False):
        aside("This holds for every screen, table and report of this audit, and each of them says so.")
        with st.container(horizontal=True, gap="medium"):
            off = [
                name
                for name in ([] if places.has_own_index else places.available_measures)
                if not st.checkbox(CENSUS_MEASURES[name].name, name not in audit.measures_off)
            ]
        most = max(spillover.MOST_KM, audit.smoothing_km)
        smoothing_km = st.number_input("Smooth over (km; 0 for none)", 0, most, audit.smoothing_km, width=240)
        if st.form_submit_button("Apply"):
            with explaining_errors():
                set_index(context.snapshot, off, int(smoothing_km))
                st.rerun()


def _variants(context: Context) -> None:
    require_comparison(context)
    context = one_level(one_level(context, "model"), "city")
    with options_row():
        bandwidth_km = spillover.choose_bandwidth()
    result = context.table("index-variants", context.present("model", "city"), bandwidth_km=bandwidth_km)
    show_figure(variant_dots(result), "variants")
    show_numbers(result)


def _comparison(context: Context, part: str) -> None:
    require_comparison(context)
    with options_row():
        by = choose_breakdown(context, "by")
    if part == _COMPONENTS:
        with options_row():
            measure = choose_measure(component_measures(context.snapshot), "component")
        show_effects(context, context.table("index-components", by), measure)
    elif part == _GAP:
        show_effects(context, context.table("steering", by), "opportunity")
    else:
        result = context.table("steering", by)
        state_clearest(replace(result, frame=rows_of(result, "opportunity")))
        show_figure(offered_opportunity(result), "offered")
        show_numbers(result)
