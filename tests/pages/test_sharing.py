"""A dashboard that several people use at once."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.sentences import sentence
from recaudit.analysis.tables import compute_table
from recaudit.benchmarks.browser import dashboard_command, serving
from recaudit.benchmarks.processes import RECAUDIT
from recaudit.data.store import Store

pytestmark = pytest.mark.browser

SIDEBAR = "[data-testid=stSidebar]"


def test_ten_browsers_get_their_own_numbers_during_an_import(new_dashboard, served_store, housing, tmp_path):
    views = [
        (model, city)
        for model in ("Sim Steering", "Sim Context", "Sim Local")
        for city in housing.levels_of("city")
    ]
    browsers = [new_dashboard() for _ in range(10)]
    for each, (model, _) in zip(browsers, views, strict=False):
        each.page.goto(
            f"{each.address}/findings?audit=Simulated+housing&where.model={model}", wait_until="commit"
        )
    for each in browsers:
        expect(each.page.get_by_text("The evidence").first).to_be_visible()

    pd.DataFrame({"identity": ["a", "b"] * 20_000, "zip1": "60614"}).to_csv(tmp_path / "new.csv", index=False)
    flags = ["--audit", "meanwhile", "--kind", "zips", "--store", served_store.path]
    with subprocess.Popen([*RECAUDIT, "import", tmp_path / "new.csv", *flags]) as importing:
        for each, (_, city) in zip(browsers, views, strict=False):
            each.page.locator(SIDEBAR).get_by_role("combobox", name="City").click()
            each.page.get_by_role("option", name=city, exact=True).click()
    assert importing.returncode == 0

    for each, (model, city) in zip(browsers, views, strict=False):
        result = compute_table(
            "steering", housing, Selection({"model": [model], "city": [city]}), by=["model", "city"]
        )
        own_race = result.frame[result.frame["measure"] == "pct_" + result.frame["identity"].str.lower()]
        largest = own_race.loc[own_race["effect"].abs().idxmax()].to_dict()
        expect(each.page.locator("h3").first).to_have_text(f"1. {sentence(result, largest)}")
        expect(each.page.get_by_test_id("stAlert")).to_have_count(0)


@pytest.mark.parametrize("changes", [False, True])
def test_a_shared_dashboard_takes_changes_only_when_told_to(changes, new_dashboard, example_store, tmp_path):
    store = Store(shutil.copy(example_store.path, tmp_path))
    flags = ["--public-name", "audits.example", *["--allow-changes"] * changes]
    with serving(dashboard_command(store, *flags), tmp_path) as (address, _):
        visitor = new_dashboard(address)
        controls = {
            "audits": "Delete",
            "responses": "Correct",
            "overview": "Add to report",
            "census": "Fetch",
        }
        for path, label in controls.items():
            page = visitor.open(f"{path}?audit=Simulated+housing")
            expect(page.get_by_role("button", name=label).first).to_have_count(int(changes))
        expect(visitor.open("import").locator("h2")).to_have_text("Import" if changes else "Findings")


SLOW_LINK = """
const {set} = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage")
const listen = WebSocket.prototype.addEventListener
const late = handler => event => setTimeout(() => handler(event), window.lag ?? 0)
Object.defineProperty(WebSocket.prototype, "onmessage", {set(handler) { set.call(this, late(handler)) }})
WebSocket.prototype.addEventListener = function (type, handler) {
    listen.call(this, type, type === "message" ? late(handler) : handler)
}
"""


def test_a_choice_made_before_the_last_one_is_drawn_is_kept(dashboard):
    dashboard.page.add_init_script(SLOW_LINK)
    page = dashboard.open("responses?audit=Simulated+housing")
    page.evaluate("window.lag = 7000")
    for label, option in (("Model", "Sim Local"), ("City", "Houston")):
        page.locator(SIDEBAR).get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")
        page.wait_for_timeout(3500)  # the dashboard asks for changes every three seconds
    page.wait_for_url(re.compile("where.city=Houston"))
    page.evaluate("window.lag = 0")
    page.wait_for_timeout(7000)
    dashboard.go("Who gets what?", "Steering")
    expect(page.get_by_text("n = 720 responses")).to_be_visible()
    assert "where.city=Houston" in page.url and "where.model=Sim+Local" in page.url
