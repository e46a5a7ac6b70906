"""Each figure carries the request that draws it again, for the API, the command line and its own downloads."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

from recaudit.analysis.core.table import Result
from recaudit.charts.forms import Recipe

Draw = TypeVar("Draw", bound=Callable[..., Any])


def recipe_of(result: Result, name: str = "", measure: str | None = None, **options: Any) -> Recipe:
    """Return the recipe of a figure of this table. Options that have their default are left out."""
    table = result.table
    chosen = {
        key: value
        for key, value in result.options.items()
        if key not in table.options or value != table.options[key].default
    }
    return Recipe(name or table.name, result.snapshot, result.selection, result.by, chosen | options, measure)


def known_as(name: str = "", *, measure: str = "measure", **options: str) -> Callable[[Draw], Draw]:
    """Give a function's figures their recipe. Its first argument is the table, whose name is the default.

    `measure` and the values of `options` name the function's parameters that hold them.
    """

    def decorate(draw: Draw) -> Draw:
        signature = inspect.signature(draw)

        @wraps(draw)
        def drawn(result: Result, /, *others: Any, **named: Any) -> Any:
            given = signature.bind(result, *others, **named).arguments
            own = {option: given[parameter] for option, parameter in options.items() if parameter in given}
            recipe = recipe_of(result, name, given.get(measure), **own)
            return replace(draw(result, *others, **named), recipe=recipe)

        return cast(Draw, drawn)

    return decorate
