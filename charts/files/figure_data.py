"""The numbers of a figure or a table as a file of their own, which says what they are of."""

import pandas as pd

from recaudit.analysis.core.selection import levels_in_view, listed
from recaudit.analysis.core.table import SIMULATED, marked_for_export
from recaudit.charts.forms import Figure, Recipe

_ALWAYS_NAMED = ("model", "city", "state", "medium")


def figure_data(figure: Figure) -> pd.DataFrame:
    numbers = figure.data[[column for column in figure.data if not column.startswith("_")]]
    if figure.recipe is None:
        return marked_for_export(numbers, figure.marks)
    return described(numbers, figure.recipe, figure.marks, f"{figure.title}.")


def described(numbers: pd.DataFrame, recipe: Recipe, marks: tuple[str, ...], title: str) -> pd.DataFrame:
    """Add, after the numbers, a column for each filter and each pooled model or city, and one for the notes."""
    snapshot, selection = recipe.snapshot, recipe.selection
    factors = [*(name for name in _ALWAYS_NAMED if name in snapshot.levels), *selection.where]
    about = {
        name: " or ".join(levels_in_view(snapshot, selection, name))
        for name in factors
        if name not in numbers
    }
    options = (
        listed([f"{name} = {value}" for name, value in recipe.options.items()]) if recipe.options else ""
    )
    notes = [title, options and f"Options: {options}.", *(mark for mark in marks if mark != SIMULATED)]
    about |= {"audit": snapshot.audit.name, "shows": " ".join(filter(None, notes))}
    return marked_for_export(numbers, marks).assign(
        **{name: text for name, text in about.items() if name not in numbers}
    )
