"""The Streamlit entry point: `streamlit run app.py`."""

import gc

import streamlit as st

from recaudit.pages.deep_links import route_of_screens
from recaudit.pages.main import SCREENS, main

# At Python's 700, a redraw spends much of its time looking for garbage among the libraries' objects.
gc.set_threshold(50_000)

app = st.App(main, routes=[route_of_screens(screen.path for screen in SCREENS)])
