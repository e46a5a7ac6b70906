"""A download that holds whatever was typed just before it was asked for."""

from collections.abc import Callable
from uuid import uuid4

import streamlit as st

# A download button hands over the file of the run that drew it, and so misses text that its own click commits.
# So an ordinary button asks for the file, and this presses the download button of the run that follows.
_PRESS = """<script>(() => {{
  if (window["{token}"]) return;
  window["{token}"] = true;
  const waiting = setInterval(() => {{
    const button = document.querySelector(".st-key-{token} button:enabled");
    if (button) {{ clearInterval(waiting); button.click(); }}
  }}, 50);
  setTimeout(() => clearInterval(waiting), 60000);
}})()</script>"""


def ask_for_file(label: str, *, primary: bool = False) -> bool:
    return st.button(label, type="primary" if primary else "secondary", icon=":material/download:")


def hand_over(name: str, content: bytes | Callable[[], bytes], mime: str | None = None) -> None:
    """Start the download, and leave a button for a browser that blocks it."""
    token = f"file{uuid4().hex}"
    st.download_button(
        "The file is ready. Save it again", content, name, mime, key=token, on_click="ignore", type="tertiary"
    )
    st.html(_PRESS.format(token=token), unsafe_allow_javascript=True)
