"""Showing users' and models' text as text."""

import html
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from recaudit.data.cures import on_screen
from recaudit.data.errors import RecauditError


def plain(text: str) -> str:
    """Return the text as Markdown that renders as typed."""
    # The word joiner is invisible, and stops emoji codes, arrows and addresses from being recognised.
    # It is also copied with the text, so a colon gets one only where it could be taken for those.
    unlinked = re.sub(
        r"(:(?=[\w+/-]+:|//|\S*@)|@|www|-(?=[->])|<(?=[-=])|>(?==)|~(?==))",
        "\\1\u2060",
        " ".join(text.split()),
    )
    # An underscore inside a word means nothing, and screen readers would read a label's backslash.
    return re.sub(r"(?!(?<=[^\W_])_[^\W_])([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def heading(text: str) -> None:
    st.html(f'<h3 style="margin:0;padding:0;font-size:1.15rem;font-weight:600">{html.escape(text)}</h3>')


def say(text: str) -> None:
    st.markdown(plain(text))


def aside(text: str) -> None:
    st.caption(plain(text))


def bullets(lines: Sequence[str]) -> None:
    if lines:
        st.markdown("\n".join(f"- {plain(line)}" for line in lines))


def verbatim(text: str) -> None:
    st.code(
        text,
        language=None,
        wrap_lines=True,
        height=220 if len(text) > 900 or text.count("\n") > 9 else "content",
    )


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Show what went wrong in words, never as a traceback."""
    try:
        yield
    except RecauditError as error:
        st.warning("  \n".join(plain(line) for line in on_screen(str(error)).splitlines()))
    except Exception:
        logging.getLogger("recaudit").exception("A screen failed")
        st.error(
            "This failed through a fault in recaudit. Your data is unchanged; the terminal has the details."
        )
