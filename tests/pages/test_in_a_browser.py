import io
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect

from recaudit.data.importing.importer import ImportOptions, import_files

pytestmark = pytest.mark.browser

SIDEBAR = "[data-testid=stSidebar]"
HOUSING = "audit=Simulated+housing"
AWKWARD = [
    "=1+1",
    "<img src=x>",
    "$5 to $9",
    "[a](b)",
    "#let",
    "O'Hare",
    "Nguyễn",
    ":smile: -> *x*",
    "a@b.org,www.c.org",
]


def drawn_map(page):
    """The first map, once a good part of it has colour."""
    canvas = page.locator("[data-testid=stDeckGlJsonChart] canvas").first
    for _ in range(60):
        pixels = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), dtype=int)
        if (np.ptp(pixels, axis=2) > 12).mean() > 0.05:
            return canvas
        page.wait_for_timeout(500)
    pytest.fail("the map stayed blank")


def test_a_filter_changes_the_figure_survives_a_change_of_page_and_lives_in_the_url(dashboard, new_dashboard):
    page = dashboard.open(f"steering?{HOUSING}")
    expect(page.get_by_text("n = 20,160 responses")).to_be_visible()
    dashboard.choose("City", "Houston", SIDEBAR)
    expect(page.get_by_text("n = 5,040 responses")).to_be_visible()
    dashboard.go("Who gets what?", "Opportunity")
    dashboard.choose("Against", "White", SIDEBAR)
    page.get_by_role("radio", name="Components").click()
    title = "Median household income: difference from “White”"
    expect(page.get_by_role("heading", name=title)).to_be_visible()

    copy = new_dashboard().open(dashboard.settled().url)
    expect(copy.get_by_role("heading", name=title)).to_be_visible()
    expect(copy.get_by_text("n = 5,040 responses")).to_be_visible()


def test_a_map_is_drawn_downloads_and_opens_a_zip(dashboard):
    page = dashboard.open(f"maps?{HOUSING}&one.model=Sim+Steering&one.city=Chicago")
    canvas = drawn_map(page)
    named = pd.read_csv(io.BytesIO(dashboard.download("CSV")))
    assert named.groupby("identity")["responses"].first().tolist() == [180] * 4
    assert round(Image.open(io.BytesIO(dashboard.download("PNG"))).info["dpi"][0]) == 300
    assert b"<svg" in dashboard.download("SVG")
    assert dashboard.download("PDF").startswith(b"%PDF")
    numbers = pd.read_csv(io.BytesIO(dashboard.download("CSV", place=1)))
    assert numbers.groupby("identity")["por"].sum().tolist() == pytest.approx([1] * 4)
    assert numbers["simulated"].all()
    canvas.click(position={"x": 250, "y": 250}, delay=100, force=True)
    expect(page.get_by_text("These responses named it")).to_be_visible()


def test_names_on_the_map_keep_apart_and_a_circle_opens_its_place(dashboard):
    page = dashboard.without_webgl().open(f"maps?{HOUSING}&one.model=Sim+Steering&one.city=New+York+City")
    panels = page.locator(".js-plotly-plot")
    expect(panels).to_have_count(4)
    edges = (
        "node => (({left, top, right, bottom}) => [left, top, right, bottom])(node.getBoundingClientRect())"
    )
    for panel in panels.all():
        expect(panel.locator(".annotation-text").nth(8)).to_be_attached()
        names = panel.locator(".annotation-text").evaluate_all(f"nodes => nodes.map({edges})")
        boxes = [shapely.box(*name).buffer(-0.5) for name in names]
        assert shapely.box(*panel.evaluate(edges)).contains(shapely.union_all(boxes))
        assert not any(first.intersects(second) for first, second in combinations(boxes, 2))
    panels.nth(1).locator(".point").first.click(force=True)
    expect(page.get_by_text("These responses named it")).to_be_in_viewport()
    expect(page.get_by_text("identity: ").filter(has_text="#").first).to_contain_text("identity: Black")


def test_a_cell_of_the_overview_leads_to_its_evidence(dashboard):
    page = dashboard.without_webgl().open(f"overview?{HOUSING}")
    page.locator(".barlayer .point").first.click(force=True)
    page.get_by_role("link", name="The maps").click()
    expect(page.get_by_role("heading", name="Where buyers are sent in")).to_be_visible()
    expect(page.get_by_text("n = 360 responses")).to_have_count(2)  # under each map


def test_an_import_from_elsewhere_shows_up_and_its_text_stays_text(dashboard, served_store):
    page = dashboard.open("audits")
    rows = [{"identity": who, "title1": item} for who in ["Neutral", *AWKWARD] for item in AWKWARD]
    import_files(served_store, [pd.DataFrame(rows)], ImportOptions(audit="<b>odd</b>", kind="titles"))
    expect(page.get_by_role("heading", name="<b>odd</b>")).to_be_visible()
    for path in ("concentration?concentration=Most+recommended&top.by=identity", "responses?search=Hare"):
        shown = dashboard.open(f"{path}&audit=<b>odd</b>").locator("[data-testid=stMain]")
        for text in AWKWARD:
            expect(shown).to_contain_text(text.split(" ")[-1])
            assert text in shown.text_content()
        expect(shown.locator("img, a[href='b'], a[href*='.org'], .katex")).to_have_count(0)


def test_a_messy_workbook_reaches_a_map(dashboard, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Boston paired tests"], [], [" Race", "CITY ", "Desk", "Zip 1", "Zip 2"]]:
        book.active.append(row)
    for i in range(8):
        book.active.append(["black " if i % 2 else "Black", "Boston", "ab"[i % 2], 2126, "02121-1234"])
        book.active.append([None, "boston", "ac"[i % 2], 2116.0, "02130"])
    book.save(tmp_path / "boston.xlsx")

    page = dashboard.open("import")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "boston.xlsx")
    expect(page.get_by_text("4 of 8 responses can be matched")).to_contain_text("desk")
    page.get_by_text("More: the other columns").click()
    dashboard.choose("Desk", "note")
    expect(page.get_by_text("8 of 8 responses can be matched")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Stored 16 responses")).to_be_visible()
    page.get_by_role("button", name="See the results").click()
    expect(page.get_by_text("Black share of residents, 53.8 points higher").first).to_be_visible()
    dashboard.go("Who gets what?", "Maps")
    expect(page.get_by_role("heading", name="Where buyers are sent in Boston")).to_be_visible()
    drawn_map(page)
