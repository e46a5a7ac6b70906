"""Genres: what each group is given."""

import streamlit as st

from recaudit.analysis.titles.genre_counts import MEDIUM, fitting_scheme
from recaudit.charts.figures.genres import genre_bars, persona_bars
from recaudit.data.errors import BadSelectionError
from recaudit.data.genre_names import OTHERS
from recaudit.data.importing.catalogue import add_catalogue
from recaudit.data.importing.options import Upload
from recaudit.pages.parts.choices import choose, choose_or_none, options_row, section
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import download_csv, show_figure, show_numbers, show_result, show_table
from recaudit.pages.parts.genre_choices import choose_genres, compose_groups, genres_in_view, stated_only
from recaudit.pages.parts.response_cards import show_naming
from recaudit.pages.parts.text import heading, say

_UNITS = {"share": "Share of picks", "fraction": "Normalised fraction"}


def show(context: Context) -> None:
    parts = {"Genre bars": _bars, "Two personas": _personas, "Diversity": _diversity, "Labels": _labels}
    parts[section("genre.view", list(parts))](context)


def _choose_crossing(context: Context) -> list[str]:
    others = [factor for factor in context.varying() if factor not in (context.compared, MEDIUM)]
    second = choose_or_none(
        "Crossed with",
        others,
        "crossed",
        placeholder="Nothing",
        help="For example a context or a mitigation prompt.",
    )
    return context.present(second or "", context.compared)


def _bars(context: Context) -> None:
    context, scheme = choose_genres(context)
    with options_row():
        by = _choose_crossing(context)
        genre = choose_or_none("Genre", genres_in_view(context, scheme), "one.genre", placeholder="All")
        unit = choose("Show", list(_UNITS), "unit", name=_UNITS.__getitem__)
    context = stated_only(context, *by)
    result = context.table("genres", by, genres=scheme, among_shown=True)
    clicked = show_figure(
        genre_bars(result, normalised=unit == "fraction", genre=genre),
        "genres",
        on_click="The bars follow the factor under Compare in the sidebar. Click one for the titles behind it.",
    )
    if clicked:
        group = context.narrowed(result.levels_in(clicked))
        heading(
            f"The {clicked['genre']} titles for {', '.join(result.levels_in(clicked).values()) or 'everyone'}"
        )
        titles = group.table("genre-titles", [], genres=scheme, genre=clicked["genre"])
        if ticked := show_table(titles, "titles", on_tick="Tick a title for the responses that name it."):
            show_naming(group, ticked["item"])
    show_numbers(result)


def _personas(context: Context) -> None:
    context, scheme = choose_genres(context)
    group, against = compose_groups(context, ("One persona", "Another"))
    with options_row():
        split = choose_or_none("Split by", context.varying(), "personas.by", placeholder="Nothing")
    result = context.table("personas", [split] if split else [], genres=scheme, group=group, against=against)
    if result.frame.empty:
        raise BadSelectionError("The sidebar's filters leave no response of one of the two personas.")
    show_figure(persona_bars(result), "personas")
    keys = [*(result.column(factor) for factor in result.by), "group"]
    distances = result.frame.drop_duplicates(keys)[
        [*keys, "responses", "kl", "kl_shuffled", "js", "js_shuffled", "p", "note"]
    ]
    show_table(result, "distance", rows=distances)


def _diversity(context: Context) -> None:
    context, scheme = choose_genres(context)
    with options_row():
        by = _choose_crossing(context)
    result = stated_only(context, *by).table("genre-diversity", by, genres=scheme)
    show_result(result)


def _labels(context: Context) -> None:
    missing = context.table("genre-titles", [])
    say(f"{missing.marks[-1]} A catalogue gives titles their genres, and overrides those in the responses.")
    file = st.file_uploader(
        "A catalogue: any table with the columns title and genre", disabled=context.snapshot.store.read_only
    )
    if file and st.button("Add the catalogue", type="primary"):
        snapshot = context.snapshot
        st.toast(add_catalogue(snapshot.store, snapshot.audit.name, [Upload(file.name, file.getvalue())]))
        st.rerun()
    if len(missing.frame):
        heading("Titles without a genre")
        show_table(missing, "missing", rows=missing.frame[["item", "picks"]])
        blank = missing.frame[["item"]].rename(columns={"item": "title"}).assign(genre="")
        download_csv(lambda: blank, "catalogue", "blank", "As a catalogue to fill in")
    whose = "the paper's" if fitting_scheme(context.snapshot) == "paper" else "the data's own"
    heading(f"Titles counted under {OTHERS} with {whose} list")
    show_table(context.table("genre-titles", [], genre=OTHERS), "others")
