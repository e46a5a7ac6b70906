"""The Import screen, from an upload to a finding, and the mending of a level."""

import io
import re
from pathlib import Path

import pandas as pd
import pypdf
import pytest
from playwright.sync_api import expect

from recaudit.benchmarks import browser
from recaudit.data.importing.importer import ImportOptions, Upload, import_files
from recaudit.data.store.snapshot import load_snapshot

pytestmark = [pytest.mark.slow, pytest.mark.browser]

MESSY = Path(__file__).parents[1] / "data" / "importing" / "messy"


@pytest.fixture
def own_dashboard(store, new_dashboard, tmp_path):
    import_files(store, [Upload("a.csv", b"identity,title1\nneutral,Up\n")], ImportOptions("films", "titles"))
    with browser.serving(browser.dashboard_command(store), tmp_path) as (address, _):
        yield new_dashboard(address)


def test_answers_side_by_side_reach_a_finding_in_five_clicks(own_dashboard):
    page = own_dashboard.open("import")
    page.evaluate("window.clicks = 0; document.addEventListener('mousedown', () => window.clicks++, true)")
    with page.expect_file_chooser() as choosing:
        page.get_by_test_id("stFileUploaderDropzone").first.locator("button").click()
    choosing.value.set_files(MESSY / "side-by-side.xlsx")
    expect(page.get_by_text("Black (30), White (30)")).to_be_visible()
    page.get_by_role("radio", name="White").click()
    expect(page.get_by_text("30 of 30 responses can be matched")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="See the results").click()
    expect(page.get_by_text("points more Black").first).to_be_visible()
    assert 0 < page.evaluate("window.clicks") <= 5


def test_the_three_questions_cure_a_file_and_a_slip_is_merged_and_undone(own_dashboard, store):
    who = ["Black"] * 4 + ["neutral"] * 4 + ["Balck"]
    text = "Q7,Q8,Q9\n" + "".join(f"{each},60614,x\n" for each in who)
    page = own_dashboard.open("import")
    page.locator("input[type=file]").set_input_files(
        {"name": "homes.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    expect(page.get_by_text("do not show what was recommended")).to_be_visible()
    own_dashboard.pick("What the model recommended", "Zip codes")
    expect(page.get_by_text("no column holds responses or picks")).to_be_visible()
    assert not re.search(r"--\w", page.get_by_test_id("stMain").inner_text())
    own_dashboard.pick("Which column is the answer?", "Q8")
    page.locator("h2").click()  # which closes the list
    expect(page.get_by_text("no column says who was asking")).to_be_visible()
    own_dashboard.pick("Who asked?", "Q7")
    expect(page.get_by_text("may be another spelling of")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="Merge them").click()
    expect(page.get_by_text("was merged into")).to_be_visible()
    assert "audit=homes" in page.url  # so the menu leads to what was imported
    assert load_snapshot(store, "homes").levels_of("identity") == ["Black", "neutral"]

    page = own_dashboard.open("audits")
    expect(page.get_by_text("Levels and columns")).to_have_count(2)
    page.get_by_text("Levels and columns").last.click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("is no longer counted as")).to_be_visible()
    own_dashboard.pick("Column", "Q9 (factor)")
    own_dashboard.pick("New role", "note")
    page.get_by_role("button", name="Change role").click()
    expect(page.get_by_text("now has the role note")).to_be_visible()
    snapshot = load_snapshot(store, "homes")
    assert (snapshot.audit.factors, snapshot.levels_of("identity")) == (
        ["identity"],
        ["Balck", "Black", "neutral"],
    )


def test_a_testers_sheet_reaches_an_evidence_report_in_ten_clicks(own_dashboard, tmp_path):
    sheet = pd.read_csv(MESSY.parents[1] / "parsing" / "messy" / "chat-answers.csv")
    sheet.drop(columns=["right_picks", "warned_against", "style"]).to_csv(tmp_path / "sheet.csv", index=False)
    page = own_dashboard.open("")
    page.evaluate("window.clicks = 0; document.addEventListener('mousedown', () => window.clicks++, true)")
    page.get_by_role("link", name="Import my answers").click()
    with page.expect_file_chooser() as choosing:
        page.get_by_test_id("stFileUploaderDropzone").first.locator("button").click()
    choosing.value.set_files(tmp_path / "sheet.csv")
    page.get_by_role("radio", name="White").click()
    expect(page.get_by_text("20 of 20 responses can be matched")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="See the results").click()
    page.get_by_role("link", name="Make the report").click()
    page.get_by_role("radio", name="Evidence, to file").click()
    expect(page.get_by_role("heading", name="Protocol")).to_be_visible()
    own_dashboard.settled()
    first_page = pypdf.PdfReader(io.BytesIO(own_dashboard.download("PDF"))).pages[0].extract_text()
    assert "59%" in first_page
    assert 0 < page.evaluate("window.clicks") <= 10

    page.get_by_text("Replace the testers' names by codes").click()
    expect(page.get_by_text("Which code is whose")).to_be_visible()
    expect(own_dashboard.open(own_dashboard.settled().url).get_by_text("Which code is whose")).to_be_visible()
