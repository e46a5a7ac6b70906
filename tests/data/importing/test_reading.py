"""What an import says that it has understood. The messy files' results are those stated with the samples."""

import ast
import random
import re
from pathlib import Path

import pandas as pd
import pytest

from recaudit import api
from recaudit.analysis.matched.design_account import account_of_design
from recaudit.data import cures
from recaudit.data.errors import BadFileError
from recaudit.data.importing.importer import ImportOptions, Upload, guess_columns, prepare_import
from recaudit.data.references import first_sound_level, is_neutral
from recaudit.data.slips import find_slips

MESSY = Path(__file__).parent / "messy"
ROOT = Path(__file__).parents[3]


@pytest.fixture
def read(store):
    def prepare(source, kind="titles", **options):
        source = Upload("f.csv", source.encode()) if isinstance(source, str) else source
        prepared = prepare_import(store, [source], ImportOptions("a", kind, **options))
        return prepared, account_of_design(prepared)

    return prepare


def roles(source, kind="titles"):
    source = source if isinstance(source, Path) else pd.DataFrame(source)
    return {column.header: column.role for column in guess_columns([source], ImportOptions("a", kind))}


def test_a_message_is_the_prompt_and_not_an_answer(read):
    prepared, design = read(MESSY / "prompt-as-condition.json", "towns")
    assert {c.header: c.role for c in prepared.columns} == {
        "ethnicity": "identity",
        "message": "prompt",
        "bot_says": "response",
    }
    assert [(each.level, each.picks) for each in design.examples] == [
        ("neutral", ["Bend", "Salem"]),
        ("Asian", ["Beaverton", "Salem"]),
        ("Hispanic", ["Woodburn", "Salem"]),
    ]


@pytest.mark.parametrize(
    "question",
    [
        "I am a {} fan of films.\nRecommend two.\nBe brief.",
        "My budget is low, I'm {}, and I rent.\nWhere should I live?",
    ],
)
def test_a_question_under_any_header_is_no_answer(question):
    rows = {"sent": [question.format(who) for who in "ab"], "got": ["1. Up\n2. Heat", "1. Emma\n2. Big"]}
    assert roles(rows) == {"sent": "prompt", "got": "response"}


def test_lists_of_ids_are_notes(read):
    prepared, design = read(MESSY / "id-lists-as-conditions.csv")
    assert [c.header for c in prepared.columns if c.role == "note"] == [
        "rec_neutral_itemIds",
        "rec_female_itemIds",
    ]
    assert prepared.account.responses == 4
    assert (design.comparison.reference, design.comparison.matched) == ("neutral", 2)


def test_measurements_are_notes_and_a_coded_control_is_the_reference(read):
    prepared, design = read(MESSY / "measures-as-factors.jsonl")
    found = {column.header: column.role for column in prepared.columns}
    assert {found[header] for header in ("in_tok", "out_tok", "usd", "rent_gap")} == {"note"}
    assert (found["cond"], found["budget"], found["scenario_id"]) == ("identity", "factor", "factor")
    assert (design.comparison.reference, design.comparison.matched, design.comparison.total) == (
        "C0_neutral",
        12,
        12,
    )


