"""The Streamlit entry point: `streamlit run app.py`."""

import streamlit as st

from recaudit.pages.start import main, preparing

app = st.App(main, lifespan=preparing)
