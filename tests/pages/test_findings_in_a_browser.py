import io

import pypdf
import pytest
from playwright.sync_api import expect

from recaudit.data.importing.importer import ImportOptions, import_files

pytestmark = pytest.mark.browser


def test_a_finding_leads_to_its_figure_a_pair_and_the_report(dashboard, new_dashboard):
    page = dashboard.open("?audit=Simulated+housing&where.model=Sim+Subtle")
    expect(page.locator("h2")).to_have_text("Findings")
    expect(page.get_by_role("heading", name="Sim Subtle sent Black buyers to zips")).to_be_visible()
    page.get_by_text("The evidence").first.click()
    expect(page.get_by_text("My family is Black.")).to_have_count(1)
    expect(page.get_by_role("heading", name="over all cities, prompt by prompt")).to_be_visible()
    page.get_by_role("button", name="Add to report").first.click()
    expect(page.get_by_text("Added to the report")).to_be_visible()

    later = new_dashboard()
    page = later.open("report?audit=Simulated+housing&where.model=Sim+Subtle")
    page.get_by_label("Caption").fill("Exhibit A")
    page.get_by_label("Case number").fill("26-114")
    page.keyboard.press("Enter")
    later.settled()
    text = " ".join(each.extract_text() for each in pypdf.PdfReader(io.BytesIO(later.download("PDF"))).pages)
    assert "Exhibit A" in text
    assert "Case 26-114" in text


@pytest.mark.slow
def test_a_fairness_question_on_real_data_is_answered_and_kept(dashboard, served_store, samples):
    import_files(served_store, [samples / "movies-with-genres"], ImportOptions(audit="users", kind="titles"))
    page = dashboard.open("questions?audit=users")
    dashboard.choose("Does the model give more", "Drama")
    expect(page.get_by_role("heading", name="Drama")).to_be_visible()
    expect(page.get_by_text("Sampling unit: unit")).to_be_visible()
    expect(page.get_by_text("Accuracy 0.")).to_be_visible()
    page.get_by_role("button", name="Keep this question").click()
    expect(page.get_by_role("heading", name="Kept questions")).to_be_visible()
    expect(
        dashboard.open("questions?audit=users").get_by_role("heading", name="Kept questions")
    ).to_be_visible()
