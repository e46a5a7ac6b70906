"""The two lines under the headline: what is weak about the audit, and what to do next."""

import streamlit as st

from recaudit.analysis.findings.ranking import Findings
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.names_offer import offer_names
from recaudit.pages.parts.review_offer import offer_review
from recaudit.pages.parts.text import plain


def show_weakness(found: Findings) -> None:
    if found.weaknesses:
        first, *others = found.weaknesses
        more = f" {len(others)} more {'are' if others[1:] else 'is'} listed at the foot." if others else ""
        st.markdown(f"**What is weak:** {plain(first)}{more}")


def show_next_steps(context: Context, found: Findings) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Next:**", width="content")
        offer_names(context)
        offer_review(context)
        if len(found.unsettled) == len(found.differences) > 0:
            link_to("plan", "Plan more wordings, to settle it", context)
        link_to("report", "Make the report", context)
