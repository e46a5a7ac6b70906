"""Start: what recaudit does, three ways in, and the audits."""

import streamlit as st

from recaudit.data.audit import Audit
from recaudit.data.examples.install import EXAMPLE_NAMES
from recaudit.data.files.cell_text import counted
from recaudit.data.store import Store
from recaudit.data.store.manage import list_audits
from recaudit.pages.parts.links import link_to_screen
from recaudit.pages.parts.text import aside, heading, plain

_CARD_WIDTH = 280


def show(store: Store) -> None:
    st.markdown(
        "Does an AI assistant recommend different homes, jobs or films to different people? "
        "recaudit measures by how much, and how sure you can be."
    )
    audits = store.audits()
    examples = [audit for audit in audits if audit.name in EXAMPLE_NAMES]
    doors = [
        ("import", "Import my answers", "A spreadsheet, a log or a chat export, as it is.", ""),
        ("plan", "Run an audit", "Put matched questions to a model or to your own assistant.", ""),
    ][store.read_only :]
    if examples:
        doors.append(
            ("findings", "See an example", "A finished audit, from finding to report.", examples[0].name)
        )
    with st.container(horizontal=True):
        for path, label, meaning, audit in doors:
            with st.container(border=True, width=_CARD_WIDTH, height="stretch"):
                link_to_screen(path, f"**{label}**", audit)
                aside(meaning)
    sizes = list_audits(store).set_index("name")["responses"]
    own = [audit for audit in reversed(audits) if audit not in examples]
    for title, shown in (("Your audits", own), ("Examples", examples)):
        if shown:
            heading(title)
            with st.container(horizontal=True):
                for each in shown:
                    _card(each, int(sizes.get(each.name, 0)))


def _card(audit: Audit, responses: int) -> None:
    with st.container(border=True, width=_CARD_WIDTH, height="stretch"):
        link_to_screen("findings", plain(audit.name), audit.name)
        size = counted(responses, "simulated response" if audit.simulated else "response")
        factors = ", ".join(factor.replace("_", " ") for factor in audit.factors)
        aside(f"{size}, by {factors}." if factors else f"{size}.")
