"""The Plan screen's draft. It outlives a change of screen and, once a run has stored anything, a restart."""

import json
from typing import Any

import streamlit as st

from recaudit.collect.run import DRAFT
from recaudit.data.store import Store
from recaudit.pages.parts.text import plain

_PREFIX = "draft "  # of the widgets that make up a draft. A key's field is none of them.


def kept(name: str) -> dict[str, Any]:
    return {"key": _PREFIX + name, "persist_state": "session"}


def draft() -> dict[str, Any]:
    return {str(key): value for key, value in st.session_state.items() if str(key).startswith(_PREFIX)}


def offer_earlier_drafts(store: Store) -> None:
    rows = store.rows(
        "name, topic, content FROM kept_work JOIN audits USING (audit_id) WHERE starts_with(topic, ?)", DRAFT
    )
    drafts = {f"{name} ({topic.removeprefix(DRAFT)})": (name, content) for name, topic, content in rows}
    if drafts and (chosen := st.menu_button("Go on with an earlier run", list(drafts), format_func=plain)):
        name, content = drafts[chosen]
        fields = {key: value for key, value in json.loads(content).items() if key.startswith(_PREFIX)}
        st.session_state.update(fields | {_PREFIX + "audit": name})
