"""Every screen by its address, and every choice of every control on it, once, in a browser."""

from pathlib import Path
from urllib.parse import quote_plus

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from released.audits import AUDITS, fresh_store

from recaudit.benchmarks import browser
from recaudit.data.importing.importer import ImportOptions, import_files
from recaudit.data.store import Store
from recaudit.pages.main import SCREENS

from .walk import Walk

pytestmark = [pytest.mark.slow, pytest.mark.browser]

SHEET = Path(__file__).parents[1] / "data" / "parsing" / "messy" / "chat-answers.csv"
SMALL = {kind: AUDITS[kind] for kind in ("zips", "titles", "towns")} | {"places": "sheet"}


@pytest.fixture(scope="module")
def small_server(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    store = Store(fresh_store(folder))
    sheet = pd.read_csv(SHEET).drop(columns=["right_picks", "warned_against", "style"])
    import_files(store, [sheet], ImportOptions("sheet", "places", references={"identity": "White"}))
    with browser.serving(browser.dashboard_command(store), folder) as (address, _):
        yield address


def serious_faults(page):
    """axe-core's, in the screen itself. The frame, menu and sidebar are Streamlit's."""
    found = Axe().run(page, context="[data-testid=stMainBlockContainer]").response["violations"]
    return [
        (fault["id"], node["html"][:200], node["failureSummary"][-170:])
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"][:2]
    ]


@pytest.mark.parametrize("menu", dict.fromkeys(screen.menu or "Findings" for screen in SCREENS))
def test_every_choice_shows_something_in_plain_words(menu, small_server, new_dashboard):
    dashboard, faults = new_dashboard(small_server).without_webgl(), []
    page = dashboard.page
    page.on("response", lambda reply: reply.status == 404 and faults.append(reply.url))
    for number, screen in enumerate(each for each in SCREENS if (each.menu or "Findings") == menu):
        page.emulate_media(color_scheme=("light", "dark")[number % 2], reduced_motion="reduce")
        audit = next(name for kind, name in SMALL.items() if screen.fits(kind))
        dashboard.open(f"{screen.path.title()}?audit={quote_plus(audit)}")
        expect(page.locator("h2")).to_have_text(screen.title)
        expect(page.get_by_test_id("stAlertContentWarning")).to_have_count(0)
        expect(page.get_by_test_id("stMainBlockContainer")).to_have_css(
            "max-width", "1280px"
        )  # our style is in
        faults += [(screen.path, *fault) for fault in serious_faults(page)]
        walk = Walk(page)
        walk.try_everything(with_filters=screen.path == "overview")
        faults += [(screen.path, *fault) for fault in walk.faults]
    assert faults == []
