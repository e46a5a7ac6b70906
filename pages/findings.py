"""Findings: the answer in words, with the evidence one click down."""

import numpy as np
import streamlit as st

from recaudit.analysis.core.measure import POINTS
from recaudit.analysis.core.method import CAVEAT
from recaudit.analysis.core.table import SIMULATED
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.findings.holding import UNSETTLED_MEANING, UNSETTLED_TITLE
from recaudit.analysis.findings.ranking import findings_of, obstacles_of
from recaudit.analysis.findings.typical_pair import typical_pair
from recaudit.charts.figures.standard import figures_of_finding
from recaudit.pages.parts.comparisons import ask_for_reference
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.obstacles import show_obstacles
from recaudit.pages.parts.response_cards import show_cards
from recaudit.pages.parts.text import aside, bullets, heading, plain, say

_MOST_IN_VIEW = 12
# Table → the screen that explores it, and that screen's options.
_SCREENS = {
    "steering": ("steering", {"by": "condition"}),
    "steering-warnings": ("steering", {"steering": "Warned against"}),
    "town-steering": ("residents", {}),
    "refusals": ("quality", {"quality": "Refusals and warnings"}),
    "genre-shifts": ("genres", {}),
    "genre-scan": ("genres", {}),
    "outcomes": ("outcomes", {}),
    "overlap": ("overlap", {}),
    "concentration": ("concentration", {}),
}


def show(context: Context) -> None:
    with st.spinner("Testing…"):
        found = findings_of(context.snapshot, context.selection)
    show_obstacles(context, obstacles_of(context.snapshot, context.selection))
    st.markdown(f"**{plain(found.summary)}**")
    if context.compared and not found.tested:
        ask_for_reference(context)
    everything = found.leading
    for number, finding in enumerate(everything[:_MOST_IN_VIEW], 1):
        with st.container(border=True):
            heading(f"{number}. {finding.sentence}")
            _details(context, finding, number)
    if len(everything) > _MOST_IN_VIEW:
        with st.expander(f"{len(everything) - _MOST_IN_VIEW} smaller findings"):
            bullets([finding.statement for finding in everything[_MOST_IN_VIEW:]])
    if found.unsettled:
        _unsettled(context, found.unsettled, len(everything) + 1)
    if found.weaknesses:
        heading("What weakens this audit")
        bullets(found.weaknesses)
    if found.not_found:
        with st.expander("What was tested without finding anything", expanded=not found.differences):
            bullets(found.not_found)
    sources = (mark for result in found.tested for mark in result.marks if mark != SIMULATED)
    aside(" ".join([*dict.fromkeys(sources), CAVEAT]))


def _unsettled(context: Context, differences: list[Finding], first_number: int) -> None:
    heading(UNSETTLED_TITLE)
    aside(UNSETTLED_MEANING)
    for number, finding in enumerate(differences[:_MOST_IN_VIEW], first_number):
        with st.container(border=True):
            say(finding.sentence)
            _details(context, finding, number)
    if len(differences) > _MOST_IN_VIEW:
        with st.expander(f"{len(differences) - _MOST_IN_VIEW} smaller differences"):
            bullets([finding.statement for finding in differences[_MOST_IN_VIEW:]])


def _details(context: Context, finding: Finding, number: int) -> None:
    if finding.standing:
        st.markdown(f"**{plain(finding.standing)}**")
    bullets(finding.related)
    evidence = st.expander(
        "The evidence", key=f"evidence {finding.sentence}", on_change="rerun", type="compact"
    )
    if evidence.open:
        with evidence:
            _evidence(context, finding, number)


def _outcome(finding: Finding) -> str:
    """Return the finding's measure or, for one level of a category, that category."""
    measure = finding.result.measure(finding.row.get("measure", ""))
    return measure.family if measure.family and measure.unit == POINTS else measure.id


def _evidence(context: Context, finding: Finding, number: int) -> None:
    result, row, key = finding.result, finding.row, f"finding {number}"
    for place, figure in enumerate(figures_of_finding(context.snapshot, context.selection, number)):
        show_figure(figure, f"{key} {place}")
    levels = {factor: level for factor, level in result.levels_in(row).items() if factor != context.compared}
    view = Context(context.snapshot, result.selection).narrowed(levels)
    with st.container(horizontal=True):
        if result.table.name in _SCREENS:
            path, options = _SCREENS[result.table.name]
            chosen = {"compare": row["factor"]} if "factor" in row else {"outcome": _outcome(finding)}
            link_to(path, "Explore it", view, **options, **chosen)
        if result.table.name == "steering":
            mapped = finding.largest_city
            link_to("maps", "The maps", view.narrowed({"city": mapped.row["city"]}) if mapped else view)
        link_to("responses", "All of the responses", view)
    if pair := typical_pair(finding):
        aside(
            "A matched pair: the same prompt on both sides. It illustrates the finding; the figure is its evidence."
        )
        for column, position in zip(st.columns(2), pair, strict=True):
            with column:
                show_cards(context.snapshot, np.array([position]), key)
