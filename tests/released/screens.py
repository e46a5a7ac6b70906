"""Opening an address of the dashboard without a browser, and reading what it shows."""

import html
import os
import re
import sys
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from streamlit.testing.v1 import AppTest


def _script(path):
    from types import SimpleNamespace
    from unittest.mock import patch

    import streamlit as st

    from recaudit.pages.main import main

    def navigation(pages, **_):
        every = [page for menu in pages.values() for page in menu] if isinstance(pages, dict) else pages
        page = next(page for page in every if page.url_path == path)
        return SimpleNamespace(url_path=path, title=page.title, run=page._page)

    # AppTest can switch only to pages that are files.
    with patch.object(st, "navigation", navigation):
        main()


def open_address(store, address, changes="on"):
    parts = urlsplit(address)
    app = AppTest.from_function(_script, args=[parts.path.strip("/")], default_timeout=120)
    for key, values in parse_qs(parts.query, keep_blank_values=True).items():
        app.query_params[key] = values if len(values) > 1 else values[0]
    return run(app, store, changes)


def run(app, store, changes="on"):
    script = sys.modules["__main__"]  # AppTest leaves its own script in this place
    try:
        with (
            patch.dict(os.environ, RECAUDIT_STORE=str(store), RECAUDIT_CHANGES=changes),
        ):
            return app.run()
    finally:
        sys.modules["__main__"] = script


def as_read(markdown):
    """Escaped Markdown as the reader sees it."""
    return re.sub(r"\\(.)", r"\1", markdown).replace(":gray[]", "")


def view(app):
    """The screen's title, what each control is set to, the headings of its figures, and any complaint."""
    controls = [[w.label, None if w.value is None else w.format_func(w.value)] for w in app.selectbox]
    controls += [[w.label, [w.format_func(value) for value in w.value]] for w in app.multiselect]
    others = (*app.segmented_control, *app.toggle, *app.number_input, *app.text_input, *app.text_area)
    controls += [[w.label, w.value] for w in others]
    markup = re.sub(r"</?abbr[^>]*>", "", " ".join(each.proto.body for each in app.get("html")))
    return {
        "title": [each.value for each in app.header],
        "controls": [[as_read(label), value] for label, value in controls],
        "headings": [html.unescape(text) for text in re.findall(r"<h3[^>]*>(.*?)</h3>", markup)],
        "warnings": [as_read(each.value) for each in app.warning],
        "errors": [each.value for each in (*app.error, *app.exception)],
    }


def words(app):
    return " ".join(as_read(each.value) for each in (*app.markdown, *app.caption))
