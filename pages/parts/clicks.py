"""A click on a map, whose result is drawn further down the screen."""

import time

import streamlit as st

from recaudit.pages.parts.choices import recall, remember

_CLICKED, _CLICKS = "_clicked", "_clicks"


def remember_click(key: str, value: str, panel: str) -> None:
    remember(key, value)
    remember(f"{key}.panel", panel)
    st.session_state[_CLICKED], st.session_state[_CLICKS] = True, clicks_so_far() + 1


def clicks_so_far() -> int:
    return st.session_state.get(_CLICKS, 0)


def clicked_panel(key: str) -> str:
    return "".join(recall(f"{key}.panel")[:1])


def scroll_here_after_click() -> None:
    if st.session_state.pop(_CLICKED, False):
        mark = f"click-{time.monotonic_ns()}"  # new each time, or the browser would not run the script again
        scroll = f'setTimeout(() => document.getElementById("{mark}")?.scrollIntoView({{behavior: "smooth"}}), 300)'
        st.html(
            f'<div id="{mark}" style="scroll-margin-top:10rem"></div><script>{scroll}</script>',
            unsafe_allow_javascript=True,
        )
