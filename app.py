"""The Streamlit entry point: `streamlit run app.py`."""

import streamlit as st

from recaudit.pages.deep_links import route_of_screens
from recaudit.pages.main import SCREENS, main

app = st.App(main, routes=[route_of_screens(screen.path for screen in SCREENS)])
