"""Divergence: how far apart the groups' mixes of genres are."""

import streamlit as st

from recaudit.analysis.titles.divergence import DIVERGENCE_MEASURES
from recaudit.pages.parts.choices import choose, choose_or_none, options_row
from recaudit.pages.parts.comparisons import require_factor
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_result
from recaudit.pages.parts.genre_choices import choose_genres, stated_only


def show(context: Context) -> None:
    require_factor(context)
    context, scheme = choose_genres(context)
    with options_row():
        names = {each.id: ", ".join(filter(None, [each.name, each.reading])) for each in DIVERGENCE_MEASURES}
        measure = choose("Measure", list(names), "divergence", name=names.__getitem__)
        others = [factor for factor in context.varying() if factor != context.compared]
        split = choose_or_none(
            "Crossed with", others, "crossed", placeholder="Nothing", help="For example a mitigation prompt."
        )
    with st.spinner("Shuffling labels…"):
        result = stated_only(context, context.compared).table(
            "divergence", context.present(split or ""), genres=scheme
        )
    show_result(result, measure)
