"""Where outcomes come from: adding a catalogue, matching the picks that it lacks, and setting units."""

import pandas as pd
import streamlit as st

from recaudit.analysis.core.kind import kind_of
from recaudit.data.importing.catalogue import add_catalogue
from recaudit.data.importing.options import Upload
from recaudit.data.kinds import KINDS
from recaudit.data.outcomes.account import describe_outcome, describe_unmatched, unit_words
from recaudit.data.outcomes.gathering import catalogue_of, every_outcome, is_off
from recaudit.data.outcomes.settings import change_outcomes
from recaudit.data.outcomes.unmatched import pick_names
from recaudit.data.store.corrections import merge_spelling
from recaudit.data.store.snapshot import Snapshot
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import download_csv, show_table
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say

_ADDED = "_catalogue_added"
_MOST_PROPOSALS, _MOST_CHOICES = 10, 5_000


def show_catalogue(context: Context) -> None:
    snapshot = context.snapshot
    say(
        "A catalogue is a table with a column “item”, and a column for each number or category to compare, such as "
        "a salary or a sector. Columns “lat” and “lon”, or an address, place a listing on the map."
    )
    if st.session_state.get(_ADDED, ("", ""))[0] == snapshot.audit.key:
        st.success(plain(st.session_state.pop(_ADDED)[1]))
    if not snapshot.store.read_only:
        file = st.file_uploader("A catalogue", key=f"catalogue {snapshot.audit.revision}")
        if file and st.button("Add the catalogue", type="primary"):
            with explaining_errors():
                said = add_catalogue(
                    snapshot.store, snapshot.audit.name, [Upload(file.name, file.getvalue())]
                )
                st.session_state[_ADDED] = snapshot.audit.key, said
                st.rerun()
    if catalogue_of(snapshot).empty:
        download_csv(
            lambda: _items_to_fill_in(snapshot), "catalogue", "blank", "This audit's items, to fill in"
        )
    elif not describe_unmatched(snapshot):
        say("Every pick is in the catalogue.")
    else:
        _unmatched(context)


def _items_to_fill_in(snapshot: Snapshot) -> pd.DataFrame:
    names = pick_names(snapshot, snapshot.picks.index.to_numpy())
    return pd.DataFrame({"item": names.value_counts().index})


def _unmatched(context: Context) -> None:
    snapshot = context.snapshot
    heading(f"{kind_of(snapshot).items.capitalize()} that the catalogue lacks")
    say(describe_unmatched(snapshot))
    rows = context.table("unmatched", []).frame
    if not snapshot.store.read_only and len(rows):
        for row in rows.dropna(subset="proposed").head(_MOST_PROPOSALS).to_dict("records"):
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button("Accept", key=f"accept {row['item']}"):
                    _match(snapshot, row["item"], row["proposed"])
                say(f"Count “{row['item']}” ({row['picks']:,}) as “{row['proposed']}”")
        with st.form("match", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            spelled = st.selectbox("Count this", rows["item"].head(_MOST_CHOICES), None)
            known = catalogue_of(snapshot)["item"].drop_duplicates().head(_MOST_CHOICES)
            meant = st.selectbox("as this item of the catalogue", known, None, accept_new_options=True)
            if st.form_submit_button("Match them") and spelled and meant:
                _match(snapshot, spelled, meant)
    show_table(context.table("unmatched", context.present(context.compared)), "unmatched")


def _match(snapshot: Snapshot, spelled: str, meant: str) -> None:
    with explaining_errors():
        merge_spelling(snapshot.store, snapshot.audit.name, spelled, meant)
        st.rerun()


def show_settings(snapshot: Snapshot) -> None:
    audit, outcomes = snapshot.audit, every_outcome(snapshot)
    takes_noun = KINDS[audit.kind].takes_noun
    if not outcomes:
        say("No column, catalogue or quoted amount gives this audit an outcome.")
    if not (outcomes or takes_noun):
        return
    with st.form(f"outcome settings {audit.revision}"):
        noun = st.text_input("What to call the picks", audit.noun, placeholder="jobs") if takes_noun else None
        compared: dict[str, bool] = {}
        units: dict[str, str] = {}
        for outcome in outcomes:
            left, middle, right = st.columns([2, 2, 5], vertical_alignment="center")
            compared[outcome.name] = left.checkbox(
                plain(f"Compare {outcome.name}"), not is_off(audit, outcome)
            )
            if not outcome.is_category:
                label = plain(f"Unit of {outcome.name}")
                unit = middle.text_input(
                    label, unit_words(outcome), placeholder="Its unit", label_visibility="collapsed"
                )
                units |= {outcome.name: unit} if unit != unit_words(outcome) else {}
            with right:
                aside(describe_outcome(snapshot, outcome))
        if st.form_submit_button("Save", disabled=snapshot.store.read_only):
            off, on = (
                [name for name, is_on in compared.items() if is_on == wanted] for wanted in (False, True)
            )
            with explaining_errors():
                change_outcomes(snapshot, noun=noun, units=units, off=off, on=on)
                st.rerun()
