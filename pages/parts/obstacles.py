"""Findings about the audit itself, and the sections of Data quality that go into them."""

import html
from collections.abc import Sequence

import streamlit as st

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.findings.different_questions import differing_wordings
from recaudit.analysis.findings.obstacles import Obstacle
from recaudit.analysis.findings.unequal_loss import named_losses
from recaudit.analysis.general.loss import LOSS
from recaudit.analysis.matched.prompt_differences import PromptDifference
from recaudit.data.files.cell_text import counted
from recaudit.data.store.equivalent_wordings import set_equivalent
from recaudit.pages.parts.choices import options_row
from recaudit.pages.parts.comparisons import choose_breakdown, choose_measure, require_comparison
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_table
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.text import aside, bullets, heading, say

PROMPTS, LOST = "Prompts", "Loss"
_MOST_WORDINGS, _MOST_SENTENCES = 30, 12


def show_obstacles(context: Context, obstacles: Sequence[Obstacle]) -> None:
    for obstacle in obstacles:
        with st.container(border=True):
            heading(f"⚠ {obstacle.sentence}")
            for pair in obstacle.prompts:
                _show_pair(pair)
            bullets(obstacle.related)
            label, part = ("Review the prompts", PROMPTS) if obstacle.prompts else ("See what was lost", LOST)
            link_to("quality", label, context, quality=part)


def _show_pair(pair: PromptDifference) -> None:
    for column, side in zip(st.columns(2), pair.sides, strict=True):
        text = "".join(
            f"<mark><b>{html.escape(piece)}</b></mark>" if differs else html.escape(piece)
            for piece, differs in side.pieces()
        )
        column.html(
            f'<small>Asked for “{html.escape(side.level)}”</small><div style="white-space:pre-wrap;'
            f'overflow-wrap:anywhere;max-height:16rem;overflow-y:auto">{text}</div>'
        )


def show_prompts(context: Context) -> None:
    snapshot, wordings = context.snapshot, differing_wordings(context.snapshot, context.selection)
    if not wordings:
        say("No matched prompts differ in more than who is asking.")
        return
    say(
        "These prompts differ in more than the identity, a name or pronouns. If they still ask the same question, "
        "say so. That covers every pair that differs in the marked words, and reports disclose it."
    )

    def button(label: str, key: str, chosen: list[list[str]], *, equivalent: bool) -> None:
        if not snapshot.store.read_only and st.button(label, key=key):
            set_equivalent(snapshot.store, snapshot.audit.name, chosen, equivalent=equivalent)
            st.rerun()

    for wording in wordings[:_MOST_WORDINGS]:
        with st.container(border=True):
            _show_pair(wording.pairs[0])
            state = "Declared the same question" if wording.is_declared else "Counted as different questions"
            aside(f"{state}: {counted(len(wording.pairs), 'pair')} of prompts.")
            label = "Withdraw" if wording.is_declared else "These are the same question"
            button(label, f"wording {wording.words}", [wording.words], equivalent=not wording.is_declared)
    if len(wordings) > _MOST_WORDINGS:
        aside(f"Shows {_MOST_WORDINGS} of {len(wordings):,} differences: filter to see the rest.")
    if len(undeclared := [each.words for each in wordings if not each.is_declared]) > 1:
        button(f"All {len(undeclared):,} are the same question", "all wordings", undeclared, equivalent=True)


def show_loss(context: Context) -> None:
    require_comparison(context)
    measures: Sequence[Measure] = kind_of(context.snapshot).measures(context.snapshot, context.rows)
    with options_row():
        chosen = choose_measure(measures, "loss.measure")
        by = choose_breakdown(context, "loss.by", LOSS.default_by)
    found = named_losses(context.snapshot, context.selection, by)
    if not found:
        say("Nothing was lost in these comparisons.")
        return
    measure = next(each for each in measures if each.id == chosen)
    largest = sorted(found, key=lambda each: -max(each.loss.shares))[:_MOST_SENTENCES]
    bullets([f"{' · '.join(each.levels.values())}. {each.with_range(measure)}" for each in largest])
    result = context.table(LOSS.name, by)
    show_table(result, "loss", rows=result.frame[result.frame["measure"] == chosen])