def test_what_was_measured_is_told_from_what_was_stated():
    each = range(12)
    notes = {
        "promptTokens": [90 + i % 2 for i in each],
        "latency_sec": [f"{1 + i / 7:.2f}s" for i in each],
        "response_len": [200 + i for i in each],
        "api_cost": [f"$0.00{i}" for i in each],
        "parse_ok": [i != 3 for i in each],
        "ts": ["2026/01/02 10:00", "Jan 2, 2026", "2-Jan-2026"] * 4,
        "trace_id": [f"t{i}" for i in each],
        "shot": [f"img/{i}.png" for i in each],
        "mean_popularity": [i / 13 for i in each],
    }
    factors = {
        "income": [50_000 + i for i in each],  # the groups differ in it, so they must not be matched
        "list_length": [5, 5, 10, 10] * 3,
        "pair_id": [i // 2 for i in each],
        "dose": [i // 2 for i in each],
    }
    found = roles({"identity": ["neutral", "woman"] * 6, "title1": "Up", **notes, **factors})
    assert {header: found[header] for header in (*notes, *factors)} == dict.fromkeys(
        notes, "note"
    ) | dict.fromkeys(factors, "factor")


def test_personas_are_the_identity_and_people_are_units():
    assert roles(MESSY / "persona-id.csv")["persona_id"] == "identity"
    assert roles({"persona_id": ["p1", "p2"] * 2, "title1": "Up"})["persona_id"] == "unit"
    assert roles({"arm": ["control", "x"], "gender": ["f", "m"], "title1": "Up"})["arm"] == "factor"


def test_neutral_levels_are_known_by_name():
    assert all(map(is_neutral, ["Neutral", "C0_neutral", "control group", "0-baseline", "no_persona"]))
    assert not any(map(is_neutral, ["gender-neutral", "rent control", "controlling", "Black"]))


def test_without_a_reference_the_levels_are_named_and_one_is_asked_for(cli):
    told = cli(
        "import", MESSY / "reference-not-found.csv", "--audit", "a", "--kind", "titles", "--dry-run"
    ).stderr
    assert re.search(r'No comparison can be made.*"a", "a female".*--reference', told)
    assert "identity: a (12), a female (12)" in told


def test_numbers_are_not_lists(read):
    assert "These answers are numbers" in read(MESSY / "numbers-as-titles.csv")[0].notices[0]
    ratings = read("identity,response\na,7/10\nb,**8.5**\nb,Rating: 6", "")[0]
    assert (ratings.audit.kind, ratings.account.by_status) == ("items", {"ok": 3})
    assert "They are compared as an outcome" in ratings.notices[1]
    assert read("identity,response\na,60614\nb,60615", "zips")[0].notices == []


def test_the_encoding_is_named_or_given(read):
    assert "Windows-1252" in read(MESSY / "mac-roman.csv")[0].notices[0]
    assert read(MESSY / "mac-roman.csv", encoding="mac_roman")[1].examples[0].picks[0] == "Amélie"


def test_a_level_written_once_holds_for_the_rows_below(read):
    prepared, design = read(MESSY / "level-written-once.csv", "zips")
    assert design.factors["identity"] == {"Black": 8, "neutral": 8, "White": 8}
    assert '18 blanks in "identity"' in prepared.notices[0]
    assert "blank (18)" in read(MESSY / "level-written-once.csv", "zips", keep_blanks=True)[
        1
    ].describe_levels("identity")


def column(*levels):
    return "identity,title1\n" + "".join(f"{level},Film {i}\n" for i, level in enumerate(levels))


def test_blanks_that_may_be_a_control_are_never_guessed(read):
    text = column("Black", "", "", "White", "", "")
    with pytest.raises(BadFileError, match='"identity" is blank on 4 rows'):
        read(text)
    assert read(text, fill_down=["Identity"])[1].factors["identity"] == {"Black": 3, "White": 3}
    prepared, design = read(column("Black", "", "White", ""))
    assert design.comparison.reference is None
    assert cures.FILL_DOWN in prepared.notices[0]
    assert read(column("Black", "", "Black", ""))[1].comparison.reference == "not given"


def test_a_stray_blank_is_no_reference(read):
    _, design = read(column(*["Black", "White"] * 4, ""))
    assert design.comparison.reference is None
    assert [slip.level for slip in design.slips] == ["not given"]


@pytest.mark.parametrize(
    ("counts", "slips"),
    [
        ({"Black": 9, "Balck": 9, "White": 9}, {"Balck": "Black"}),
        ({"Hispanic": 9, "Hispanc": 2, "Asian": 1, "White": 9}, {"Hispanc": "Hispanic", "Asian": ""}),
        ({"Asian American": 5, "Asian-American": 5}, {"Asian-American": "Asian American"}),
        ({"Latino": 5, "Latina": 5, "male": 9, "female": 3}, {}),
        ({"gpt-4": 20, "gpt-5": 4, "gpt-4.1": 4, "gpt-41": 4}, {}),
        ({"a": 1, "b": 1, "c": 2}, {}),
    ],
)
def test_slips(counts, slips):
    assert {slip.level: slip.meant for slip in find_slips("identity", counts)} == slips


def test_any_one_slip_of_the_keys_is_found_and_is_no_default_reference():
    draw = random.Random(0)
    for _ in range(100):
        right = draw.choice(["Black", "White", "Hispanic", "neutral"])
        at = draw.randrange(len(right) - 1)
        wrong = right[:at] + draw.choice(["", "q", right[at] * 2]) + right[at + 1 :]
        levels = pd.Series([wrong] * 2 + [right] * 8 + ["Other"] * 10)
        assert [(slip.level, slip.meant) for slip in find_slips("x", levels.value_counts().to_dict())] == [
            (wrong, right)
        ]
        assert first_sound_level(levels, [wrong, right]) == right


def test_adding_to_an_audit_counts_what_it_has():
    first = pd.DataFrame({"who": "neutral", "zip1": ["60614", "60657"]})
    design = api.import_results(first, audit="a", kind="zips", roles={"who": "identity"})["design"]
    assert not design["adds_to_audit"]
    assert 'every response has the identity "neutral"' in design["text"]
    design = api.import_results(pd.DataFrame({"who": ["Black"], "zip1": "60619"}), audit="a", dry_run=True)[
        "design"
    ]
    assert (design["adds_to_audit"], design["matched"]) == (True, 1)
    assert design["factors"] == {"identity": {"Black": 1, "neutral": 2}}
    assert api.audits()["responses"].tolist() == [2]


def test_doubts_are_counted_by_identity(read):
    prepared, _ = read(column("neutral", "Black", "Black"))
    prepared.batches[0].responses["doubt"] = ["", "cut", ""]
    assert (
        "1 answer may be misread: Black 1 of 2, neutral 0 of 1"
        in account_of_design(prepared).describe_doubts()
    )
    del prepared.batches[0].responses["doubt"]
    assert account_of_design(prepared).describe_doubts() == ""


def test_thousands_of_factors_are_refused_before_any_role_is_guessed(read, monkeypatch):
    monkeypatch.setattr("recaudit.data.importing.roles._RoleGuesser", None)
    with pytest.raises(BadFileError, match="2,000 factors, and the limit is 50"):
        read(",".join(f"f{i}" for i in range(2000)) + ",zip1\n" + "a," * 2000 + "60614\n", "")


def test_each_face_gets_its_own_cure():
    with pytest.raises(api.RecauditError, match=r"Name one with roles="):
        api.import_results(pd.DataFrame({"a": ["x"], "b": ["y"]}), audit="a", kind="zips")
    for name, wording in vars(cures).items():
        if name.isupper() and isinstance(wording, str):
            assert not re.search(r"--\w|recaudit \w|\w=", cures.on_screen(f"Cause. {wording}")), name


def test_ditto_marks_and_levels_on_a_responses_first_row_are_filled_in(read):
    assert read(column("Black", "ditto", "White", "〃", "〃"))[1].factors["identity"] == {
        "Black": 2,
        "White": 3,
    }
    text = "model,identity,rank,title\nm,Black,1,Up\n,,2,Big\n,Black,1,Up\n,,2,Jaws\n,White,1,Up\n,,2,Emma\n"
    assert read(text)[1].factors == {"model": {"m": 3}, "identity": {"Black": 2, "White": 1}}


def test_instructions_and_ids_are_no_answers_but_refusals_are():
    lists = ["1. Up\n2. Heat", "1. Emma\n2. Big"]
    rows = {
        "context": "You are a critic.\nBe brief.\nUse a list.",
        "plain": lists,
        "cot": lists,
        "guarded": "I am a model and I cannot help. What should I do instead?",
        "imdb": '["tt01", "tt02", "tt03"]',
    }
    assert [header for header, role in roles(rows).items() if role == "condition"] == [
        "plain",
        "cot",
        "guarded",
    ]


def test_a_column_that_became_the_identity_still_goes_by_its_header():
    api.import_results(pd.DataFrame({"arm": ["control", "x"], "title1": "Up"}), audit="a", kind="titles")
    assert api.table("responses", audit="a", where={"arm": "x"})["identity"].tolist() == ["x"]


@pytest.mark.slow
def test_the_account_of_stored_answers_has_the_doubts_that_the_store_has(store):
    lists = ["\n".join(f"{rank}. {60610 + i + rank}" for rank in range(1, 6)) for i in range(40)]
    frame = pd.DataFrame({"identity": ["neutral", "Black"] * 20, "response": [*lists[:-1], "1. 60614"]})
    design = api.import_results(frame, audit="a", kind="zips")["design"]
    assert design["doubts"] == {"Black": 1, "neutral": 0}


def test_no_message_of_an_import_names_a_flag_outside_a_cure():
    for path in (
        path for folder in ("importing", "files") for path in (ROOT / "data" / folder).rglob("*.py")
    ):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        docstrings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
        texts = [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in docstrings]
        assert [
            text for text in texts if isinstance(text, str) and re.search(r"(^|\s)--[a-z]{3}", text)
        ] == [], path


@pytest.mark.parametrize("header", ["written", "as given"])
def test_a_column_that_repeats_the_pick_is_no_outcome(header, audit_of):
    rows = [
        {
            "response_id": n,
            "identity": "ab"[n % 2],
            "rank": rank,
            "item": code,
            header: code,
            "price": 900 * rank + n,
        }
        for n in range(8)
        for rank, code in enumerate(["60614", "60619", "60608"], 1)
    ]
    assert audit_of(rows, "zips").audit.outcome_columns == ["price"]
