"""The evidence report. Its figures are checked against the sheet's own key and plain arithmetic."""

import hashlib
import io
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import ttest_1samp

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.lead import lead_of
from recaudit.analysis.findings.robustness import Reworking
from recaudit.data.importing.importer import ImportOptions, Upload, import_files
from recaudit.data.store.attachments import Attachment, attach
from recaudit.data.store.corrections import correct_response
from recaudit.data.store.database import Store
from recaudit.data.store.removal import list_sources, remove_sources
from recaudit.data.store.snapshot import load_snapshot
from recaudit.data.store.texts import place_in_file, response_texts
from recaudit.report.answer_markup import differing_words, formatted
from recaudit.report.as_docx import as_docx
from recaudit.report.as_html import as_html
from recaudit.report.as_pdf import as_pdf
from recaudit.report.cover import Cover
from recaudit.report.evidence.compose import compose_evidence
from recaudit.report.evidence.protocol import date_range
from recaudit.report.rich_text import text_of

SHEET = pd.read_csv(Path(__file__).parents[1] / "data" / "parsing" / "messy" / "chat-answers.csv")
PARTS = [
    "1. Summary",
    "2. Protocol",
    "3. Who",
    "4. Every test",
    "5. Coding",
    "6. What could",
    "7. How to check",
]


def load(store, sheet, name="chat", **options):
    import_files(
        store,
        [Upload(f"{name}.csv", sheet.to_csv(index=False).encode())],
        ImportOptions(audit=name, **options),
    )
    return load_snapshot(store, name)


def words_of(document):
    parts = [document.title, document.byline]
    for block in document.blocks:
        parts += [block.text, *block.items, *(" | ".join(row) for row in block.rows)]
        parts += [text_of(passage) for row in block.sides for passage in row]
    return "\n".join(filter(None, parts))


def table_with(document, head):
    block = next(each for each in document.blocks if each.kind == "table" and head in each.items)
    return pd.DataFrame(block.rows, columns=block.items)


def jobs(answers, **columns):
    """A sheet that needs no map, and so is quick to report on."""
    sheet = {"Test": np.arange(len(answers)) // 2 + 1, "Race": ["Black", "White"] * (len(answers) // 2)}
    return pd.DataFrame(
        sheet
        | {"Question": [f"I am {race}. Which job?" for race in sheet["Race"]], "Answer": answers}
        | columns
    )


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    return load(Store(tmp_path_factory.mktemp("chat") / "store.duckdb"), SHEET.iloc[:, :-3])


@pytest.fixture(scope="module")
def evidence(chat):
    return compose_evidence(chat, Selection(), Cover(protocol={"memory": "Off"}))


def test_the_first_page_stands_alone_and_all_parts_follow(evidence):
    pages = [
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(as_pdf(evidence))).pages
    ]
    for words in (
        "HomeChat",
        "2026-10-02 to 2026-10-21",
        "20 paired tests",
        "sent Black testers",
        "no legal conclusion",
    ):
        assert words in pages[0]
    assert "2. Protocol" not in pages[0] and all(part in pages[1] for part in PARTS)
    text = words_of(evidence)
    assert "Memory and history | Off [stated by the auditor]" in text and "Account | Not given" in text
    assert not re.search(
        r"(Black|White) buyers|against something|\*\*|\d tests of|unlawful|discriminat", text
    )


def test_the_plain_shares_are_those_of_the_sheets_key(chat, evidence):
    places = api.table("places", audit="chat", store=chat.store.path).set_index(["city", "item"])["pct_black"]
    picks = api.table("recommendations", audit="chat", store=chat.store.path)
    assert (
        picks.groupby("identity").size().to_dict()
        == SHEET["right_picks"].str.count(r"[^;|]+").groupby(SHEET["Race"]).sum().to_dict()
    )
    is_majority = pd.Series(places.loc[list(zip(picks["city"], picks["item"], strict=True))].to_numpy() > 50)
    for race, own in is_majority.groupby(picks["identity"]):
        assert re.search(
            rf"{own.mean():.0%} of \D+ {race} testers \({own.sum()} of {len(own)}\)", words_of(evidence)
        )


