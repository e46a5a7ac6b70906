"""Links from one screen to another that carry the view with them."""

from typing import Any

import streamlit as st

from recaudit.data.audit import fold
from recaudit.data.store import Store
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


def link_to_audit(store: Store, name: str) -> None:
    """Link to an audit's findings, if it exists yet."""
    if audit := next((each for each in store.audits() if fold(each.name) == fold(name)), None):
        link_to_screen("findings", "See the results", audit.name)


def link_to_screen(path: str, label: str, audit: str = "") -> None:
    st.page_link(
        st.session_state[_PAGES][path],
        label=label,
        icon=":material/arrow_forward:",
        query_params={"audit": audit} if audit else None,
    )
