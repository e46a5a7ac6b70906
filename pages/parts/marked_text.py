"""An answer with its picks and warnings marked. Every character of the answer is escaped."""

import html
from typing import NamedTuple

from recaudit.data.store.mentions import mentions_in
from recaudit.data.store.readings import Reading

_BOX = (
    "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.7;"
    "padding:.75rem 1rem;border:1px solid rgba(128,128,128,.35);border-radius:.5rem"
)
# The label and the line tell the two apart without their colours.
_PICK = "background:rgba(0,114,178,.22);border-bottom:2px solid #0072b2"
_WARNING = "background:rgba(213,94,0,.22);border-bottom:2px dashed #d55e00"


class Marked(NamedTuple):
    markup: str
    not_found: list[str]  # the items that the text does not hold


def mark_answer(text: str, reading: Reading) -> Marked:
    mentions, not_found = mentions_in(text, reading)
    parts, reached = [], 0
    for start, end, is_warning, label in mentions:
        parts += [
            _escaped(text[reached:start]),
            f'<mark style="color:inherit;{_WARNING if is_warning else _PICK}">{_escaped(text[start:end])}</mark>',
            f'<sup style="user-select:none;opacity:.75;margin-left:2px">{label}</sup>',
        ]
        reached = end
    body = "".join(parts) + _escaped(text[reached:])
    scrolling = ";max-height:40rem;overflow-y:auto" if is_long(text) else ""
    return Marked(f'<div dir="auto" tabindex="0" style="{_BOX}{scrolling}">{body}</div>', not_found)


def is_long(text: str) -> bool:
    """Only a long answer scrolls: a reader must not take the top of one for all of it."""
    return len(text) > 3000 or text.count("\n") > 60


def _escaped(text: str) -> str:
    # Streamlit would strip the indentation from markup of several lines.
    return html.escape(text.replace("\r\n", "\n")).replace("\n", "&#10;")
