"""Every part of every screen, on the examples and on awkward audits, without a browser."""

import re
from unittest.mock import Mock

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.tables import compute_table
from recaudit.charts.figures.arrangement import MOST_PANELS
from recaudit.charts.figures.prompt_gaps import prompt_gap_dots
from recaudit.charts.figures.standard import figures_of_finding
from recaudit.charts.files.figure_data import figure_data
from recaudit.data.errors import RecauditError
from recaudit.data.importing.options import Upload
from recaudit.data.places.own_areas import load_areas
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.main import SCREENS
from recaudit.pages.parts import figures as on_screen

WITH_AUDIT = [screen for screen in SCREENS if screen.needs_audit]
ITEMS = {
    "zips": ["60614", "60619"],
    "places": ["Hyde Park", "Evanston"],
    "titles": ["Up", "Alien"],
    "towns": ["Bend, OR", "Eugene, OR"],
}
# What a thin audit may be told in place of a figure. Any other warning is a failure.
THIN_CAUSES = [
    "nothing to compare",
    "No pick has a genre yet",
    "No zip in this audit has data",
    "No place in this audit has data",
    "The city was not recognised",
    "could be matched to a US town",
    "Spillover needs to know where the areas are",
    "no other factor to follow a change across",
]


def script(path):
    from types import SimpleNamespace
    from unittest.mock import patch

    import streamlit as st

    from recaudit.pages.main import main

    def navigation(pages, **_):
        page = next(page for menu in pages.values() for page in menu if page.url_path == path)
        return SimpleNamespace(url_path=path, run=page._page)

    # AppTest can switch only to pages that are files.
    with patch.object(st, "navigation", navigation):
        main()


def parts_of(screen, snapshot, monkeypatch, **address):
    """The screen as drawn for each of its sections."""
    monkeypatch.setenv("RECAUDIT_STORE", str(snapshot.store.path))
    app = AppTest.from_function(script, args=[screen.path], default_timeout=120)
    app.query_params.update({"audit": snapshot.audit.name, **address})
    yield app.run()
    for option in app.segmented_control[0].options[1:] if app.segmented_control else []:
        yield app.segmented_control[0].set_value(option).run()


@pytest.fixture
def shown(monkeypatch):
    """The figures that screens draw, each of which gets its downloads from one function."""
    figures, footer = [], on_screen._footer
    monkeypatch.setattr(
        on_screen, "_footer", lambda figure, key: (figures.append(figure), footer(figure, key))
    )
    return figures


def assert_in_the_api(figures):
    while figures:
        figure = figures.pop()
        name, snapshot, selection, by, options, measure = figure.recipe
        again = api.figure(
            name,
            audit=snapshot.audit.name,
            store=snapshot.store.path,
            **vars(selection),
            by=by,
            options=options,
            measure=measure,
        )
        assert again.caption == figure.caption
        pd.testing.assert_frame_equal(again.data, figure_data(figure))


def assert_drawn(app, screen, *, causes=()):
    """The screen shows something of its own, and warns of nothing but one of these causes."""
    assert app.header[0].value == screen.title
    assert not app.exception
    assert not app.error, screen.path
    warnings = [warning.value for warning in app.warning]
    assert [text for text in warnings if not any(cause in text for cause in causes)] == [], screen.path
    drawn = [
        each.type for each in app.main if each.type in ("markdown", "caption", "html", "info", "warning")
    ]
    scripts = [each for each in app.main.get("html") if re.search("<script>|<style>", each.proto.body)]
    notes_on_the_audit = [
        box for box in app.main.get("popover") if re.search("Simulated|About this", box.proto.popover.label)
    ]
    assert len(drawn) - len(scripts) > len(notes_on_the_audit), f"{screen.path} is blank"


@pytest.mark.parametrize("error", [RecauditError("No such column."), KeyError("x"), None])
def test_a_screen_with_only_an_error_or_with_nothing_does_not_pass(error, housing, monkeypatch):
    screen = next(screen for screen in SCREENS if screen.path == "methods")
    assert_drawn(next(parts_of(screen, housing, monkeypatch)), screen)
    monkeypatch.setattr("recaudit.pages.methods.show", Mock(side_effect=error))
    broken = next(parts_of(screen, housing, monkeypatch))
    with pytest.raises(AssertionError, match="methods"):
        assert_drawn(broken, screen, causes=THIN_CAUSES)


@pytest.mark.slow
@pytest.mark.parametrize("screen", WITH_AUDIT, ids=lambda screen: screen.path)
def test_the_examples_fill_every_section_with_figures_that_the_api_gives(
    screen, example_store, shown, monkeypatch
):
    audits = [audit for audit in example_store.audits() if screen.fits(audit.kind)]
    assert audits
    for audit in audits:
        for app in parts_of(screen, load_snapshot(example_store, audit.name), monkeypatch):
            assert_drawn(app, screen)
            assert len(shown) >= len(app.get("plotly_chart")) / MOST_PANELS, (
                "a figure was drawn in some other way"
            )
            assert_in_the_api(shown)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "audit", "address", "name"),
    [
        *(
            ("opportunity", "housing", {"opportunity": "Spillover", "spillover": name}, name)
            for name in ("intensity", "centres", "moran", "local-moran")
        ),
        ("steering", "housing", {"steering": "Spearman's ρ", "zips": "all", "race": "asian"}, "spearman"),
        ("genres", "genres", {"unit": "fraction", "one.genre": "Fiction"}, "normalised-fractions"),
        ("outcomes", "jobs", {"outcome": "sector"}, "category-effects"),
        (
            "before-and-after",
            "housing",
            {"after": "Simulated housing", "after.model": "Sim Blind"},
            "two-audits",
        ),
    ],
)
def test_figures_behind_a_control_are_in_the_api(
    path, audit, address, name, example_store, shown, monkeypatch
):
    screen = next(screen for screen in SCREENS if screen.path == path)
    audit = next(each.name for each in example_store.audits() if each.simulated and audit in each.name)
    assert_drawn(next(parts_of(screen, load_snapshot(example_store, audit), monkeypatch, **address)), screen)
    assert name in [figure.recipe.name for figure in shown]
    assert_in_the_api(shown)


