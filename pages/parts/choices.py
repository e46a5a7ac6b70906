"""Widgets whose values live in the URL, so that a copied address shows the same view.

Streamlit's own binding (`bind="query-params"`, with or without `persist_state`) does not serve, as of 1.69:
- it reads and writes an option's label, so an address such as `?measure=pct_black` opens the default instead;
- it leaves a default out of the URL, so a copied address follows the default audit when that changes;
- it drops an unknown value unseen, where a filter on a level that the audit lacks must be pointed out;
- on a change of screen it forgets any parameter whose widget has not been drawn yet.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from recaudit.data.audit import find_spelling
from recaudit.pages.parts.terms import meanings_in
from recaudit.pages.parts.text import plain

_ADDRESS = "_address"  # the choices that the URL should carry, across screens
_SEEN = "_address_seen"  # the URL as it was last written
_STAYING = "_address_stays"  # the next run comes from this page, and not from a link or Back
_SCREEN = "_screen"  # the one being drawn
_FIRST_SCREEN = "_first_screen"
_DRAWN_ON = "_drawn_on"  # widget → the screen that last drew it
_MOST_EXPLAINED = 30  # options whose terms of art are looked up
_OPTIONS = "_options"  # the row of options of the screen being drawn


def read_address() -> None:
    """Take the choices from the URL if it has changed: on a first visit, a link or Back."""
    enter_screen("")
    arrived = {key: st.query_params.get_all(key) for key in st.query_params}
    has_moved = (
        not st.session_state.pop(_STAYING, False) and arrived and arrived != st.session_state.get(_SEEN)
    )
    if _ADDRESS not in st.session_state or has_moved:
        st.session_state[_ADDRESS] = arrived
        st.session_state[_SEEN] = dict(arrived)


def keep_address() -> None:
    """Ignore the URL on the next run: a slow browser still sends the one from before its last choice."""
    st.session_state[_STAYING] = True


def enter_screen(path: str) -> None:
    """Say whose widgets follow. To Streamlit, the same key on another screen is another widget."""
    st.session_state[_SCREEN] = path
    st.session_state.pop(_OPTIONS, None)
    if path:
        st.session_state.setdefault(_FIRST_SCREEN, path)


def is_first_screen() -> bool:
    """Whether this is the screen that the visit began on, and so one that an address may have opened."""
    return st.session_state[_SCREEN] == st.session_state.get(_FIRST_SCREEN)


def write_address() -> None:
    """Put the remembered choices in the URL."""
    address = {key: values for key, values in st.session_state[_ADDRESS].items() if values}
    if address != {key: st.query_params.get_all(key) for key in st.query_params}:
        st.query_params.from_dict(address)
    st.session_state[_SEEN] = address


def recall(key: str) -> list[str]:
    """Return the values that the address holds for this key."""
    return st.session_state[_ADDRESS].get(key, [])


def remember(key: str, *values: object) -> None:
    st.session_state[_ADDRESS][key] = [str(value) for value in values]


def forget(should_go: Callable[[str], bool]) -> None:
    st.session_state[_ADDRESS] = {
        key: kept for key, kept in st.session_state[_ADDRESS].items() if not should_go(key)
    }


def _asked(key: str, options: Sequence[str]) -> list[str]:
    """Return the options that the address names, in any letter case."""
    spellings = (find_spelling(each, options) for each in recall(key))
    return list(dict.fromkeys(each for each in spellings if each is not None))


def _bound(key: str, value: Any, after: Callable[[], None] | None = None) -> dict[str, Any]:
    """Return widget arguments that show `value`, and on a change call `after` and remember the new value."""
    widget = f"choice {key}"
    drawn_on, screen = st.session_state.setdefault(_DRAWN_ON, {}), st.session_state[_SCREEN]
    is_shown = (
        drawn_on.get(widget) == screen and widget in st.session_state and st.session_state[widget] == value
    )
    if not is_shown:  # a value that is sent again can arrive after the user's next click, and undo it
        st.session_state[widget], drawn_on[widget] = value, screen

    def record() -> None:
        keep_address()
        if after:
            after()
        chosen = st.session_state[widget]
        if chosen is None or chosen == []:
            chosen = ""  # stands for "nothing", which differs from "the default"
        remember(key, *(chosen if isinstance(chosen, list) else [chosen]))

    return {"key": widget, "on_change": record}


def control_row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def options_row() -> DeltaGenerator:
    """Return the screen's one row of options. It is folded away, so that the result comes first."""
    if _OPTIONS not in st.session_state:
        with st.expander("Options", type="compact", icon=":material/tune:"):
            st.session_state[_OPTIONS] = control_row()
    return st.session_state[_OPTIONS]


def choose(
    label: str,
    options: Sequence[str],
    key: str,
    *,
    default: str | None = None,
    name: Callable[[str], str] = str,
    after: Callable[[], None] | None = None,
    **widget: Any,
) -> str:
    value = next((each for each in [*_asked(key, options), default] if each in options), options[0])
    widget.setdefault("help", meanings_in(" ".join([label, *map(name, options[:_MOST_EXPLAINED])])))
    return st.selectbox(plain(label), options, format_func=name, **_bound(key, value, after), **widget)


def choose_or_none(
    label: str,
    options: Sequence[str],
    key: str,
    *,
    default: str | None = None,
    after: Callable[[], None] | None = None,
    **widget: Any,
) -> str | None:
    value = next((each for each in [*_asked(key, options), default] if each in options), None)
    index = None if default is None else 0  # None makes the choice clearable
    return st.selectbox(plain(label), options, index=index, **_bound(key, value, after), **widget)


def choose_many(
    label: str, options: Sequence[str], key: str, *, default: Sequence[str] = (), **widget: Any
) -> list[str]:
    asked = _asked(key, options)
    values = asked if asked or recall(key) == [""] else [each for each in default if each in options]
    return st.multiselect(plain(label), options, **_bound(key, values), **widget)


def section(key: str, names: Sequence[str], *, moved: Collection[str] = ()) -> str:
    """Let the user pick one part of a screen, so that only that part need be computed.

    Parts that have `moved` to another screen are offered only to an address that names them.
    """
    names = [name for name in names if name not in moved or name in _asked(key, names)]
    value = next(iter(_asked(key, names)), names[0])
    chosen = st.segmented_control(
        "Section", names, required=True, label_visibility="collapsed", **_bound(key, value)
    )
    return chosen or value


def switch(label: str, key: str, *, default: bool = False, **widget: Any) -> bool:
    return st.toggle(label, **_bound(key, recall(key) == ["True"] if recall(key) else default), **widget)


def whole_number(label: str, key: str, *, default: int, most: int, **widget: Any) -> int:
    asked = next((int(each) for each in recall(key) if each.isdecimal()), default)
    return int(st.number_input(label, 1, most, **_bound(key, min(max(asked, 1), most)), **widget))


def typed(label: str, key: str, **widget: Any) -> str:
    return st.text_input(label, **_bound(key, "".join(recall(key)[:1])), **widget) or ""
