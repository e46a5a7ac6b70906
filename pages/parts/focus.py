"""Narrowing a screen to one level, for figures that can show only one."""

import numpy as np

from recaudit.analysis.housing.areas import geography
from recaudit.pages.parts.choices import choose
from recaudit.pages.parts.context import Context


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