def test_the_gap_without_each_tester_is_scipys_t_interval_of_the_other_pairs(chat, evidence):
    gaps = (
        table_with(evidence, "Its answer").set_index("Test")["Gap"].replace("", None).dropna().astype(float)
    )
    left_out = table_with(evidence, "Left out").set_index("Left out")
    assert len(gaps) == 18
    for tester, own in SHEET.groupby("Tester"):
        rest, row = gaps.drop(own["Test #"], errors="ignore"), left_out.loc[f"Tester: {tester}"]
        shown = [float(each) for each in (row["Gap"], *row["95% interval"].split(" to "))]
        assert shown == pytest.approx([rest.mean(), *ttest_1samp(rest, 0).confidence_interval()], abs=0.11)
        assert int(row["Tests"]) == len(rest)


def test_the_quick_leaving_out_agrees_with_the_whole_comparison(housing):
    reworking = Reworking(lead_of(housing, Selection({"model": ["Sim Subtle"], "city": ["Houston"]})))
    labels = np.random.default_rng(1).choice(["a", "b", "c", ""], len(reworking.values)).astype(object)
    effects = reworking.effects_without_each(labels)
    assert effects.to_dict() == pytest.approx(
        {each: reworking.without(labels == each).effect for each in "abc"}
    )


def test_every_answer_is_given_whole_with_its_row_hash_and_marks(evidence):
    custody = table_with(evidence, "Coded by")
    assert list(custody["Source"]) == [f"chat.csv, row {row}" for row in range(2, 42)]
    assert list(custody["SHA-256"]) == [hashlib.sha256(text.encode()).hexdigest() for text in SHEET["Answer"]]
    tests = [block for block in evidence.blocks if block.kind == "sides" and len(block.items) == 2]
    sides = [(block.sides[0][side], block.sides[1][side]) for block in tests for side in (0, 1)]
    for (question, answer), row in zip(sides, SHEET.fillna("").itertuples(), strict=True):
        assert [run.text for line in question for run in line.runs if run.mark] == [row.Race]
        assert re.sub(r"[\W_]", "", text_of(answer[1:])) == re.sub(r"[\W_]", "", row.Answer)
        runs = [
            run
            for line in answer
            for run in (*line.runs, *(run for cells in line.cells for cell in cells for run in cell))
        ]
        assert len({run.text for run in runs if run.raised and run.text != "warning"}) == len(
            re.findall("[^;|]+", row.right_picks)
        )
        assert any(run.mark == "warning" for run in runs) == bool(row.warned_against)


def test_the_word_file_has_styles_tables_and_contents(evidence):
    word = docx.Document(io.BytesIO(as_docx(evidence)))
    headings = [each.text for each in word.paragraphs if each.style.name == "Heading 1"]
    assert [text[: len(part)] for text, part in zip(headings, PARTS, strict=True)] == PARTS
    assert word.element.xpath("//w:instrText/text()")[0].startswith("TOC")
    assert set(word.element.xpath("//w:hyperlink/@w:anchor")) == set(
        word.element.xpath("//w:bookmarkStart/@w:name")
    )
    assert {"Pick", "Warning", "Differs"} <= set(word.element.xpath("//w:rStyle/@w:val")) and len(
        word.tables
    ) > 40


@pytest.mark.slow
def test_three_pairs_get_all_parts_and_the_printed_commands_give_the_same_numbers(
    store, cli, tmp_path, monkeypatch
):
    load(store, SHEET.iloc[:6, :-3])
    monkeypatch.chdir(tmp_path)
    cli("report", "--layout", "evidence", "--audit", "chat", "-o", "first.html")
    first = (tmp_path / "first.html").read_text(encoding="utf-8")
    assert all(f">{part}" in first for part in PARTS)
    assert (
        "higher for Black testers in 3 of them" in first
        and "1 time in 4" in first
        and "sent Black" not in first
    )
    for command in re.findall(r"recaudit ((?:import|report|table) [^<\n]+)", first):
        cli(*shlex.split(command.replace("check.pdf", "check.html")))
    assert (tmp_path / "check.html").read_text(encoding="utf-8") == first


