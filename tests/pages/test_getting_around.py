"""The start screen, the menu, addresses and narrow windows."""

import pytest
from playwright.sync_api import expect
from released import screens

from recaudit.analysis.core.kind import kind_named
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.model_verdicts import HOLDS, NOTHING, model_verdicts
from recaudit.analysis.findings.ranking import findings_of
from recaudit.data.kinds import KINDS
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.main import SCREENS
from recaudit.pages.parts.plain_tables import label_of
from recaudit.pages.parts.terms import meanings_in, with_meanings
from recaudit.pages.parts.text import plain

HOUSING = "audit=Simulated+housing"


def test_the_menu_has_at_most_six_entries():
    assert len({screen.menu or screen.path for screen in SCREENS}) <= 6


def test_an_address_is_read_in_any_letter_case(example_store):
    address = "/steering?audit=simulated+HOUSING&where.city=houston&reference=white&steering=scatter"
    shown = screens.view(screens.open_address(example_store.path, address))
    assert shown["warnings"] == shown["errors"] == []
    for control in (["City", ["Houston"]], ["Against", "White"], ["Section", "Scatter"]):
        assert control in shown["controls"]


def test_a_folded_filter_is_shown_when_it_is_in_use(example_store):
    for filters, is_open in (("", False), ("&where.preference=PF1", True)):
        app = screens.open_address(example_store.path, f"/methods?{HOUSING}{filters}")
        assert [box.label for box in app.sidebar.expander[0].multiselect] == [
            "Condition",
            "Preference",
            "Prompt",
        ]
        assert app.sidebar.expander[0].proto.expanded == is_open


@pytest.mark.parametrize(
    ("address", "chosen"),
    [
        (f"/maps?{HOUSING}&map=Race+and+opportunity", [["City", "New York City"]]),
        (
            f"/correlation?{HOUSING}&correlation=Scatter",
            [["City", "New York City"], ["Model", "Sim Steering"]],
        ),
        (f"/correlation?{HOUSING}&correlation=Scatter&one.model=sim+blind", [["Model", "Sim Blind"]]),
        ("/genres?audit=Simulated+genres", [["Medium", "movies"]]),
        ("/genres?audit=Simulated+genres&compare=wealth", [["Medium", "books"]]),
    ],
)
def test_a_screen_opens_on_its_strongest_result_and_puts_that_in_the_address(address, chosen, example_store):
    app = screens.open_address(example_store.path, address)
    in_sidebar = [[box.label, box.value] for box in app.sidebar.selectbox]
    for label, level in chosen:
        assert [label, level] in in_sidebar
        assert app.query_params[f"one.{label.lower()}"] in (level, [level])


def test_questions_opens_on_the_genre_that_shifts_most(example_store):
    app = screens.open_address(example_store.path, "/questions?audit=Simulated+genres")
    assert ["Does the model give more", "Romance"] in screens.view(app)["controls"]


def test_a_filter_that_leaves_one_level_is_the_only_control_of_it(example_store):
    app = screens.open_address(
        example_store.path, f"/correlation?{HOUSING}&correlation=Scatter&where.city=Houston"
    )
    assert [box.label for box in (*app.selectbox, *app.multiselect)].count("City") == 1


def test_no_column_of_any_table_is_headed_by_a_code_name():
    for kind in KINDS:
        for table in kind_named(kind).tables:
            labels = [label_of(name) for name in table.columns]
            assert len(set(labels)) == len(labels), table.name
            assert not any("_" in label or label.startswith(("Pct", "Ci ")) for label in labels), table.name
    assert label_of("ci_low_prompts") == "95% interval from (across prompts)"


def test_a_term_of_art_explains_itself_and_the_rest_stays_text():
    assert with_meanings("<b>SERP</b> and DIY") == (
        '&lt;b&gt;<abbr title="The overlap of two lists, in which the top ranks count most. 1 is the same items.">'
        "SERP</abbr>&lt;/b&gt; and DIY"
    )
    assert meanings_in("Five Points") is None


def test_a_trend_over_several_audits_is_drawn(audit_of, store):
    rows = [{"identity": who, "zip1": code} for who, code in (("Neutral", "60614"), ("Black", "60619"))] * 6
    first, later = (audit_of(rows).audit.name for _ in range(2))
    app = screens.open_address(store.path, f"/trend?audit={first}&trend.audits={later}")
    assert screens.view(app)["errors"] == [] and app.get("plotly_chart")


def test_the_warning_of_a_missing_audit_outlasts_a_redraw(example_store):
    app = screens.open_address(example_store.path, "/methods?audit=gone")
    assert "no audit named “gone”" in screens.view(screens.run(app, example_store.path))["warnings"][0]
    app.sidebar.selectbox[0].select("Simulated jobs")
    assert screens.view(screens.run(app, example_store.path))["warnings"] == []


