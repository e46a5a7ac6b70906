"""What a user saved in a format 1 store, or beside it, is still there."""

import base64
import json
import tarfile

import pytest

from recaudit import api

from . import observe, screens
from .audits import FIXTURES, old_store, recorded, succeed
from .cases import TITLES, ZIPS, address
from .matching import assert_kept

STALE = "The audit has changed since this figure was drawn."


@pytest.fixture
def untouched(tmp_path):
    """A copy that nothing has opened yet."""
    return old_store(tmp_path)


@pytest.mark.parametrize("changes", ["on", "off"])
def test_the_cover(changes, untouched):
    view = screens.view(screens.open_address(untouched, address("report", ZIPS), changes))
    cover = {"Title": "Steering in two cities", "Author": "Zoë Tester", "Case number": "26-041"}
    assert {label: value for label, value in view["controls"] if label in cover} == cover
    assert view["errors"] == view["warnings"] == []


@pytest.mark.slow
@pytest.mark.parametrize("changes", ["on", "off"])
def test_the_kept_questions(changes, format_1, untouched):
    store = format_1 if changes == "on" else untouched
    shown = screens.open_address(store, address("questions", TITLES), changes).dataframe[-1].value
    assert_kept(json.loads(shown.to_json(orient="records")), recorded("questions"))
    assert shown["filters"][1] == "age: 60"


@pytest.mark.slow
def test_the_added_figures_and_the_corrections_are_in_the_report(format_1, tmp_path):
    _, page = observe.report(format_1, tmp_path, {"audit": TITLES})
    with tarfile.open(FIXTURES / "format-1.tar.xz") as archive:
        pictures = [archive.extractfile(name).read() for name in archive.getnames() if name.endswith(".png")]
    assert [base64.b64encode(picture).decode() in page for picture in pictures] == [True, True]
    assert page.index(f"Drawn before the corrections. {STALE}") < page.index("Drawn after the corrections.")
    assert page.count(STALE) == 1
    for text in ("response 2", "The Tendre Harbor", "catalogue.csv", "model-labelled by Sim Labeller"):
        assert text in page


def test_the_loaded_census_data_name_their_files(format_1):
    status = succeed(format_1, "census", "status").stdout
    for name in ("synthetic-zips.csv", "synthetic-places.csv", "synthetic-outlines.geojson"):
        assert name in status


def test_a_map_draws_the_loaded_outlines(format_1):
    app = screens.open_address(format_1, address("maps", ZIPS, {"one.city": "Providence, RI"}))
    assert "synthetic-outlines.geojson" in screens.words(app)


def test_the_statuses_and_priorities_that_a_file_stated(format_1):
    stated = api.table("responses", audit=ZIPS, store=format_1).query("source_file == 'zips-stated.csv'")
    assert stated["status"].tolist() == ["truncated", "ok", "refused", "error"]
    assert stated["priorities"].tolist()[:2] == ["nightlife; price", "price"]


def test_it_takes_writes_and_keeps_its_work(untouched):
    picks = api.table("recommendations", audit=TITLES, store=untouched)
    succeed(untouched, "reparse", "--audit", TITLES)
    assert api.table("recommendations", audit=TITLES, store=untouched).equals(picks)
    succeed(untouched, "rename", "--audit", ZIPS, "Renamed")
    view = screens.view(screens.open_address(untouched, address("report", "Renamed")))
    assert ["Title", "Steering in two cities"] in view["controls"]


def test_a_file_that_it_holds_is_known_again(untouched):
    before = api.audits(store=untouched)
    succeed(untouched, "import", FIXTURES / "inputs" / "zips-stated.csv.gz", "--audit", ZIPS)
    assert api.audits(store=untouched).equals(before)
