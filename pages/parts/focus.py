"""Narrowing a screen to one level, for figures that can show only one."""

import numpy as np
import streamlit as st

from recaudit.analysis.housing.areas import IN_CITY, geography
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import choose
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.text import plain


def check_places(context: Context) -> None:
    """Stop where an audit of areas has none yet, and ask about any city whose areas are unknown."""
    places = geography(context.snapshot)
    known = set(places.areas.loc[places.areas["standing"] == IN_CITY, "city"])
    of_zips = context.snapshot.audit.kind == "zips"
    if not known and not of_zips:
        raise BadSelectionError("This audit needs a table of its areas. Upload one on the Census screen.")
    if unknown := "; ".join(city for city in places.cities_of(context.rows) if city not in known):
        lack = f"The zips of {unknown} are not known, so it has no index. Say which city is meant"
        lack = lack if of_zips else f"There is no table of areas for {unknown}. Upload one"
        st.info(plain(f"{lack} on the Census screen."))


def one_level(context: Context, factor: str) -> Context:
    if factor not in context.snapshot.levels:
        return context
    return context.narrowed(
        {factor: choose(factor.capitalize(), context.levels_in_view(factor), f"one.{factor}")}
    )


def one_city(context: Context) -> Context:
    places = geography(context.snapshot)
    city = choose("City", places.cities_of(context.rows), "one.city")
    first = context.rows[np.argmax(places.city_of_response[context.rows] == city)]
    return context.narrowed(
        {name: context.snapshot.levels[name].iloc[first] for name in context.present("city", "state")}
    )
