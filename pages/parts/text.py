"""Showing users' and models' text as text."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from recaudit.data.cures import on_screen
from recaudit.data.errors import RecauditError
from recaudit.pages.parts.terms import meanings_in, with_meanings

# Emoji codes, arrows and addresses are recognised even when escaped, so they are cut at these places.
_RECOGNISED = re.compile(
    r"(?<=:)(?=[\w+/-]+:|//|\S*@)|(?<=@)|(?<=www)|(?<=-)(?=[->])|(?<=<)(?=[-=])|(?<=[>~])(?==)", re.IGNORECASE
)
_EMPTY_SPAN = ":gray[]"  # unlike an invisible character, it is not copied with the text


def plain(text: str) -> str:
    """Return the text as Markdown that renders as typed."""
    return _EMPTY_SPAN.join(map(_escaped, _RECOGNISED.split(" ".join(text.split()))))


def _escaped(text: str) -> str:
    # An underscore inside a word means nothing, and screen readers would read a label's backslash.
    return re.sub(r"(?!(?<=[^\W_])_[^\W_])([!-/:-@\[-`{-~])", r"\\\1", text)


def heading(text: str) -> None:
    st.html(f'<h3 style="margin:0;padding:0;font-size:1.15rem;font-weight:600">{with_meanings(text)}</h3>')


def lead(text: str, rest: str = "", *, opening: str = "") -> None:
    """State a result in bold, between any plainer words."""
    line = f"{plain(opening)} **{plain(text)}** {plain(rest)}".strip()
    st.markdown(line, help=meanings_in(f"{opening} {text} {rest}"))


def say(text: str) -> None:
    st.markdown(plain(text))


def aside(text: str) -> None:
    st.caption(plain(text), help=meanings_in(text))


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
