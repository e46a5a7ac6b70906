"""The controls that the genre screens share."""

import json

import streamlit as st

from recaudit.analysis.titles.genre_counts import FITTING, MEDIUM, fitting_scheme, genres_of
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import choose, choose_many, options_row, recall, typed
from recaudit.pages.parts.comparisons import require_factor
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.focus import one_level

_SCHEMES = {
    "paper": "Ten standard genres",
    "data": "Those in the data",
    "own": "My own list",
}


def choose_genres(context: Context, *, focus: bool = True) -> tuple[Context, str]:
    """Ask for one model and medium where there are several, and for the list of genres."""
    if not genres_of(context.snapshot).counts.any():
        raise BadSelectionError(
            "No pick has a genre yet. Add a catalogue under Genres → Labels; Overlap needs none."
        )
    for factor in context.present("model", MEDIUM) if focus else []:
        if len(context.levels_in_view(factor)) > 1:
            context = one_level(context, factor)
    with options_row():
        scheme = choose(
            "Genres",
            list(_SCHEMES),
            "genres",
            default=fitting_scheme(context.snapshot),
            name=_SCHEMES.__getitem__,
        )
        if scheme == "own":
            scheme = (
                typed("Separated by commas", "own.genres", placeholder="Drama, Crime, Western").strip()
                or FITTING
            )
    return context, scheme


def genres_in_view(context: Context, scheme: str) -> list[str]:
    genres = genres_of(context.snapshot, scheme)
    return [genres.names[column] for column in genres.columns_for(context.rows)]


def stated_only(context: Context, *factors: str) -> Context:
    """Leave out the responses that were told nothing about these factors, unless the user asks for them."""
    for factor in factors:
        given = [level for level in context.levels_in_view(factor) if level != NOT_GIVEN]
        is_reference = factor == context.compared and context.selection.reference == NOT_GIVEN
        if (
            1 < len(given) < len(context.levels_in_view(factor))
            and factor not in context.selection.where
            and not is_reference
        ):
            context = context.keeping(factor, given)
    return context


def compose_groups(context: Context, labels: tuple[str, str]) -> tuple[str, str]:
    """Ask for two groups, each any combination of levels, and return them as the tables' options take them."""
    if not (recall("group") and recall("against")):
        require_factor(context)  # its first two levels are the groups to start from
    factors = [
        factor
        for factor in context.varying()
        if factor in context.snapshot.audit.factors and factor != MEDIUM
    ]
    options = {
        f"{factor}: {level}": (factor, level)
        for factor in factors
        for level in context.snapshot.levels_of(factor)[:200]
    }
    compared = [
        name for name, (factor, level) in options.items() if factor == context.compared and level != NOT_GIVEN
    ]
    groups = []
    for place, (column, label) in enumerate(zip(st.columns(2), labels, strict=True)):
        with column:
            chosen = choose_many(
                label, list(options), ("group", "against")[place], default=compared[place : place + 1]
            )
        where: dict[str, list[str]] = {}
        for name in chosen:
            where.setdefault(options[name][0], []).append(options[name][1])
        if not where:
            raise BadSelectionError("Describe both groups with at least one level each.")
        groups.append(json.dumps(where))
    return groups[0], groups[1]
