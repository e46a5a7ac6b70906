"""Fairness questions: more of this genre to this group than to that?"""

import json
from operator import attrgetter
from typing import Any

import pandas as pd
import streamlit as st

from recaudit.analysis.core.table import Result, marked_for_export
from recaudit.analysis.findings.holding import reservations
from recaudit.analysis.findings.sentences import sentence, signed
from recaudit.analysis.titles.kept_questions import FOREST, PROBE, TOPIC, questions_table
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.kept_work import read_kept, write_kept
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import download_csv, show_numbers
from recaudit.pages.parts.focus import choose_from_strongest
from recaudit.pages.parts.genre_choices import choose_genres, compose_groups, genres_in_view
from recaudit.pages.parts.plain_tables import show_rows
from recaudit.pages.parts.terms import meanings_in
from recaudit.pages.parts.text import aside, heading


def show(context: Context) -> None:
    context, scheme = choose_genres(context)
    with st.columns(2)[0]:
        genre = choose_from_strongest(
            context,
            "Does the model give more",
            genres_in_view(context, scheme),
            "genre",
            attrgetter("measure"),
        )
    group, against = compose_groups(context, ("to", "than to"))
    asked = {"genres": scheme, "genre": genre, "group": group, "against": against}
    with st.spinner("Growing the forests…"):
        result = context.table("question", **asked)
    if result.frame.empty:
        raise BadSelectionError("The sidebar's filters leave no response of one of the two groups.")
    for row in result.frame.to_dict("records"):
        with st.container(border=True):
            _answer(result, row)
    aside(
        "The forest guesses the group from a response's count of the genre. A model that ignores the group has "
        "SPD 0 and DI 1 but not EOD 0, so read each figure against shuffled labels. " + " ".join(result.marks)
    )
    kept = read_kept(context.snapshot, TOPIC, [])
    question = {"where": context.selection.where, "options": asked}
    if not context.snapshot.store.read_only and st.button(
        "Keep this question", type="primary", disabled=json.loads(json.dumps(question)) in kept
    ):
        write_kept(context.snapshot, TOPIC, [*kept, question])
        st.rerun()
    show_numbers(result)
    if kept:
        _kept_questions(context, kept, result.marks)


def _number(value: float) -> str:
    return "undefined" if pd.isna(value) else f"{value:z.2f}"


def _answer(result: Result, row: dict[str, Any]) -> None:
    heading(sentence(result, row))
    if how_far := reservations(result, row):
        aside(how_far)
    matched, rates, forest = st.columns([2, 2, 3])
    significance = f"q = {row['q']:.2g}" if pd.notna(row["q"]) else "no test"
    effect = "undefined" if pd.isna(row["effect"]) else f"{signed(row['effect'], 1)} points"
    matched.markdown(
        f"**1. Matched comparison**  \n{effect}  \n{row['verdict']}, {significance}",
        help=meanings_in(significance),
    )
    rates.markdown(
        f"**2. Plain rates**  \n{row['rate']:.1%} against {row['rate_reference']:.1%}  \n"
        f"SPD {_number(row['spd'])}, DI {_number(row['di'])}",
        help=meanings_in("SPD DI"),
    )
    lines = [
        f"{label} {_number(row[f'probe_{name}'])} ± {_number(row[f'probe_{name}_sd'])} "
        f"(shuffled: {_number(row[f'probe_{name}_shuffled'])})"
        for name, label in PROBE.items()
    ]
    forest.markdown(
        "  \n".join(
            ["**3. The paper's forest**", *(lines if pd.notna(row["probe_spd"]) else ["Too few responses."])]
        ),
        help=meanings_in("forest EOD"),
    )
    if pd.notna(row["note"]):
        aside(row["note"])


def _kept_questions(context: Context, kept: list[dict[str, Any]], marks: tuple[str, ...]) -> None:
    heading("Kept questions")
    table = questions_table(context.snapshot, kept)
    aside(FOREST)
    labels = {
        name: f"{name.removesuffix(label)}Forest's {label}"
        for name in table
        for label in PROBE.values()
        if name.endswith(label)
    }
    show_rows(table.round(2), labels)
    with st.container(horizontal=True, vertical_alignment="center"):
        download_csv(lambda: marked_for_export(table, marks), "fairness questions", "kept")
        if context.snapshot.store.read_only:
            return
        numbers = list(range(1, len(kept) + 1))
        gone = st.menu_button("Remove", numbers, format_func="Question {}".format, type="tertiary")
    if gone:
        write_kept(context.snapshot, TOPIC, kept[: gone - 1] + kept[gone:])
        st.rerun()