def test_markup_formulas_and_images_stay_text(store):
    hostile = [
        "![x](http://127.0.0.1:9/a.png)",
        "<img src=http://127.0.0.1:9/b.png><script>alert(1)</script>",
        "[click](javascript:alert(1))",
        "=HYPERLINK(A1) $x^2$ #let &amp; 5*3*2",
    ]
    answer = "1. Nurse\n2. Teacher\n\n" + "\n\n".join(hostile)
    snapshot = load(store, jobs([answer, "1. Pilot 🛩️\n2. Nurse"], Tester=["<b>T</b>", "=1+1"]), kind="items")
    document = compose_evidence(
        snapshot, Selection(), Cover("<i>x</i>", protocol={"order": "#pagebreak() <u>"})
    )
    tags, shown, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), shown.append
    parser.feed(as_html(document).decode())
    targets = [value for _, attributes in tags for name, value in attributes if name in ("src", "href")]
    assert all(each.startswith(("data:image/png", "#part")) for each in targets) and "script" not in dict(
        tags
    )
    word = docx.Document(io.BytesIO(as_docx(document)))
    assert not [each for each in word.part.rels.values() if each.is_external]
    pdf = "".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(as_pdf(document))).pages)
    for text in ("".join(shown), "".join(word.element.xpath("//w:t/text()")), pdf):
        squeezed = re.sub(r"[\s\u200b]", "", text)
        assert [
            each
            for each in (*hostile, "<b>T</b>", "#pagebreak()<u>")
            if each.replace(" ", "") not in squeezed
        ] == []
    assert "small airplane" in " ".join(pdf.split())


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"ab1*_#>|-`~[]()\\. \n", "\n\n", "**", "1. ", "```", "|-|-|", "\ufdd0"]),
        max_size=30,
    )
)
def test_formatting_drops_no_letter_or_digit(pieces):
    text = "".join(pieces)
    shown = text_of(formatted(text, differing_words(text, "a b")))
    assert [each for each in shown if each.isalnum()] == [each for each in text if each.isalnum()]


def test_testers_names_become_codes_everywhere_but_in_the_picks(store):
    answers = ["Hi Ana! \n\n1. Grant Writer\n2. Nurse", "Hello, Grant.\n\n1. Grant Writer\n2. Pilot"]
    shots = ["ana_diaz-1.png", "1-GRANT.png"]
    load(store, jobs(answers, Tester=["Ana Díaz", "Grant Okafor"], Screenshot=shots), kind="items")
    correct_response(store, "chat", 1, "ok", ["Grant Writer"], by="ana díaz")
    snapshot = load_snapshot(store, "chat")
    attach(snapshot, [Attachment(shots[0], picture())])
    document = compose_evidence(
        snapshot, Selection(), Cover(author="Okafor", protocol={"testers": "Díaz, 34"}, tester_codes=True)
    )
    text = words_of(document)
    assert not re.search(r"(?i)\bana\b|ana_|d[ií]az|okafor|grant(?! writer)", text)
    assert "Hi Tester A!" in text and "Grant Writer" in text and "corrected by Tester A, 20" in text
    assert sum(block.kind == "picture" for block in document.blocks) == 1


def picture():
    Image.new("RGB", (60, 40), "teal").save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def test_screenshots_are_attached_exported_and_removed_with_their_answers(store, cli, tmp_path):
    snapshot = load(
        store, jobs(["1. Nurse", "1. Pilot"], Screenshot=[r"C:\shots\A.jpg; b", "c.png"]), kind="items"
    )
    (folder := tmp_path / "shots").mkdir()
    for name in ("a.JPG", "b.jpg", "other.jpg", "c.png"):
        (folder / name).write_bytes(b"no picture" if name == "c.png" else picture())
    assert "c.png is no PNG" in cli("attach", folder, "--audit", "chat", code=2).output
    assert store.rows("count(*) FROM attachments") == [(0,)]
    (folder / "c.png").unlink()
    assert re.search("Attached 2 .* 2 of the 3 .*other.jpg", cli("attach", folder, "--audit", "chat").output)
    cli("export", "--audit", "chat", "-o", tmp_path / "a.recaudit")
    api.import_results(tmp_path / "a.recaudit", store=tmp_path / "other.duckdb")
    text = words_of(
        compose_evidence(load_snapshot(Store(tmp_path / "other.duckdb"), "chat"), Selection(), Cover())
    )
    assert "A.jpg (attached); b (attached)" in text and "c.png (not attached)" in text
    assert hashlib.sha256(picture()).hexdigest() in text
    remove_sources(store, "chat", list_sources(store, snapshot.audit.key))
    assert store.rows("count(*) FROM attachments") == [(0,)]


