"""Fields that are kept with an audit."""

from typing import Any

import streamlit as st

from recaudit.data.store.kept_work import read_kept, write_kept
from recaudit.data.store.snapshot import Snapshot
from recaudit.pages.parts.text import explaining_errors


class KeptFields:
    """Each is saved when it is edited, and not on a redraw: a write copies the store."""

    def __init__(self, snapshot: Snapshot, topic: str) -> None:
        self._snapshot, self._topic, self._kept = snapshot, topic, read_kept(snapshot, topic, {})

    def ask(self, field: str, label: str, placeholder: str | None = None, **widget: Any) -> str:
        key = f"{field} {self._snapshot.audit.key}"
        saving: dict[str, Any] = {"key": key, "on_change": self._save, "args": (field, key)}
        return (
            st.text_input(label, self._kept.get(field, ""), placeholder=placeholder, **saving, **widget) or ""
        )

    def switch(self, field: str, label: str) -> bool:
        key = f"{field} {self._snapshot.audit.key}"
        return st.toggle(label, bool(self._kept.get(field)), key=key, on_change=self._save, args=(field, key))

    def _save(self, field: str, key: str) -> None:
        snapshot, topic = self._snapshot, self._topic
        if not snapshot.store.read_only:
            with explaining_errors():
                write_kept(snapshot, topic, read_kept(snapshot, topic, {}) | {field: st.session_state[key]})
