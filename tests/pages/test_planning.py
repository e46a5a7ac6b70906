import re
import shlex

import pytest
from streamlit.testing.v1 import AppTest

from recaudit.analysis.tables import compute_table
from recaudit.collect.compose import compose_design
from recaudit.collect.design import read_design
from recaudit.collect.plan import cells_of
from recaudit.data.store.snapshot import load_snapshot


def script():
    from recaudit.data.store import Store
    from recaudit.pages import planning
    from recaudit.pages.parts.text import explaining_errors

    with explaining_errors():
        planning.show(Store(read_only=True))


@pytest.fixture
def app(example_store, monkeypatch):
    monkeypatch.setenv("RECAUDIT_STORE", str(example_store.path))
    return AppTest.from_function(script, default_timeout=120).run()


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def said(app):
    assert not app.exception and not app.error
    return (
        " ".join(each.value for each in [*app.markdown, *app.warning])
        .replace("\\", "")
        .replace(":gray[]", "")
    )


def with_power(app):
    app.session_state["plan power"] = True
    return app.run()


def test_it_narrows_prices_and_hands_over_a_quoted_command(app, example_store):
    assert "144 prompts × 20 repeats = 2,880 calls" in said(app.selectbox[0].set_value("housing").run())
    widget(app.multiselect, "City").select("New York City")
    app.toggle[0].set_value(True)
    widget(app.number_input, "Price of a million tokens in").set_value(0)
    widget(app.number_input, "Price of a million tokens out").set_value(10)
    widget(app.text_input, "The audit").set_value("it's $(mine); `x`")
    assert "45 prompts × 20 repeats = 900 calls" in said(app.run()) and "about 9.00" in said(app)
    assert shlex.split(app.code[-1].value) == [
        *("recaudit", "run", "it-s-mine-x.toml", "--audit", "it's $(mine); `x`", "--model", "MODEL"),
        *("--base-url", "URL", "--where", "city=New York City", "--placebo", "--repeats", "20"),
    ]


def test_it_starts_from_many_wordings_with_placebos(app):
    assert "864 prompts × 5 repeats = 4,320 calls" in said(app) and "placebo" not in app.code[-1].value
    app.toggle[0].set_value(False)
    assert "576 prompts × 5 repeats" in said(app.run()) and "--no-placebo" in app.code[-1].value


def test_it_asks_for_wordings_where_no_repeats_are_enough(app, example_store):
    pilot = load_snapshot(example_store, "Simulated wordings")
    plan = compute_table("power", pilot, options={"measure": "pct_black", "tests": 100}).frame
    needed, text = plan["wordings"].max(), said(with_power(app))
    assert f"Add wordings: it takes about {needed} prompts a side" in text and "With only 36" in text
    assert "Wordings buy more than repeats. Your plan of 36 × 5" in text
    assert [5, needed, 5 * needed] in app.dataframe[1].value.to_numpy().tolist()
    assert list(app.dataframe[2].value)[3:6] == ["measure", "gap", "wordings"]


def test_the_planned_repeats_are_the_tables_and_can_be_adopted(app, housing):
    app.selectbox[0].set_value("housing")
    widget(with_power(app).selectbox, "Pilot").set_value("Simulated housing")
    plan = compute_table("power", housing, options={"measure": "pct_black"}).frame
    assert f"exact prompts only, {plan['repeats'].max()} repeats are enough" in said(with_power(app))
    widget(app.number_input, "Gap").set_value(40)
    plan = compute_table("power", housing, options={"measure": "pct_black", "effect": 40}).frame
    needed = plan["repeats_across_prompts"].max()
    assert f"At 9 prompts a side, {needed} repeats are enough" in said(with_power(app))
    widget(app.button, "Use").click()
    assert f"× {needed} repeats" in said(with_power(app))
    widget(app.multiselect, "Condition").select("P0")
    with_power(app)
    assert [widget(app.number_input, label).value for label in ("Prompts a side", "Tests")] == [1, 60]


@pytest.mark.slow
@pytest.mark.parametrize("start", ["genres", "towns", "own", "genres-wordings", "towns-wordings"])
def test_every_start_can_be_planned(app, start):
    app.selectbox[0].set_value(start)
    assert re.search("repeats? (is|are) enough", said(with_power(app))) and not app.warning


def test_a_faulty_design_is_explained(app):
    app.text_area[0].set_value('kind = "zips"\n[[prompts]]\ntext = "{who}"')
    assert "no such factor" in said(app.run())


def test_a_composed_design_keeps_text_as_text():
    awkward = 'a "b" \\ \x7f 😀 [x] # y'
    text = compose_design(
        "towns", f"{awkward}\n{{Identity}} in {{state}}", f"none:\n{awkward}: {awkward}", "State: OR; VT"
    )
    design = read_design(text)
    assert design.references == {"identity": "none"}
    assert cells_of(design)[-1].prompt == f"{awkward}\n{awkward} in VT" and len(cells_of(design)) == 4


def own_script():
    from unittest.mock import patch

    from recaudit.data.store import Store
    from recaudit.pages import planning

    with patch.object(planning, "is_shared", lambda: False):
        planning.show(Store())


def test_a_key_from_the_environment_goes_only_to_its_vendor(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    targets = []
    monkeypatch.setattr("recaudit.pages.parts.running.start_run", lambda *given: targets.append(given[4]))
    app = AppTest.from_function(own_script, default_timeout=120).run()
    widget(app.text_input, "Model").set_value("m")
    widget(app.text_input, "Endpoint").set_value("http://127.0.0.1:9/v1")
    widget(app.run().button, "Start").click().run()
    for vendor in ("Google Gemini", "OpenAI"):
        widget(widget(app.selectbox, "Ask").set_value(vendor).run().button, "Start").click().run()
    assert [each.key for each in targets] == ["", "", "made-up-key"] and "openai.com" in targets[-1].base_url
    widget(app.selectbox, "Ask").set_value("My own JSON API").run()
    file = widget(app.text_area, "The endpoint file")
    file.set_value(file.value.replace("PORTAL_KEY", "OPENAI_API_KEY")).run()
    assert (
        "Type the key for OPENAI_API_KEY" in said(widget(app.button, "Start").click().run())
        and len(targets) == 3
    )


def test_a_shared_dashboard_offers_no_call(app):
    assert [each.label for each in app.button] == ["Download the design"]
