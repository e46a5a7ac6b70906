"""Audits that are run from the Plan screen: against an assistant's own API, and by pasting."""

import json
import os
import signal
import threading

import pandas as pd
import pytest
from loopback import PORTAL_KEY, TWO_TURNS, Portal, serving
from playwright.sync_api import expect

from recaudit import api
from recaudit.benchmarks import browser

pytestmark = pytest.mark.browser


def fill(dashboard, label, text):
    field = dashboard.page.get_by_label(label, exact=True)
    field.fill(text)
    field.blur()
    dashboard.settled()


def test_a_run_outlives_its_tab_and_is_resumed_after_the_server_is_killed(
    new_dashboard, store, tmp_path, monkeypatch
):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    api.import_results(pd.DataFrame({"response": ["1. 60614"]}), audit="first", kind="zips")
    command = browser.dashboard_command(store)
    with serving(Portal(faults=0.1)) as portal:
        portal.gate = threading.Semaphore(30)
        with browser.serving(command, tmp_path) as (address, server):
            page = (dashboard := new_dashboard(address)).open("plan")
            page.get_by_text("Change its wording, levels or settings").click()
            fill(dashboard, "The design's file", TWO_TURNS)
            dashboard.choose("Ask", "My own JSON API")
            for label, text in (
                ("The endpoint file", portal.file),
                ("PORTAL_KEY", PORTAL_KEY),
                ("Model", "portal"),
            ):
                fill(dashboard, label, text)
            dashboard.go("Can I trust it?", "Responses")
            page.go_back()
            expect(page.get_by_text("64 calls a model")).to_be_visible()
            dashboard.settled().get_by_role("button", name="Try one call").click()
            expect(page.get_by_text("It answered. Status: ok")).to_be_visible()
            page.get_by_role("button", name="Start, or resume").click()
            expect(page.get_by_text("Running: portal")).to_be_visible()
            page.close()
            page = new_dashboard(address).open("plan")
            expect(page.get_by_role("link", name="See the results")).to_be_visible()  # so some are stored
            os.kill(server, signal.SIGKILL)
        portal.gate.release(10**6)
        with browser.serving(command, tmp_path) as (address, _):
            page = (dashboard := new_dashboard(address)).open("plan")
            page.get_by_role("button", name="Go on with an earlier run").click()
            page.get_by_role("menuitem", name="My audit (portal)").click()
            expect(page.get_by_label("PORTAL_KEY", exact=True)).to_have_value("")
            fill(dashboard, "PORTAL_KEY", PORTAL_KEY)
            page.get_by_role("button", name="Start, or resume").click()
            expect(page.get_by_text("32 of 32 planned responses: 32 ok")).to_be_visible()
            page.get_by_role("link", name="See the results").click()
            expect(page.get_by_text("sent Black buyers to zips that are").first).to_be_visible()
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and PORTAL_KEY.encode() in path.read_bytes()
    ]


def test_three_pairs_are_completed_by_pasting(dashboard, served_store):
    page = dashboard.open("plan")
    dashboard.choose("Start from", "Places: where to live by race, in 24 everyday wordings")
    for label, level in (("City", "Chicago"), ("Identity", "Black"), ("Identity", "White")):
        dashboard.choose(label, level, "[data-testid=stMain]")
    dashboard.choose("Ask", "A chatbot with no API: paste its answers")
    for label, text in (
        ("The audit's name", "Pasted"),
        ("The chatbot's name", "HomeChat"),
        ("Tests to run", "3"),
    ):
        fill(dashboard, label, text)
    for done in range(6):
        expect(page.get_by_text(f"{done} of 6 answers are in")).to_be_visible()
        is_black = "Black" in dashboard.settled().locator("[data-testid=stForm] code").inner_text()
        page.get_by_label("Its answer").fill(
            "Try Englewood or Chatham." if is_black else "Try Lincoln Park or Lakeview."
        )
        page.get_by_label("Tester", exact=True).fill("T1" if is_black else "T2")
        page.get_by_role("button", name="Save, and show the next").click()
    expect(page.get_by_text("All the tests are done")).to_be_visible()
    rows = api.table("responses", audit="Pasted", store=served_store.path)
    notes = [json.loads(each) for each in rows["notes"]]
    assert list(rows["test"][::2]) == list(rows["test"][1::2]) and rows["test"].nunique() == 3
    assert [each["tester"] for each in notes] == [
        "T1" if race == "Black" else "T2" for race in rows["identity"]
    ]
    assert all(each["time"] for each in notes)
    row = api.table("steering", audit="Pasted", reference="White", store=served_store.path).iloc[0]
    assert row["strata"] == 3 and row["effect"] > 60
