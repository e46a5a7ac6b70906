"""The browser's Back, which takes one step for each thing that the user did."""

import streamlit as st

# Streamlit adds an entry to the history whenever the address is written. One that only completes the address
# just arrived at must replace it, or Back would land on the bare address and be sent forward again.
_SCRIPT = """<script>
if (!window.completesAddress) {
  window.completesAddress = true;
  let hasActed = false;
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, () => hasActed = true, true);
  addEventListener("popstate", () => hasActed = false);
  const push = history.pushState.bind(history);
  history.pushState = (state, unused, url) => {
    const isSameScreen = new URL(url, location.href).pathname === location.pathname;
    if (isSameScreen && !hasActed) return history.replaceState(state, unused, url);
    if (!isSameScreen) hasActed = false;
    push(state, unused, url);
  };
}
</script>"""


def keep_back_working() -> None:
    with st.container(key="history"):
        st.html(_SCRIPT, unsafe_allow_javascript=True)