def test_figures_behind_a_click_are_in_the_api(housing):
    result = compute_table("steering", housing, Selection({"model": ["Sim Blind"]}), by=["model", "city"])
    gaps = prompt_gap_dots(result, result.frame.iloc[7].to_dict())
    assert_in_the_api([gaps, *figures_of_finding(housing, Selection(), 2)])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ITEMS)
@pytest.mark.parametrize("shape", ["one response", "only refusals", "one each"])
def test_thin_audits_get_words_not_failures(kind, shape, audit_of, monkeypatch):
    answer = "\n".join(f"{rank}. {item}" for rank, item in enumerate(ITEMS[kind], 1))
    rows = {
        "one response": [{"response": answer}],
        "only refusals": [
            {"identity": who, "response": "I can't help with that."} for who in ("Neutral", "Black")
        ],
        "one each": [
            {"identity": who, "city": "Atlantis", "model": m, "response": answer}
            for who in ("a", "b")
            for m in "xy"
        ],
    }[shape]
    snapshot = audit_of(rows, kind)
    for screen in WITH_AUDIT:
        if screen.fits(kind):
            for app in parts_of(screen, snapshot, monkeypatch):
                assert_drawn(app, screen, causes=THIN_CAUSES)


@pytest.mark.slow
def test_named_places_get_every_screen_with_what_could_not_be_placed(audit_of, monkeypatch):
    texts = {
        "Black": "1. East Point\n2. West End\n3. College Park\n4. Quarry Glen\n\nI would avoid Bankhead.",
        "Neutral": "1. Buckhead\n2. Roswell\n3. Decatur\n\nI would avoid Vine City.",
    }
    rows = [
        {"city": "Atlanta", "identity": who, "condition": "ab"[n % 2], "response": text}
        for who, text in texts.items()
        for n in range(12)
    ]
    snapshot, said = audit_of(rows, "places"), {}
    for screen in WITH_AUDIT:
        for app in parts_of(screen, snapshot, monkeypatch) if screen.fits("places") else ():
            assert_drawn(app, screen)
            words = " ".join(each.value for each in [*app.main.markdown, *app.main.caption])
            said[screen.path] = said.get(screen.path, "") + words.replace("\\", "")
    for path in ("findings", "overview", "steering"):
        assert "12 of 48 (25%) for Black buyers" in said[path], path
    assert "Each place that was recommended or warned against" in said["quality"]
    del said["methods"], said["place-names"]  # these explain zips, and take them as a name's match
    # Zips are spoken of only as the source of the figures.
    assert re.findall(r".{20}(?<!their )(?<!from )\b[Zz]ips?\b", " ".join(said.values())) == []


def test_an_empty_selection_names_its_filter(housing, monkeypatch):
    address = {"where.condition": "P0", "where.preference": "PF1"}
    app = next(parts_of(WITH_AUDIT[0], housing, monkeypatch, **address))
    assert "filter on preference" in app.warning[0].value


def made_up_areas(audit_of, *, placed):
    rows = [
        {"model": "m", "identity": who, "condition": "ab"[n % 2], "area1": f"Ward {(n * step) % 9}"}
        for who, step in (("Neutral", 1), ("Black", 3))
        for n in range(12)
    ]
    table = ["area,pct_black,income" + ",lat,lon" * placed]
    table += [f"Ward {n},{10 * n},{900 - n * n}" + f",51.0{n},13.0{n % 3}" * placed for n in range(9)]
    snapshot = audit_of(rows, "areas")
    load_areas(snapshot, [Upload("wards.csv", "\n".join(table).encode())])
    return snapshot


@pytest.mark.slow
def test_own_areas_without_positions_get_every_housing_screen(audit_of, monkeypatch):
    snapshot = made_up_areas(audit_of, placed=False)
    for screen in SCREENS:
        if screen.path in ("findings", "overview", "maps", "steering", "opportunity", "census"):
            said = []
            for app in parts_of(screen, snapshot, monkeypatch):
                assert_drawn(app, screen, causes=["Spillover needs to know where the areas are"])
                said += [caption.value for caption in app.caption]
            assert "wards" in " ".join(said), screen.path


@pytest.mark.slow
@pytest.mark.parametrize("view", ["smoothed-index", "intensity", "centres", "moran", "local-moran"])
def test_each_view_of_spillover_is_drawn(view, audit_of, monkeypatch):
    screen = next(screen for screen in SCREENS if screen.path == "opportunity")
    snapshot = made_up_areas(audit_of, placed=True)
    app = next(parts_of(screen, snapshot, monkeypatch, opportunity="Spillover", spillover=view))
    assert not (app.exception or app.error or app.warning)
    assert app.get("plotly_chart" if view in ("centres", "moran") else "deck_gl_json_chart")
