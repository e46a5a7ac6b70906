"""The few rules by which the pages differ from Streamlit's own look."""

import streamlit as st

_RULES = """
.stMainBlockContainer {padding: 4rem min(2.5rem, 3vw) 3rem; max-width: 1280px}
.stMainBlockContainer h2 {font-size: 1.6rem; padding: 0}
.stPageLink a, .stPageLink span {white-space: normal; height: auto}
.stApp [data-testid=stCaptionContainer] {opacity: .87}
.stApp .stExpander summary {opacity: 1; color: inherit}
.stApp .stButtonGroup [aria-checked=true] {color: inherit; font-weight: 600}
.st-key-window, div:has(> .st-key-history) {display: none}
@media (max-width: 1000px) {.stMain .stColumn {min-width: 100%}}
"""


def add_rules(css: str = _RULES) -> None:
    st.html(f"<style>{css}</style>")
