"""How much room the browser's window leaves for a figure, which Streamlit does not tell the server."""

import streamlit as st

from recaudit.charts.screen.plotly_charts import SCREEN
from recaudit.pages.parts.choices import keep_address

_KEY = "window"
# A few steps, so that dragging the window's edge seldom redraws the screen.
_WIDTHS = (int(SCREEN.width), 680, 520, 400, 300)
_PADDING = 36  # a figure's frame
_MEASURE = """
export default function ({ data, setStateValue }) {
  const main = document.querySelector(".stMainBlockContainer");
  let reported = data.width, timer;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const width = data.widths.find(each => each * 0.93 + data.padding <= contentRect.width) ?? data.widths.at(-1);
      if (width !== reported) setStateValue("width", reported = width);
    }, 200);
  });
  observer.observe(main);
  return () => { observer.disconnect(); clearTimeout(timer); };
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
