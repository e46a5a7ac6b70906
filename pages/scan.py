"""Scan: every genre against every factor and pair of factors."""

import streamlit as st

from recaudit.analysis.findings.holding import holds_across
from recaudit.analysis.findings.sentences import sentence_with_caveats
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.charts.figures.genres import scan_dots
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import options_row, whole_number
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers
from recaudit.pages.parts.genre_choices import choose_genres
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.text import plain, say


def show(context: Context) -> None:
    with options_row():
        context, scheme = choose_genres(context, focus=False)
        most = whole_number("How many to show", "shifts", default=12, most=60)
    with st.spinner("Testing every genre against every factor…"):
        result = context.table("genre-scan", genres=scheme)
    tested = result.frame[result.frame["verdict"] != "too few"]
    if tested.empty:
        raise BadSelectionError("No factor has enough matched responses with genres to be tested.")
    found = tested[tested["verdict"].isin(SIGNIFICANT)]
    say(
        f"{len(found):,} of {len(tested):,} tests show a shift, after correcting for their number, and "
        f"{holds_across(found).sum():,} of those hold across prompts. Shares add up "
        "to 100%, so one genre's large rise also shows as small falls in the others."
    )
    clicked = show_figure(
        scan_dots(result, most),
        "scan",
        on_click="Click a dot to read the result in words.",
    )
    if clicked:
        st.info(plain(sentence_with_caveats(result, clicked)))
        crossed = (
            {"crossed": clicked["factor_2"], "one.genre": clicked["measure"]}
            if isinstance(clicked["factor_2"], str)
            else {}
        )
        view = context.narrowed(result.levels_in(clicked))
        link_to(
            "genres",
            "The bars, titles and responses",
            view,
            compare=clicked["factor"],
            genres=scheme,
            **crossed,
        )
    show_numbers(result)