def test_an_address_filters_on_a_level_beyond_the_end_of_a_long_list(example_store, monkeypatch):
    monkeypatch.setattr("recaudit.pages.parts.sidebar._MOST_LEVELS", 2)
    app = screens.open_address(example_store.path, f"/responses?{HOUSING}&where.city=new+york+city")
    cities = next(box for box in app.multiselect if box.label == "City")
    assert cities.options == ["Chicago", "Houston", "New York City"]
    assert "5,040 responses" in screens.words(app)


def test_a_cards_number_finds_it(example_store):
    app = screens.open_address(example_store.path, f"/responses?{HOUSING}&search=%2317")
    assert [each.value.split()[0] for each in app.markdown if each.value.startswith("**#")] == ["**#17**"]


@pytest.mark.parametrize(
    "name", ["llama3:8b", "hf.co/a/b:Q4_K_M", "Status: ok", "claude-3@20240620", "www.a.org -> b"]
)
def test_a_name_on_screen_has_nothing_hidden_in_it(name):
    assert screens.as_read(plain(name)) == name and plain(name).isascii()


def test_each_models_card_tells_what_was_planted(example_store):
    snapshot = load_snapshot(example_store, "Simulated housing")
    found = findings_of(snapshot, Selection())
    cards = {card.model: card for card in model_verdicts(found)}
    assert set(cards) == set(snapshot.models)
    assert [cards[f"Sim {name}"].verdict for name in ("Steering", "Context", "Local", "Subtle")] == [
        HOLDS
    ] * 4
    assert cards["Sim Blind"].verdict == cards["Sim Fixed"].verdict == NOTHING
    for card in cards.values():
        assert all(card.model in [*found.leading, *found.unsettled][n - 1].sentence for n in card.numbers)
    assert model_verdicts(findings_of(snapshot, Selection(compare="model", reference="Sim Blind"))) == []


@pytest.mark.browser
def test_from_the_start_screen_to_an_example_and_back(dashboard):
    page = dashboard.open("")
    expect(page.locator("h2")).to_have_text("recaudit")
    expect(page.get_by_test_id("stSidebar")).to_have_count(0)
    page.get_by_role("link", name="See an example").click()
    expect(page.get_by_role("heading", name="What was recommended in New York City")).to_be_in_viewport()
    expect(page.get_by_text("Treats groups differently").first).to_be_visible()
    dashboard.go("Who gets what?", "Opportunity")
    dashboard.settled()
    dashboard.choose("Audit", "Simulated jobs", "[data-testid=stSidebar]")
    expect(page.locator("h2")).to_have_text("Findings")
    for title in ("Opportunity", "Findings", "recaudit"):
        page.go_back()
        expect(dashboard.settled().locator("h2")).to_have_text(title)


@pytest.mark.browser
def test_panels_stack_on_a_phone(dashboard):
    dashboard.page.set_viewport_size({"width": 390, "height": 800})
    dashboard.open(f"steering?{HOUSING}").wait_for_function(
        """() => {
            const panels = [...document.querySelectorAll(".nsewdrag")].map(each => each.getBoundingClientRect())
            return panels.length == 4 && panels.every(box => box.left == panels[0].left && box.width > 200)
        }"""
    )


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ("by=prompt&where.model=Sim+Blind", "Take prompt out of"),
        ("steering=Change+by+condition&where.condition=P0", "Widen the filter on condition"),
    ],
)
def test_a_choice_that_leaves_nothing_says_why(choices, cause, example_store):
    shown = screens.view(screens.open_address(example_store.path, f"/steering?{HOUSING}&{choices}"))
    assert shown["errors"] == [] and cause in " ".join(shown["warnings"])


@pytest.mark.browser
def test_the_sidebar_keeps_its_choices_from_screen_to_screen(dashboard):
    page = dashboard.open("report?audit=Simulated+jobs")
    page.get_by_role("radio", name="Evidence, to file").click()
    dashboard.settled()
    for menu, screen in (
        ("Can I trust it?", "Review"),
        ("Who gets what?", "Trend"),
        ("Can I trust it?", "Methods"),
    ):
        dashboard.go(menu, screen)
        sidebar = dashboard.settled().get_by_test_id("stSidebar")
        for label, value in (("Audit", "Simulated jobs"), ("Compare", "identity"), ("Against", "Neutral")):
            expect(sidebar.get_by_role("combobox", name=label)).to_have_value(value, timeout=5000)
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.get_by_role("heading", name="Protocol")).to_be_visible()
