"""Methods: each statistic in a paragraph."""

import streamlit as st

from recaudit.pages.parts.context import Context
from recaudit.pages.parts.text import aside, heading, plain, say
from recaudit.report.methods import CAVEAT, methods_of_kind


def show(context: Context) -> None:
    say(CAVEAT)
    for method in methods_of_kind(context.snapshot.audit.kind):
        with st.container(border=True):
            heading(method.title)
            say(method.text)
            st.markdown(f"**Limits.** {plain(method.limits)}")
            aside(method.formula)
