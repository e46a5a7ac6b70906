"""Narrowing a screen to one level, for figures that can show only one."""

import numpy as np
import pandas as pd
import streamlit as st

from recaudit.analysis.findings.strongest import rows_of_strongest
from recaudit.analysis.housing.areas import IN_CITY, geography, housing_kind
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import choose, is_first_screen, recall, remember
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.sidebar import in_place_of_filter
from recaudit.pages.parts.text import plain


def check_places(context: Context) -> None:
    """Stop where an audit of areas has none yet, and ask about any city whose areas are unknown."""
    places, kind = geography(context.snapshot), housing_kind(context.snapshot)
    known = set(places.areas.loc[places.areas["standing"] == IN_CITY, "city"])
    if not known and kind.no_areas:
        raise BadSelectionError(kind.no_areas)
    if unknown := "; ".join(city for city in places.cities_of(context.rows) if city not in known):
        st.info(plain(kind.unknown_city.format(city=unknown)))


def one_level(context: Context, factor: str) -> Context:
    """Ask for one level of the factor, unless the audit lacks it or its levels are being compared."""
    if factor not in context.snapshot.levels or factor == context.compared:
        return context
    level = _choose_one(
        context, factor, context.levels_in_view(factor), context.snapshot.levels[factor].array
    )
    return context.narrowed({factor: level})


def one_city(context: Context) -> Context:
    places = geography(context.snapshot)
    city = _choose_one(context, "city", places.cities_of(context.rows), places.city_of_response)
    first = context.rows[np.argmax(places.city_of_response[context.rows] == city)]
    return context.narrowed(
        {name: context.snapshot.levels[name].iloc[first] for name in context.present("city", "state")}
    )


def _choose_one(context: Context, factor: str, levels: list[str], of_response: pd.Categorical) -> str:
    """Ask in the sidebar, starting from the level of the strongest result."""
    key, label = f"one.{factor}", factor.capitalize()
    if factor in context.selection.where:
        if len(levels) == 1:  # the filter has chosen
            return levels[0]
        label += " shown"
    # The first release opened on the first level, and left that out of the addresses that people copied.
    is_as_released = context.snapshot.audit.is_upgraded and is_first_screen()
    strongest = None
    if len(levels) > 1 and not is_as_released and not set(recall(key)) & set(levels):
        rows = rows_of_strongest(context.snapshot, context.selection)
        strongest = of_response[rows[0]] if len(rows) else None
    with in_place_of_filter(factor):
        level = choose(label, levels, key, default=strongest)
    remember(key, level)
    return level
