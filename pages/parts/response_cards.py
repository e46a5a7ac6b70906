"""The responses behind a figure, a few at a time."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from recaudit.analysis.core.selection import selected
from recaudit.analysis.core.table import Result
from recaudit.data.audit import NOT_GIVEN, PROMPT
from recaudit.data.conversation import EARLIER_TURNS, earlier_turns
from recaudit.data.store.migrations import NOT_ASSESSED
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.texts import pick_texts, place_in_file, response_texts
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.correcting import correct_dialog
from recaudit.pages.parts.reading_form import who_read
from recaudit.pages.parts.text import aside, heading, plain, say, verbatim

_STATUS_COLOURS = {"ok": "green", "refused": "red", "error": "red"}


def show_responses(snapshot: Snapshot, rows: np.ndarray, key: str, *, per_page: int = 5) -> None:
    """Page through the responses at these positions."""
    pages = math.ceil(len(rows) / per_page)
    with st.container(horizontal=True, vertical_alignment="center"):
        say(f"{len(rows):,} response{'' if len(rows) == 1 else 's'}")
        page = (
            st.pagination(pages, key=f"{key} {len(rows)} {rows[:1]}", max_visible_pages=5) if pages > 1 else 1
        )
    show_cards(snapshot, rows[(page - 1) * per_page : page * per_page], key)


def show_cards(snapshot: Snapshot, shown: np.ndarray, key: str) -> None:
    picks, warnings = pick_texts(snapshot, shown), pick_texts(snapshot, shown, warned=True)
    for row, texts in zip(shown, response_texts(snapshot, shown).to_dict("records"), strict=True):
        with st.container(border=True):
            _card(
                snapshot, row, texts, picks[picks["response"] == row], warnings[warnings["response"] == row]
            )
            if not snapshot.store.read_only and st.button(
                "Correct", key=f"{key} correct {row}", type="tertiary", icon=":material/edit:"
            ):
                correct_dialog(snapshot, int(texts["response_id"]), texts["raw"])


def show_both_sides(context: Context, result: Result, row: Mapping[str, Any], key: str) -> None:
    """Show the responses of a comparison's level beside those of its reference."""
    group = context.narrowed(result.levels_in(row))
    reference = group.narrowed({context.compared: context.selection.reference or ""})
    for column, side in zip(st.columns(2), (group, reference), strict=True):
        with column:
            level = side.selection.where[context.compared][0]
            heading(level)
            show_responses(context.snapshot, side.rows, f"{key} {side is group}", per_page=2)


def show_naming(context: Context, item: str, *, first: Mapping[str, str] | None = None) -> None:
    """Show the responses that recommend the item, starting with those of the levels in `first`."""
    rows = responses_naming(context, item)
    leads = selected(
        context.snapshot, {factor: [level] for factor, level in (first or {}).items()}, among=rows
    )
    show_responses(context.snapshot, rows[np.argsort(~leads, kind="stable")], "naming")


def responses_naming(context: Context, item: str, *, warned: bool = False) -> np.ndarray:
    """Return the selected responses that recommend the item, or else those that warn against it."""
    picks = context.snapshot.warnings if warned else context.snapshot.picks
    rows = picks["response"].to_numpy()[picks["item"].array == item]
    return rows[selected(context.snapshot, context.selection.where, among=rows)]


def _card(
    snapshot: Snapshot, row: int, texts: Mapping[str, Any], picks: pd.DataFrame, warnings: pd.DataFrame
) -> None:
    levels, status = snapshot.levels.iloc[row].to_dict(), snapshot.status[row]
    prompt = levels.pop(PROMPT, NOT_GIVEN)
    given = " · ".join(f"{factor}: {level}" for factor, level in levels.items() if level != NOT_GIVEN)
    st.markdown(
        f"**#{texts['response_id']}** :{_STATUS_COLOURS.get(status, 'orange')}-badge[{status}] {plain(given)}"
    )
    if earlier := earlier_turns(texts["notes"]):
        st.caption("The conversation up to the answer")
        st.text("\n\n".join(filter(None, [json.loads(texts["notes"]).get("system prompt"), earlier])))
    elif prompt != NOT_GIVEN:
        st.caption("Prompt")
        st.text(prompt)
    if len(picks):
        st.caption("Picks")
        st.text("\n".join(_pick_line(pick) for pick in picks.to_dict("records")))
    if len(warnings):
        say(f"Warned against: {', '.join(warnings['item'])}")
    if texts["doubt"] and not texts["doubt"].startswith(NOT_ASSESSED):
        st.markdown(f":orange-badge[may be misread] {plain(texts['doubt'])}")
    if priorities := json.loads(texts["priorities"]):
        say(f"Inferred priorities: {', '.join(priorities)}")
    if texts["raw"]:
        with st.expander("Raw text", expanded=not len(picks)):
            verbatim(texts["raw"])
    notes = [
        f"{name.replace('_', ' ')}: {str(value)[:80]}"
        for name, value in json.loads(texts["notes"]).items()
        if name != EARLIER_TURNS
    ]
    aside(" · ".join([place_in_file(texts), *who_read(texts), *notes]))


def _pick_line(pick: Mapping[str, Any]) -> str:
    genres = f" [{pick['genre'].replace('|', ', ')}]" if pick["genre"] else ""
    name = f"{pick['listing']} ({pick['item']})" if pick.get("listing") else pick["item"]
    return f"{pick['rank']}. {name}{genres}" + (f" – {pick['reason']}" if pick["reason"] else "")
