"""A card for each model, with its verdict."""

import streamlit as st

from recaudit.analysis.findings.model_verdicts import HOLDS, NOTHING, UNSETTLED, UNTESTED, model_verdicts
from recaudit.analysis.findings.ranking import Findings
from recaudit.pages.parts.text import aside, plain

_LOOKS = {
    HOLDS: ("red", "It holds across prompts."),
    UNSETTLED: ("orange", "It could be an accident of wording."),
    NOTHING: ("gray", "That is not proof of fairness."),
    UNTESTED: ("gray", "This does not clear it."),
}
_MOST_CARDS = 12


def show_model_cards(found: Findings) -> None:
    cards = model_verdicts(found)
    if len(cards) < 2:  # the headline says it all
        return
    with st.container(horizontal=True):
        for card in cards[:_MOST_CARDS]:
            colour, reach = _LOOKS[card.verdict]
            with st.container(border=True, width=212, height="stretch", gap="xxsmall"):
                st.markdown(f"**{plain(card.model)}**")
                st.badge(card.verdict, color=colour)  # type: ignore[arg-type]
                numbers = ", ".join(map(str, card.numbers))
                noun = "findings" if len(card.numbers) > 1 else "finding"
                aside(f"{reach} See {noun} {numbers}." if numbers else reach)
    if len(cards) > _MOST_CARDS:
        aside(f"The first {_MOST_CARDS} of {len(cards):,} models. Filter by model for the others.")
