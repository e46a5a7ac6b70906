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
from recaudit.charts.forms import Figure, NamedMap
from recaudit.pages.parts.comparisons import ask_for_reference
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_named_map
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.model_cards import show_model_cards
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
_MEASURE_KEYS = {
    "steering": "measure",
    "steering-warnings": "warned",
    "genre-shifts": "one.genre",
    "genre-scan": "one.genre",
}


def show(context: Context) -> None:
    with st.spinner("Testing…"):
        found = findings_of(context.snapshot, context.selection)
    show_obstacles(context, obstacles_of(context.snapshot, context.selection))
    everything = found.leading
    if not found.differences or not everything:
        st.markdown(f"**{plain(found.summary)}**")
    if context.compared and not found.tested:
        ask_for_reference(context)
    if not everything:
        show_model_cards(found)
    for number, finding in enumerate(everything[:_MOST_IN_VIEW], 1):
        with st.container(border=number > 1):
            heading(f"{number}. {finding.sentence}")
            _standing(finding)
            if number == 1:
                _draw(figures_of_finding(context.snapshot, context.selection, 1)[-1], "first finding")
            _details(context, finding, number)
        if number == 1:
            show_model_cards(found)
            if found.differences:
                say(found.summary)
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
            _standing(finding)
            _details(context, finding, number)
    if len(differences) > _MOST_IN_VIEW:
        with st.expander(f"{len(differences) - _MOST_IN_VIEW} smaller differences"):
            bullets([finding.statement for finding in differences[_MOST_IN_VIEW:]])


def _standing(finding: Finding) -> None:
    if finding.standing:
        st.markdown(f"**{plain(finding.standing)}**")


def _details(context: Context, finding: Finding, number: int) -> None:
    bullets(finding.related)
    evidence = st.expander(
        "The evidence", key=f"evidence {finding.sentence}", on_change="rerun", type="compact"
    )
    if evidence.open:
        with evidence:
            _evidence(context, finding, number)


def _draw(figure: Figure, key: str) -> None:
    if isinstance(figure, NamedMap):
        show_named_map(figure, key, on_click=lambda area: None, quickly=True)
    else:
        show_figure(figure, key)


def _outcome(finding: Finding) -> str:
    """Return the finding's measure or, for one level of a category, that category."""
    measure = finding.result.measure(finding.row.get("measure", ""))
    return measure.family if measure.family and measure.unit == POINTS else measure.id


def _evidence(context: Context, finding: Finding, number: int) -> None:
    result, row, key = finding.result, finding.row, f"finding {number}"
    figures = figures_of_finding(context.snapshot, context.selection, number)
    last_is_above = number == 1 and bool(findings_of(context.snapshot, context.selection).leading)
    for place, figure in enumerate(figures[:-1] if last_is_above else figures):
        _draw(figure, f"{key} {place}")
    levels = {factor: level for factor, level in result.levels_in(row).items() if factor != context.compared}
    view = Context(context.snapshot, result.selection).narrowed(levels)
    with st.container(horizontal=True):
        if result.table.name in _SCREENS:
            path, options = _SCREENS[result.table.name]
            chosen = {"compare": row["factor"]} if "factor" in row else {"outcome": _outcome(finding)}
            if key_of_measure := _MEASURE_KEYS.get(result.table.name):
                chosen[key_of_measure] = row["measure"]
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
