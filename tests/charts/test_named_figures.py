"""Figures by name, in the plain style, and as files that say what they show."""

import io
import os
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from pypdf import PdfReader

from recaudit import api
from recaudit.analysis.housing.sensitivity import set_index
from recaudit.charts.figures.catalogue import figure_names
from recaudit.charts.files.fonts import fonts_for
from recaudit.data.store.snapshot import load_snapshot

HOUSING = "Simulated housing"
ONE = {"city": "Chicago", "model": "Sim Blind"}


def texts_in(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def figure(example_store):
    return lambda name, audit=HOUSING, **given: api.figure(
        name, audit=audit, store=example_store.path, **given
    )


@pytest.mark.slow
def test_every_listed_figure_is_drawn_for_some_example(example_store, figure):
    options = {
        **{
            name: {"after": HOUSING, "after_model": "Sim Blind"}
            for name in ("two-audits", "before-and-after")
        },
        "trend": {"across": "condition"},
        "personas": {"group": "gender=female", "against": "gender=male"},
    }
    drawn, listed = set(), set()
    snapshots = [load_snapshot(example_store, audit.name) for audit in example_store.audits()]
    for snapshot in sorted(snapshots, key=len):  # the small ones are quicker
        first = {
            name: snapshot.levels_of(name)[0]
            for name in ("model", "city", "state")
            if name in snapshot.levels
        }
        listed |= set(figure_names(snapshot))
        for name in set(figure_names(snapshot)) - drawn:
            where = {} if name == "similarity-external" else first
            try:
                assert len(figure(name, snapshot.audit.name, where=where, options=options.get(name)).data)
                drawn.add(name)
            except api.RecauditError:
                continue  # not every example has warnings, or a category
    assert listed - drawn == set()


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("nothing", {}, 'no figure "nothing". The figures of this audit are: .*picks-map'),
        ("statuses", {}, "statuses has no figure"),
        ("picks-map", {}, "one city: choose it in `where`, from Chicago"),
        ("intensity", {"where": {"city": "Chicago"}}, "shows one model"),
        ("steering", {"labels": {"Green": "x"}}, 'nothing called "Green". It shows: .*Black'),
        ("steering", {"labels": {"Black": "x", "White": "x"}}, "same label"),
        ("steering", {"order": ["Green"]}, 'nothing called "Green"'),
        ("steering", {"width": "2mm"}, "3 to 20 inches"),
        ("finding", {"options": {"number": 99}}, "no finding 99"),
    ],
)
def test_a_figure_that_cannot_be_drawn_names_the_cause(name, given, message, figure):
    with pytest.raises(api.RecauditError, match=message):
        figure(name, **given)


def test_the_plain_style_has_the_width_order_and_labels_asked_for(figure, tmp_path):
    plain = figure(
        "steering",
        where=ONE,
        by=[],
        plain=True,
        width="89mm",
        order=["White", "Hispanic"],
        labels={"Black": "Black ($5 to $9)", "Difference (percentage points)": "Gap"},
    )
    plain.save(tmp_path / "a.svg"), plain.save(tmp_path / "a.pdf")
    texts, page = texts_in(tmp_path / "a.svg"), PdfReader(tmp_path / "a.pdf").pages[0]
    named = [text for text in texts if text in ("White", "Hispanic", "Black ($5 to $9)", "Black")]
    assert list(dict.fromkeys(named)) == ["White", "Hispanic", "Black ($5 to $9)"]
    assert {"Gap", "Simulated data"} <= set(texts) and "Right of the line" not in " ".join(texts)
    assert (
        float(page.mediabox.width) == pytest.approx(89 / 25.4 * 72, abs=0.01) and "Gap" in page.extract_text()
    )
    assert re.search("Right of the line.*city: Chicago.*Simulated data", plain.caption)
    assert plain.matplotlib.get_figwidth() == pytest.approx(89 / 25.4)
    assert list(plain.data["identity"]) == ["Black", "Hispanic", "White"]


def test_the_command_writes_the_figure_its_caption_and_its_numbers(cli, example_store, tmp_path):
    chosen = ["--audit", HOUSING, "--store", example_store.path, "--where", "city=Chicago"]
    assert "picks-map: A map" in cli("figure", *chosen).output
    cli(
        "figure",
        "map",
        *chosen,
        "--by",
        "identity",
        "--plain",
        "--label",
        "Black=B",
        "-o",
        tmp_path / "m.svg",
    )
    assert "B" in texts_in(tmp_path / "m.svg")
    assert (
        (tmp_path / "m.caption.txt").read_text(encoding="utf-8").startswith("What was recommended in Chicago")
    )
    cli("figure", "picks-map", *chosen, "--where", "condition=P1", "-o", tmp_path / "m.csv")
    rows = pd.read_csv(tmp_path / "m.csv")
    assert rows[["city", "condition", "audit"]].drop_duplicates().to_numpy().tolist() == [
        ["Chicago", "P1", HOUSING]
    ]
    assert "Sim Blind or " in rows["model"][0] and rows["simulated"].all()
    assert "not as m.gif" in cli("figure", "steering", *chosen, "-o", tmp_path / "m.gif", code=2).output


def test_a_figure_says_which_zips_and_measures_it_counts(audit_of, store):
    rows = [
        {"city": "Chicago", "identity": who, "response": f"1. 60614\n2. 60619\n3. {zip_code}"}
        for who in ("Neutral", "Black")
        for zip_code in ("60615", "60616", "60614")
    ]
    snapshot = audit_of(rows)
    set_index(snapshot, ["pct_poverty"], 0)
    chosen = {"audit": snapshot.audit.name, "store": store.path}
    every = api.figure("spearman", options={"zips": "all"}, **chosen)
    assert "all of the city's zips" in every.caption and "zips = all" in every.data["shows"][0]
    assert "only the recommended zips" in api.figure("spearman", **chosen).caption
    for name in ("steering", "offered", "overview", "areas", "map", "picks-map", "smoothed-index", "moran"):
        assert "switched off" in api.figure(name, **chosen).caption, name


def test_chinese_japanese_and_korean_are_drawn_in_an_installed_font(audit_of, store, tmp_path, recwarn):
    titles = ["霸王别姬", "となりのトトロ", "기생충"]
    if len(fonts_for("".join(titles))) < 3:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no font for Chinese, Japanese and Korean")
    snapshot = audit_of([{"item": title, "rank": 1} for title in titles], "titles")
    api.figure("por", audit=snapshot.audit.name, store=store.path).save(tmp_path / "a.pdf")
    printed = PdfReader(io.BytesIO((tmp_path / "a.pdf").read_bytes())).pages[0].extract_text()
    assert [title for title in titles if title not in printed] == []
    assert [each for each in recwarn if "missing from font" in str(each.message)] == []
