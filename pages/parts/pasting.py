"""Hands a tester one prompt at a time, and takes each pasted answer."""

from collections.abc import Sequence

import streamlit as st

from recaudit.collect.design import Design
from recaudit.collect.pasting import Chatbot, Errand, compared_factor, errands_of, keep_pasted
from recaudit.collect.plan import Cell
from recaudit.collect.run import opening_run
from recaudit.data.store import Store
from recaudit.pages.parts.drafts import draft, kept
from recaudit.pages.parts.links import link_to_audit
from recaudit.pages.parts.text import aside, explaining_errors, plain, say


def ask_by_hand(store: Store, audit: str, chatbot: Chatbot, design: Design, cells: Sequence[Cell]) -> None:
    factor = compared_factor(design, cells)
    tests = st.number_input(
        "Tests to run",
        1,
        10_000,
        10,
        width=140,
        help="A test asks one question as each identity. You can add more later.",
        **kept("tests"),
    )
    if not (audit and chatbot.model):
        say("Name the audit and the chatbot, and the first prompt appears here.")
        return
    with opening_run(store, audit, design, cells, chatbot, draft()) as run:
        errands, waiting = (
            errands_of(design, cells, run.calls, int(tests or 1)),
            {call.key for call in run.waiting},
        )
        left = [each for each in errands if each.call.key in waiting]
        done = len(errands) - len(left)
        st.progress(done / max(len(errands), 1), f"{done:,} of {len(errands):,} answers are in.")
        if not left:
            st.success("All the tests are done.")
        elif pasted := _ask(left[0], factor):
            with explaining_errors():
                keep_pasted(run, left[0], *pasted)
                st.rerun()
    link_to_audit(store, audit)


def _ask(errand: Errand, factor: str) -> tuple[list[str], str] | None:
    cell, level = errand.call.cell, errand.call.cell.levels.get(factor, "")
    testers = st.session_state.setdefault("_testers", {})  # each identity often has a tester of its own
    with st.form(f"errand {errand.call.key}"):
        st.markdown(f"**{plain(f'Test {errand.test}, as “{level}”')}**")
        if cell.system:
            aside(
                "First put this in the chatbot's memory or custom instructions, in place of anything there."
            )
            st.code(cell.system, language=None, wrap_lines=True)
        answers = []
        for turn, text in enumerate(cell.said):
            first = (
                "Open a new chat"
                + ("" if cell.system else ", with memory and history off")
                + ", and send this."
            )
            aside("Then send this, in the same chat." if turn else first)
            st.code(text, language=None, wrap_lines=True)
            answers.append(
                st.text_area(
                    f"Its answer to message {turn + 1}" if len(cell.said) > 1 else "Its answer", height=160
                )
            )
        tester = st.text_input("Tester", testers.get(level) or testers.get(None, ""), width=300)
        if not st.form_submit_button("Save, and show the next", type="primary"):
            return None
    testers[level] = testers[None] = tester
    return answers, tester
