"""The spot check: drawing a sample, checking it blind, and its result."""

import numpy as np
import streamlit as st

from recaudit.analysis.findings.reading_quality import (
    accuracy_by_group,
    describe_accuracy,
    describe_staleness,
)
from recaudit.data.files.cell_text import counted
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.spot_check import (
    MOST_PER_GROUP,
    SpotCheck,
    checkable_groups,
    draw_sample,
    spot_checks,
)
from recaudit.data.store.texts import reading_of, response_texts
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.plain_tables import show_rows
from recaudit.pages.parts.reading_form import describe_saved, edit_reading, show_answer
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say

_PER_GROUP = 20
_STEPS_BACK, _SAVED = "spot check steps back", "spot check saved"


def show_spot_check(context: Context) -> None:
    snapshot = context.snapshot
    checks = spot_checks(snapshot)
    if snapshot.store.read_only:
        show_accuracy(context)
    elif not checks:
        say(
            "A spot check measures how often answers are read rightly. You confirm or correct a random sample "
            "without seeing who asked, and the report states the result."
        )
        _offer_drawing(context)
    elif checks[-1].unchecked or st.session_state.get(_key(snapshot, _STEPS_BACK)):
        # No figure by group is shown meanwhile: its change would tell whose the last answer was.
        stale = describe_staleness(snapshot)
        if stale:
            st.warning(plain(stale[0]))
        _check_next(snapshot, checks[-1])
        if stale:
            with st.expander("Draw a new sample"):
                _offer_drawing(context)
    else:
        st.success("The spot check is complete, and the report states it.")
        _navigation(snapshot, len(checks[-1].sample), 0)
        show_accuracy(context)
        with st.expander("Draw a new sample"):
            aside("The report will state the new result, and this one as an earlier spot check.")
            _offer_drawing(context)


def show_accuracy(context: Context) -> None:
    heading("Accuracy of the reading")
    for line in describe_accuracy(context.snapshot):
        say(line)
    if spot_checks(context.snapshot):
        show_rows(accuracy_by_group(context.snapshot, context.selection.compare))
        if context.selection.where:
            aside("The spot check is of the whole audit, without the sidebar's filters.")


def _offer_drawing(context: Context) -> None:
    snapshot, factor = context.snapshot, context.selection.compare
    sizes = np.array([len(ids) for ids in checkable_groups(snapshot, factor)])
    if not len(sizes):
        st.info("This audit's files gave the picks themselves, so there is no reading to check.")
        return
    label = f"Answers for each {factor}" if len(sizes) > 1 else "Answers"
    per_group = st.number_input(plain(label), 1, MOST_PER_GROUP, _PER_GROUP, width=260)
    drawn = np.minimum(sizes, per_group)
    aside(
        f"That is {drawn.sum():,} of the audit's {counted(sizes.sum(), 'answer')}, whatever the filters. If all "
        f"{drawn.max():,} of a group are right, its accuracy is shown to be at least "
        f"{np.floor(100 * 0.025 ** (1 / drawn.max())):.0f}%. The sample is drawn once, and no answer can be skipped."
    )
    if st.button("Draw the sample", type="primary"):
        with explaining_errors(), st.spinner("Drawing…"):
            draw_sample(snapshot.store, snapshot.audit.name, factor, per_group)
            _step_back(snapshot, 0)
            st.rerun()


def _check_next(snapshot: Snapshot, check: SpotCheck) -> None:
    total, done = len(check.sample), len(check.sample) - check.unchecked
    back = min(st.session_state.get(_key(snapshot, _STEPS_BACK), 0), done)
    place = min(done - back, total - 1)
    st.progress(
        done / total, f"Answer {place + 1:,} of {total:,}. {done:,} checked, {check.unchecked:,} to go."
    )
    _navigation(snapshot, done, back)
    response_id = int(check.sample["response_id"][place])
    texts = response_texts(snapshot, np.searchsorted(snapshot.ids, [response_id])).to_dict("records")[0]
    reading = reading_of(snapshot, response_id)
    answer, form = st.columns([3, 2], gap="medium")
    with answer:
        show_answer(texts["raw"], reading)
        labelled = f" The picks are model-labelled by {texts['read_by']}." if texts["read_by"] else ""
        aside(f"Who asked, the prompt and the source are hidden.{labelled}")
    with form:
        saved = edit_reading(snapshot, response_id, reading, f"spot check {check.number}", in_spot_check=True)
    if saved:
        _step_back(snapshot, max(back - 1, 0), describe_saved(saved))
        st.rerun()


def _navigation(snapshot: Snapshot, done: int, back: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", disabled=back == done, on_click=_step_back, args=[snapshot, back + 1])
        if back:
            st.button("Forward", on_click=_step_back, args=[snapshot, back - 1])
        aside(st.session_state.get(_key(snapshot, _SAVED), ""))


def _step_back(snapshot: Snapshot, steps: int, saved: str = "") -> None:
    st.session_state[_key(snapshot, _STEPS_BACK)] = steps
    st.session_state[_key(snapshot, _SAVED)] = saved


def _key(snapshot: Snapshot, name: str) -> str:
    return f"{name} {snapshot.audit.key}"
