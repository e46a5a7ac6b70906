"""Narrowing a screen to one level, for figures that can show only one."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from recaudit.analysis.findings.strongest import Strongest, strongest_in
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
    """Ask in the sidebar, where the factor's filter would be."""
    key, label = f"one.{factor}", factor.capitalize()
    if factor in context.selection.where:
        if len(levels) == 1:  # the filter has chosen
            return levels[0]
        label += " shown"
    with in_place_of_filter(factor):
        return choose_from_strongest(context, label, levels, key, lambda found: of_response[found.response])


def choose_from_strongest(
    context: Context, label: str, options: list[str], key: str, option_of: Callable[[Strongest], str]
) -> str:
    """Ask for one option, starting from that of the strongest result, and keep it in the address."""
    # The first release opened on the first option, and left that out of the addresses that people copied.
    is_as_released = context.snapshot.audit.is_upgraded and is_first_screen()
    is_open = len(options) > 1 and not is_as_released and not set(recall(key)) & set(options)
    found = strongest_in(context.snapshot, context.selection) if is_open else None
    chosen = choose(label, options, key, default=option_of(found) if found else None)
    remember(key, chosen)
    return chosen
