"""Correcting a response, and merging spellings."""

import streamlit as st

from recaudit.data.kinds import KINDS
from recaudit.data.store.corrections import merge_spelling, undo_merge
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.texts import audit_records, reading_of
from recaudit.pages.parts.converting import offer_parsing_again
from recaudit.pages.parts.plain_tables import show_rows
from recaudit.pages.parts.reading_form import describe_saved, edit_reading, show_answer
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say


@st.dialog("Correct a response", width="medium")
def correct_dialog(snapshot: Snapshot, response_id: int, raw: str) -> None:
    with explaining_errors():
        reading = reading_of(snapshot, response_id)
        show_answer(raw, reading)
        st.caption("The raw text stays as it is. The correction is logged, and survives parsing again.")
        if saved := edit_reading(snapshot, response_id, reading, "correction"):
            st.toast(plain(describe_saved(saved)))
            st.rerun()


def show_corrections(snapshot: Snapshot) -> None:
    store = snapshot.store
    if not store.read_only:
        _merging(snapshot)
    heading("Log of corrections")
    log = audit_records(snapshot, "corrections")
    if log.empty:
        hint = "" if store.read_only else " Every response has a Correct button."
        aside(f"Nothing has been corrected.{hint}")
    else:
        show_rows(log)
    if not store.read_only:
        offer_parsing_again(snapshot)


def _merging(snapshot: Snapshot) -> None:
    store, audit = snapshot.store, snapshot.audit
    items = list(snapshot.picks["item"].cat.categories)
    kind = KINDS[audit.kind]
    heading(kind.mapping_words.heading)
    aside("Items are never merged because they look alike: only you can say that two are one.")
    with st.form("merge", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        spelled = st.selectbox(
            kind.mapping_words.source,
            [item for item in items if kind.may_be_mapped(item)],
            index=None,
            accept_new_options=True,
        )
        meant = st.selectbox(
            kind.mapping_words.target,
            [item for item in items if not kind.mapping_target_problem(item)],
            index=None,
            accept_new_options=True,
        )
        merging = st.form_submit_button("Merge", type="primary")
    if merging:
        with explaining_errors(), st.spinner("Merging…"):
            merge_spelling(store, audit.name, spelled or "", meant or "")
            st.rerun()
    for spelled, meant in audit.aliases.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"“{spelled}” counts as “{meant}”.")
            if st.button("Undo", key=f"undo {spelled}", type="tertiary"):
                undo_merge(store, audit.name, spelled)
                st.rerun()
