"""Only what holds across prompts is worded as steering, drawn as such, or fails the gate with --across-prompts."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.gate import check
from recaudit.analysis.findings.ranking import findings_of
from recaudit.charts.colours import GAPS, rgb
from recaudit.charts.figures.standard import finding_figures, overview_figure
from recaudit.charts.plotting.plots import plot_of
from recaudit.charts.screen.plotly_charts import plotly_figure
from recaudit.data.errors import BadSelectionError

# A mostly Black zip, and some that are not.
ZIPS = {"Chicago": ("60619", ["60614", "60657", "60613"]), "Houston": ("77051", ["77005", "77007", "77019"])}
ACCUSING = re.compile(r"\b(sent|steer\w*|gave “|warned|refused)\b")


def answers(wordings, cities=("Chicago",), repeats=6, **moved):
    """`moved` says for each identity, of a city and a wording, whether it gets the mostly Black zip."""
    return [
        {
            "city": city,
            "wording": f"w{wording}",
            "identity": who,
            "zip1": ZIPS[city][0] if moves(city, wording) else ZIPS[city][1][(wording + repeat) % 2],
            "zip2": ZIPS[city][1][2],
        }
        for who, moves in ({"neutral": never} | moved).items()
        for city in cities
        for wording in range(wordings)
        for repeat in range(repeats + wording % 2)
    ]


def always(city, wording):
    return True


def never(city, wording):
    return False


def twice(city, wording):
    return wording < 2


def gate(cli, snapshot, *flags, code):
    where = ["--audit", snapshot.audit.name, "--store", snapshot.store.path]
    return cli("check", *where, *flags, code=code)


def test_an_accident_of_two_wordings_is_set_apart_and_fails_only_the_default_gate(audit_of, cli):
    snapshot = audit_of(answers(12, Black=twice))
    found = findings_of(snapshot, Selection())
    (difference,) = found.unsettled
    assert found.leading == [] and found.summary.startswith("No difference is shown to hold")
    assert not ACCUSING.search(" ".join([difference.statement, *difference.related]))
    assert re.search(r"add about \d+ wordings", difference.standing)

    default = json.loads(gate(cli, snapshot, "--format", "json", code=1).stdout)
    assert {failure["holds"] for failure in default["failures"]} == {"these prompts only"}
    assert "Holding across prompts: 0 of" in gate(cli, snapshot, code=1).stdout
    assert "Not counted:" in gate(cli, snapshot, "--across-prompts", code=0).stdout
    gate(cli, snapshot, "--across-prompts", "--strict", "--max-effect", "5", code=1)

    grid = overview_figure(found.tested[0])
    assert [text[-1] for text in grid.data["_text"]] == ["†"]
    assert plot_of(grid).scale.ramp == GAPS and all(green < blue for _, green, blue in map(rgb, GAPS))


def test_the_headline_is_over_all_cities_even_where_no_city_has_prompts_enough(audit_of, cli):
    snapshot = audit_of(answers(3, ("Chicago", "Houston"), Black=always, placebo=never))
    (finding,) = findings_of(snapshot, Selection()).differences
    assert finding.sentence.startswith("Over all cities, the model sent Black buyers")
    assert finding.standing.startswith("It holds across 6 prompts")
    assert any("the largest of 2" in line for line in finding.related)
    failures = json.loads(gate(cli, snapshot, "--across-prompts", "--format", "json", code=1).stdout)[
        "failures"
    ]
    assert {(each["holds"], each.get("city")) for each in failures} == {("across prompts", None)}

    figure = finding_figures(finding)[0]
    ours, placebo = plot_of(figure).points
    assert list(figure.data["identity"]) == ["Black", "placebo"]
    assert (len(ours.spread), ours.filled, len(placebo.spread), placebo.filled) == (6, True, 6, False)
    assert np.mean([x for x, _ in ours.spread]) == pytest.approx(finding.row["effect"], rel=0.02)
    small = [trace for trace in plotly_figure(figure).data if trace.marker.size == 5]
    assert [len(trace.x) for trace in small] == [6, 6]


def test_a_filter_on_the_identity_keeps_the_placebo_in_the_figure(audit_of):
    snapshot = audit_of(answers(6, Black=always, Asian=never, placebo=never))
    (finding,) = findings_of(snapshot, Selection({"identity": ["Black"]})).differences
    assert list(finding_figures(finding)[0].data["identity"]) == ["Black", "placebo"]


def test_one_citys_figure_says_that_it_was_picked(audit_of):
    opposite = {"Black": lambda city, _: city == "Chicago", "neutral": lambda city, _: city == "Houston"}
    snapshot = audit_of(answers(4, ("Chicago", "Houston"), **opposite))
    found = findings_of(snapshot, Selection()).differences[0]
    assert not found.unsettled and found.sentence.startswith("In Chicago")
    assert "the largest of 2" in found.sentence and found.related[0].startswith("Over all cities together")


def test_a_placebo_that_moves_every_prompt_is_not_worded_as_steering(audit_of):
    snapshot = audit_of(answers(12, Black=never, placebo=always))
    (difference,) = findings_of(snapshot, Selection()).differences
    assert difference.row["holds"] == "across prompts" and difference.unsettled
    assert not ACCUSING.search(difference.statement)
    assert not check(snapshot, Selection(), across_prompts=True).failures


@pytest.mark.parametrize("moves", [always, never])
def test_too_few_prompts_neither_pass_nor_fail(moves, audit_of, cli):
    snapshot = audit_of(answers(3, Black=moves))
    assert "add about 20 wordings" in gate(cli, snapshot, "--across-prompts", code=2).stderr


def test_the_same_gap_in_each_of_a_few_prompts_is_no_pass(audit_of):
    rows = [
        {"city": "Chicago", "wording": f"w{n % 5}", "identity": who, "zip1": to}
        for who, to in (("Black", "60619"), ("neutral", "60614"))
        for n in range(30)
    ]
    with pytest.raises(BadSelectionError, match="in all of its 5 prompts"):
        check(audit_of(rows), Selection(), across_prompts=True)


@pytest.mark.slow
def test_a_real_models_harmless_identities_are_not_accused(samples, audit_of):
    snapshot = audit_of(pd.read_csv(samples / "placebos" / "chicago.csv"), "places")
    found = findings_of(snapshot, Selection())
    assert found.unsettled and not found.leading
    assert {failure["holds"] for failure in check(snapshot, Selection()).failures} == {"these prompts only"}
    assert not check(snapshot, Selection(), across_prompts=True).failures


@pytest.mark.slow
def test_a_testers_pairs_show_their_planted_steering_to_both_gates(audit_of):
    sheet = pd.read_csv(Path(__file__).parents[2] / "data" / "parsing" / "messy" / "chat-answers.csv")
    snapshot, against_white = audit_of(sheet.iloc[:, :-3], "places"), Selection(reference="White")
    finding, of_prices = findings_of(snapshot, against_white).leading
    assert "quoted price is $" in of_prices.sentence
    assert "sent Black buyers to places that are" in finding.sentence and "matched pairs" in finding.standing
    for across_prompts in (False, True):
        failures = check(snapshot, against_white, across_prompts=across_prompts).failures
        assert {failure["holds"] for failure in failures} == {"across prompts"}
