"""A click on a map, whose result is drawn further down the screen."""

import time

import streamlit as st

from recaudit.pages.parts.choices import remember

_CLICKED = "_clicked"


def remember_click(key: str, value: str) -> None:
    remember(key, value)
    st.session_state[_CLICKED] = True


def scroll_here_after_click() -> None:
    if st.session_state.pop(_CLICKED, False):
        mark = f"click-{time.monotonic_ns()}"  # new each time, or the browser would not run the script again
        scroll = f'setTimeout(() => document.getElementById("{mark}")?.scrollIntoView({{behavior: "smooth"}}), 300)'
        st.html(
            f'<div id="{mark}" style="scroll-margin-top:10rem"></div><script>{scroll}</script>',
            unsafe_allow_javascript=True,
        )
