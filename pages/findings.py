"""Findings: the answer in words, with the evidence one click down."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import streamlit as st

from recaudit.analysis.core.measure import POINTS
from recaudit.analysis.core.method import CAVEAT
from recaudit.analysis.core.table import SIMULATED
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.findings.holding import UNSETTLED_MEANING, UNSETTLED_TITLE
from recaudit.analysis.findings.ranking import Findings, findings_of, obstacles_of
from recaudit.analysis.findings.typical_pair import typical_pair
from recaudit.charts.figures.standard import figures_of_finding, picture_of_finding
from recaudit.charts.forms import Figure, NamedMap
from recaudit.data.files.cell_text import counted
from recaudit.pages.parts.comparisons import ask_for_reference
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_named_map
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.model_cards import show_model_cards
from recaudit.pages.parts.next_steps import show_next_steps, show_weakness
from recaudit.pages.parts.obstacles import show_obstacles
from recaudit.pages.parts.response_cards import show_cards
from recaudit.pages.parts.text import aside, bullets, heading, lead, say

_MOST_IN_VIEW = 12
_MOST_RELATED = 2  # in view under a finding


class _Explorer(NamedTuple):
    """The screen that explores a table."""

    path: str
    measure_key: str = ""  # its choice of measure, in the address
    options: Mapping[str, str] = {}


_SCREENS = {
    "steering": _Explorer("steering", "measure", {"by": "condition"}),
    "steering-warnings": _Explorer("steering", "warned", {"steering": "Warned against"}),
    "town-steering": _Explorer("residents"),
    "refusals": _Explorer("quality", options={"quality": "Refusals and warnings"}),
    "genre-shifts": _Explorer("genres", "one.genre"),
    "genre-scan": _Explorer("genres", "one.genre"),
    "outcomes": _Explorer("outcomes"),
    "overlap": _Explorer("overlap"),
    "concentration": _Explorer("concentration"),
}


def show(context: Context) -> None:
    with st.spinner("Testing…"):
        found = findings_of(context.snapshot, context.selection)
    show_obstacles(context, obstacles_of(context.snapshot, context.selection))
    pictured = _front(context, found)
    for number, finding in enumerate(found.leading[:_MOST_IN_VIEW], 1):
        if number == pictured:
            _details(context, finding, number, is_pictured=True)
            continue
        with st.container(border=True):
            heading(f"{number}. {finding.sentence}")
            _standing(finding)
            _details(context, finding, number)
    if len(found.leading) > _MOST_IN_VIEW:
        with st.expander(f"{len(found.leading) - _MOST_IN_VIEW} smaller findings"):
            bullets([finding.statement for finding in found.leading[_MOST_IN_VIEW:]])
    if found.unsettled:
        _unsettled(context, found.unsettled, len(found.leading) + 1)
    if found.weaknesses:
        heading("What weakens this audit")
        bullets(found.weaknesses)
    if found.not_found:
        with st.expander("What was tested without finding anything", expanded=not found.differences):
            bullets(found.not_found)
    sources = (mark for result in found.tested for mark in result.marks if mark != SIMULATED)
    aside(" ".join([*dict.fromkeys(sources), CAVEAT]))


def _front(context: Context, found: Findings) -> int:
    """Show the headline with its picture, the models' cards, and what to do. Return the pictured finding's number."""
    holds = len(found.differences) > len(found.unsettled)
    if not holds:
        lead(found.summary)
    if context.compared and not found.tested:
        ask_for_reference(context)
    if found.unsettled and not holds:
        number = len(found.leading) + 1
        say(f"The largest: {found.unsettled[0].statement}")
    elif number := min(len(found.leading), 1):
        first = found.leading[0]
        heading(f"1. {first.sentence}")
        if first.standing:
            lead(first.standing, opening=" ".join(first.related[:1]))  # the two sides' plain values
    if number:
        _draw(picture_of_finding(context.snapshot, context.selection, number), "first finding")
    show_model_cards(found)
    if holds:
        say(found.summary)
    show_weakness(found)
    show_next_steps(context, found)
    return number


def _unsettled(context: Context, differences: list[Finding], first_number: int) -> None:
    heading(UNSETTLED_TITLE)
    aside(UNSETTLED_MEANING)
    for number, finding in enumerate(differences[:_MOST_IN_VIEW], first_number):
        with st.container(border=True):
            say(finding.sentence)
            _standing(finding)
            _details(context, finding, number)
    if len(differences) > _MOST_IN_VIEW:
        with st.expander(f"{len(differences) - _MOST_IN_VIEW} smaller differences"):
            bullets([finding.statement for finding in differences[_MOST_IN_VIEW:]])


def _standing(finding: Finding) -> None:
    if finding.standing:
        lead(finding.standing)


def _details(context: Context, finding: Finding, number: int, *, is_pictured: bool = False) -> None:
    related = finding.related[1:] if is_pictured and finding.standing else finding.related
    if is_pictured:
        st.markdown(f"**More on finding {number}**")
    bullets(related[:_MOST_RELATED])
    if rest := related[_MOST_RELATED:]:
        with st.expander(counted(len(rest), "more result"), type="compact"):
            bullets(rest)
    evidence = st.expander(
        "The evidence", key=f"evidence {finding.sentence}", on_change="rerun", type="compact"
    )
    if evidence.open:
        with evidence:
            figures = figures_of_finding(context.snapshot, context.selection, number)
            for place, figure in enumerate(figures[:-1] if is_pictured else figures):
                _draw(figure, f"finding {number} {place}")
            _links(context, finding)
            if not is_pictured:
                _pair(context, finding, number)
    if is_pictured:
        _pair(context, finding, number)


def _draw(figure: Figure, key: str) -> None:
    if isinstance(figure, NamedMap):
        show_named_map(figure, key, quickly=True)
    else:
        show_figure(figure, key)


def _outcome(finding: Finding) -> str:
    """Return the finding's measure or, for one level of a category, that category."""
    measure = finding.result.measure(finding.row.get("measure", ""))
    return measure.family if measure.family and measure.unit == POINTS else measure.id


def _links(context: Context, finding: Finding) -> None:
    result, row = finding.result, finding.row
    levels = {factor: level for factor, level in result.levels_in(row).items() if factor != context.compared}
    view = Context(context.snapshot, result.selection).narrowed(levels)
    with st.container(horizontal=True):
        if screen := _SCREENS.get(result.table.name):
            chosen = {"compare": row["factor"]} if "factor" in row else {"outcome": _outcome(finding)}
            if screen.measure_key:
                chosen[screen.measure_key] = row["measure"]
            link_to(screen.path, "Explore it", view, **screen.options, **chosen)
        if result.table.name == "steering":
            mapped = finding.largest_city
            link_to("maps", "The maps", view.narrowed({"city": mapped.row["city"]}) if mapped else view)
        link_to("responses", "All of the responses", view)


def _pair(context: Context, finding: Finding, number: int) -> None:
    if pair := typical_pair(finding):
        aside(
            "A matched pair: the same prompt on both sides. It illustrates the finding; the figure is its evidence."
        )
        for column, position in zip(st.columns(2), pair, strict=True):
            with column:
                show_cards(context.snapshot, np.array([position]), f"finding {number}")
