"""How much room the browser's window leaves for a figure, which Streamlit does not tell the server."""

import streamlit as st

from recaudit.charts.screen.plotly_charts import SCREEN
from recaudit.pages.parts.choices import keep_address

_KEY = "window"
# A few steps, so that dragging the window's edge seldom redraws the screen.
_WIDTHS = (int(SCREEN.width), 680, 520, 400, 300)
_PADDING = 36  # a figure's frame
# It reports only a width that has settled, and only between runs: breaking into a first run can lose its screen.
_MEASURE = """
export default function ({ data, setStateValue }) {
  let reported = data.width, last;
  const timer = setInterval(() => {
    const main = document.querySelector("[data-test-script-state=notRunning] .stMainBlockContainer");
    const room = main?.firstElementChild?.clientWidth;
    const width = room && (data.widths.find(each => each * 0.93 + data.padding <= room) ?? data.widths.at(-1));
    if (width && width === last && width !== reported) setStateValue("width", reported = width);
    last = width;
  }, 200);
  return () => clearInterval(timer);
}
"""


def measure_window() -> None:
    """Draw the screen again whenever the room has changed."""
    measure = st.components.v2.component("window", js=_MEASURE)
    data = {"width": figure_width(), "widths": _WIDTHS, "padding": _PADDING}
    measure(key=_KEY, data=data, on_width_change=keep_address)


def figure_width() -> int:
    width = st.session_state.get(_KEY, {}).get("width")
    return int(width) if width in _WIDTHS else _WIDTHS[0]