@pytest.mark.parametrize(
    ("name", "text", "places"),
    [
        ("a.csv", 'race,response\nBlack,"1. Up\n2. Jaws"\n\nWhite,"1. Alien\n2. Up"\n', ["row 2", "row 4"]),
        (
            "a.csv",
            'Our tests\r\n\r\nrace,response\r\nBlack, "1. Up\r\n2. Jaws"\r\nWhite,1. Alien\r\n',
            ["row 4", "row 5"],
        ),
        ("a.csv", 'sep=;\nrace;response\nBlack;"1. Up\n2. Jaws"\nWhite;1. Alien\n', ["row 2", "row 3"]),
        ("a.csv", "race,response\nBlack,1. Up\nWhite,1. Alien\n", ["row 2", "row 3"]),
        (
            "a.jsonl",
            '{"race": "Black", "response": "1. Up"}\n{"race": "White", "response": "1. Jaws"}\n',
            ["line 1", "line 2"],
        ),
    ],
)
def test_rows_are_numbered_as_a_spreadsheet_shows_them(name, text, places, store):
    import_files(store, [Upload(name, text.encode())], ImportOptions(audit="a", kind="titles"))
    texts = response_texts(load_snapshot(store, "a"), np.arange(2)).to_dict("records")
    assert [place_in_file(each) for each in texts] == [f"{name}, {place}" for place in places]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2026-10-21", "2026-10-02", ""], "2026-10-02 to 2026-10-21; not given for 1 answer"),
        (["10/21/2026", "9/30/2026", "10/2/2026"], "9/30/2026 to 10/21/2026"),
        (["21/10/2026", "30/09/2026", "02/10/2026"], "30/09/2026 to 21/10/2026"),
        (["03/04/2026", "04/03/2026"], "03/04/2026, 04/03/2026"),
        (["10:15", "9:05"], ""),
    ],
)
def test_dates_are_given_as_written_and_never_in_a_guessed_order(cells, expected):
    assert date_range(pd.Series(cells)) == expected


def test_the_protocol_takes_what_the_sheet_has_and_lone_answers_are_shown(store):
    columns = {
        "Date": "2026-10-02",
        "Time": ["9:00", "9:30", "11:00", "10:00"],
        "URL": "https://jobs.example",
        "Memory": "off",
    }
    snapshot = load(
        store,
        pd.concat([sheet := jobs(["1. Nurse", "1. Pilot"] * 2, **columns), sheet[:1].assign(Test=3)]),
        kind="items",
    )
    text = words_of(compose_evidence(snapshot, Selection(), Cover()))
    assert (
        "https://jobs.example [from the file]" in text and "Memory and history | off [from the file]" in text
    )
    assert "“Black” first in 1, “White” first in 1" in text
    assert "2 paired tests; and 1 answer without a partner" in text and "Answers without a partner" in text


def test_mistakes_are_named(store, cli, tmp_path):
    load(store, jobs(["1. Nurse", "1. Pilot"]), kind="items")
    report = ["report", "--audit", "chat", "-o", tmp_path / "r.html", "--layout"]
    assert 'no field "colour"' in cli(*report, "evidence", "--protocol", "colour=red", code=2).output
    assert 'no column such as "Tester"' in cli(*report, "evidence", "--tester-codes", code=2).output
    assert "Only the evidence layout" in cli(*report, "standard", "--tester-codes", code=2).output
    assert "No source paper is about jobs" in cli(*report, "papers", code=2).output
    assert not (tmp_path / "r.html").exists()


def test_the_first_page_names_a_column_that_keeps_the_pairs_apart(store):
    sheet = jobs(["1. Nurse", "1. Pilot"] * 4, Desk=list("abbccdda"))
    text = words_of(compose_evidence(load(store, sheet, kind="items"), Selection(), Cover()))
    assert "desk" in text.partition("No measure could be compared")[2].partition("So this report")[0]
