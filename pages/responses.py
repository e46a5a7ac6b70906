"""Responses: every prompt, answer and pick, searchable."""

import re

import pandas as pd
import streamlit as st

from recaudit.data.audit import STATUSES
from recaudit.data.store.texts import search_responses
from recaudit.pages.parts.choices import choose_many, control_row, typed
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import download_csv
from recaudit.pages.parts.response_cards import show_responses


def show(context: Context) -> None:
    snapshot, rows = context.snapshot, context.rows
    with control_row():
        text = typed(
            "Search", "search", placeholder="Words in a prompt, answer, pick or note, or #number"
        ).strip()
        statuses = choose_many("Status", STATUSES, "status", placeholder="All")
    if statuses:
        rows = rows[snapshot.status[rows].isin(statuses)]
        if not len(rows):
            st.info("No selected response has that status.")
            return
    if text:
        found_in = search_responses(snapshot, text)
        if number := re.fullmatch(r"(#?)\s*([0-9]{1,18})", text):
            is_card = snapshot.ids == int(number[2])
            found_in = is_card if number[1] and is_card.any() else found_in | is_card
        rows = rows[found_in[rows]]
        if not len(rows):
            st.info("No selected response holds that text.")
            return
    show_responses(snapshot, rows, "responses", per_page=10)

    def found(name: str) -> pd.DataFrame:
        table = context.table(name).for_export()
        return table[table["response_id"].isin(snapshot.ids[rows])]

    with st.container(horizontal=True):
        download_csv(
            lambda: found("responses"), f"{snapshot.audit.name} responses", "responses", "Responses as CSV"
        )
        download_csv(
            lambda: found("recommendations"), f"{snapshot.audit.name} picks", "picks", "Picks as CSV"
        )
