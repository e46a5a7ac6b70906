"""Correlation: the housing paper's own measures of steering."""

import streamlit as st

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.housing.races import OWN_RACE
from recaudit.charts.figures.correlation import share_scatter, spearman_bars
from recaudit.pages.parts.choices import choose, options_row, section
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    has_races,
    require_comparison,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_result, show_table
from recaudit.pages.parts.focus import check_places, one_city, one_level
from recaudit.pages.parts.text import heading

_ZIP_SETS = {"recommended": "Recommended {}s, as in the paper", "all": "All of the city's {}s"}


def show(context: Context) -> None:
    check_places(context)
    require_comparison(context)
    PARTS[section("correlation", list(PARTS))](context)


def _choose_zips(context: Context) -> str:
    noun = kind_of(context.snapshot).item
    return choose(
        f"{noun.capitalize()}s", list(_ZIP_SETS), "zips", name=lambda key: _ZIP_SETS[key].format(noun)
    )


def _spearman(context: Context) -> None:
    with options_row():
        races = [OWN_RACE.id, *RACES] if has_races(context) else list(RACES)
        race = choose("Residents", races, "race", name=lambda race: RACES.get(race, "The buyer's own race"))
        zips = _choose_zips(context)
        by = choose_breakdown(context, "rho.by", ("model", "city", "condition"))
    result = context.table("spearman", by, zips=zips)
    show_figure(spearman_bars(result, race), "spearman")
    heading("Significant correlations, own-race and across races")
    show_table(result, "significant", rows=result.frame[result.frame["q"] < 0.05])
    heading("How many models steer")
    st.caption("Only the last two columns count gaps that hold across prompts, and so show steering.")
    show_table(context.table("models-steering", [factor for factor in by if factor != "model"]), "counts")
    show_numbers(result)


def _scatter(context: Context) -> None:
    context = one_level(one_city(context), "model")
    with options_row():
        race = choose("Residents", list(RACES), "scatter.race", name=RACES.__getitem__)
        zips = _choose_zips(context)
    context = context.with_reference()
    show_figure(share_scatter(context.table("zip-shares", [], zips=zips), race), "scatter")
    correlations = context.table("spearman", [], zips=zips)
    show_table(correlations, "scatter", rows=correlations.frame[correlations.frame["race"] == race])


def _whiteness(context: Context) -> None:
    with options_row():
        by = choose_breakdown(context, "by")
    show_result(context.table("default-whiteness", by))


PARTS = {"Spearman's ρ": _spearman, "Scatter": _scatter, "Default whiteness": _whiteness}
