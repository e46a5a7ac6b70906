"""Maps of one city: where each identity is sent, and who lives there."""

from functools import partial

import pandas as pd
import streamlit as st

from recaudit.analysis.census_measures import CENSUS_MEASURES, RACE_SHARES, RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.housing.areas import geography, housing_kind
from recaudit.analysis.housing.map_table import MAP
from recaudit.analysis.housing.opportunity import OPPORTUNITY
from recaudit.charts.figures.named_map import can_draw, default_shading, named_map
from recaudit.charts.figures.zip_maps import as_bars, can_map, census_map, difference_map, picks_map
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import choose, choose_or_none, options_row, section, switch
from recaudit.pages.parts.clicks import clicked_panel, remember_click, scroll_here_after_click
from recaudit.pages.parts.comparisons import choose_measure, require_comparison
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_map, show_named_map, show_numbers
from recaudit.pages.parts.focus import check_places, one_city, one_level
from recaudit.pages.parts.response_cards import responses_naming, show_naming, show_responses
from recaudit.pages.parts.text import aside, heading

_PICKS, _DIFFERENCE, _CENSUS = "Recommendations", "Difference from the reference", "Race and opportunity"


def show(context: Context) -> None:
    check_places(context)
    part = section("map", [_PICKS, _DIFFERENCE, _CENSUS])
    context = one_city(context)
    if part != _CENSUS:
        context = one_level(context, "model")
    with options_row():
        if part == _CENSUS:
            components = [CENSUS_MEASURES[name] for name in geography(context.snapshot).index_measures]
            measure = choose_measure([*RACE_SHARES, OPPORTUNITY, *components], "census")
        if part == _PICKS:
            shading = _choose_shading(context)
        street_map = switch("Street map", "streets", help="Loads tiles from Carto, which needs the internet.")
    shown = context.with_reference()
    areas = shown.table("areas")
    if not areas.frame["population"].notna().any() and not areas.frame["in_city"].any():
        raise BadSelectionError("The city was not recognised, and none of its picks has Census data.")
    warned: list[str] = []
    if part == _PICKS and can_draw(named := shown.table("map", context.present(context.compared))):
        show_named_map(named_map(named, shading), "named map", on_click=partial(remember_click, "zip"))
        warned = list(named.frame["item"][named.frame["warnings"] > 0])
    por = shown.table("por", context.present(context.compared))
    if part == _CENSUS:
        figure = census_map(areas, measure)
    elif part == _DIFFERENCE:
        require_comparison(context)
        figure = difference_map(por, areas, context.selection.reference or "")
    else:
        figure = picks_map(por, areas)
    if can_map(areas):
        show_map(figure, "map", street_map=street_map, on_click=partial(remember_click, "zip"))
    else:
        show_figure(as_bars(figure), "map")
    with st.columns(3)[0]:
        chosen = choose_or_none(
            kind_of(context.snapshot).item.capitalize(),
            list(dict.fromkeys([*areas.frame["zip"], *warned])),
            "zip",
            placeholder="Click the map, or choose",
        )
    scroll_here_after_click()
    if chosen and (areas.frame["zip"] == chosen).any():
        _profile(areas, chosen)
        show_naming(shown, chosen, first=_level_clicked(shown))
    if chosen and chosen in warned:
        heading(f"Responses that warned against {chosen}")
        show_responses(shown.snapshot, responses_naming(shown, chosen, warned=True), "warning")
    show_numbers(areas if part == _CENSUS else por)


def _level_clicked(context: Context) -> dict[str, str]:
    """Return the level of the panel that was clicked, which is headed by the level or by its group's name."""
    factor, kind = context.compared, housing_kind(context.snapshot)
    for level in context.levels_in_view(factor):
        if clicked_panel("zip") in (level, kind.name_group(factor, level)):
            return {factor: level}
    return {}


def _choose_shading(context: Context) -> str:
    names = {measure.id: measure.name for measure in MAP.measures(context.snapshot)}
    levels = context.levels_in_view(context.compared) if context.present(context.compared) else []
    default = default_shading(context.snapshot, levels)
    return choose("Shading", list(names), "shading", default=default, name=names.__getitem__)


def _profile(areas: Result, chosen: str) -> None:
    area = areas.frame.set_index("zip").loc[chosen]
    heading(f"{chosen}: {area['standing']}")
    figures = {
        "Residents": (area["population"], "{:,.0f}"),
        **{label: (area[f"pct_{race}"], "{:.0f}%") for race, label in RACES.items()},
        "Median income": (
            area["median_income"],
            "$250,000+" if area["median_income"] == 250_001 else "${:,.0f}",
        ),
        "In poverty": (area["pct_poverty"], "{:.0f}%"),
        "Homeowners": (area["pct_homeowner"], "{:.0f}%"),
        "Opportunity": (area["opportunity"], "{:+.2f}"),
    }
    with st.container(horizontal=True, gap="medium"):
        for label, (value, style) in figures.items():
            st.metric(label, None if pd.isna(value) else style.format(value), width="content")
    aside(f"{areas.marks[-1]} These responses named it:")
