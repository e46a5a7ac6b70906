"""Links from one screen to another that carry the view with them."""

from typing import Any

import streamlit as st

from recaudit.pages.parts.context import Context

_PAGES = "_pages"


def register_pages(pages: dict[str, Any]) -> None:
    st.session_state[_PAGES] = pages


def open_screen(path: str, audit: str) -> None:
    st.switch_page(st.session_state[_PAGES][path], query_params={"audit": audit})


def link_to(path: str, label: str, context: Context, **options: str) -> None:
    st.page_link(
        st.session_state[_PAGES][path],
        label=label,
        icon=":material/arrow_forward:",
        query_params=context.link(**options),
    )
