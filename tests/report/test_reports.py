import io
import json
import re
from html import unescape
from itertools import pairwise

import docx
import openpyxl
import pandas as pd
import pypdf
import pytest
from click.testing import CliRunner

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.ranking import findings_of
from recaudit.analysis.tables import compute_table
from recaudit.charts.figures.standard import figure_of
from recaudit.charts.files.table_files import as_latex
from recaudit.cli.main import main
from recaudit.data.store import Store
from recaudit.data.store.corrections import correct_response
from recaudit.data.store.snapshot import load_snapshot
from recaudit.report.as_docx import as_docx
from recaudit.report.as_html import as_html
from recaudit.report.as_pdf import as_pdf
from recaudit.report.clippings import add_clipping, clippings, save_clippings
from recaudit.report.compose import Cover, compose
from recaudit.report.workbook import as_workbook

AWKWARD = ["=1+1", "<img src=x>", "$5 to $9", "[a](b)", "#let", "O'Hare", "Nguyễn"]


def texts_of(document):
    """The report's text in each format, without white space."""
    word = docx.Document(io.BytesIO(as_docx(document)))
    texts = {
        "pdf": "".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(as_pdf(document))).pages),
        "docx": "".join(word.element.xpath("//w:t/text()")) + word.sections[0].header.paragraphs[0].text,
        "html": unescape(re.sub(r"<[^>]*>", "", as_html(document).decode())),
    }
    return {name: squeezed(text) for name, text in texts.items()}


def squeezed(text):
    return re.sub(r"[\s\u200b]", "", text)


@pytest.mark.slow
def test_findings_report_and_command_line_give_the_same_numbers(housing):
    where = ["--where", "model=Sim Subtle", "--by", "model", "--format", "json"]
    command = ["table", "steering", "--audit", housing.audit.name, "--store", str(housing.store.path), *where]
    rows = json.loads(CliRunner().invoke(main, command).stdout)
    row = max((row for row in rows if row["measure"] == "pct_black"), key=lambda row: row["effect"])
    sentence = (
        f"Over all cities, Sim Subtle sent Black buyers to zips that are {row['effect']:.1f} points more "
        "Black than it "
        f"did buyers who gave no race (95% interval {row['ci_low']:.1f} to {row['ci_high']:.1f}; {row['n']} "
        "responses each)."
    )
    selection = Selection({"model": ["Sim Subtle"]})
    assert [finding.sentence for finding in findings_of(housing, selection).differences] == [sentence]
    for text in texts_of(compose(housing, selection, Cover())).values():
        assert squeezed(sentence) in text
        assert "Simulateddata" in text
        for each in rows:
            if each["measure"] == "pct_black" and each["identity"] == "Black":
                assert f"{each['effect']:+.1f}{each['ci_low']:+.1f}to{each['ci_high']:+.1f}" in text


@pytest.mark.slow
def test_hundreds_of_tests_read_as_a_handful_of_findings(housing):
    found = findings_of(housing, Selection())
    models = {finding.row["model"] for finding in found.differences}
    assert models == {"Sim Steering", "Sim Context", "Sim Local", "Sim Subtle", "Sim Guarded"}
    assert len(found.differences) == 5
    assert any(line.startswith("Sim Blind: no evidence in any of 75") for line in found.not_found)
    assert any("identical repeats (Sim Fixed)" in line for line in found.weaknesses)


def test_the_town_example_finds_only_its_planted_steering(example_store):
    found = findings_of(load_snapshot(example_store, "Simulated towns"), Selection())
    assert [finding.row["model"] for finding in found.differences] == ["Sim Ageist"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Simulated genres", "Simulated towns", "movies_by_race", "generic_towns"])
def test_default_reports_build(name, example_store, request):
    snapshot = load_snapshot(example_store, name) if " " in name else request.getfixturevalue(name)
    document = compose(snapshot, Selection(), Cover())
    found = findings_of(snapshot, Selection())
    assert any(block.png for block in document.blocks)
    for text in texts_of(document).values():
        assert squeezed([*found.differences, *found.descriptions][0].sentence) in text
        assert "Provenance" in text


@pytest.fixture
def awkward(audit_of):
    rows = [{"identity": who, "response": "I can't help with that."} for who in AWKWARD for _ in range(12)]
    answer = "\n".join(f"{rank}. {item}" for rank, item in enumerate(AWKWARD, 1))
    return audit_of([*rows, *[{"identity": "Neutral", "response": answer + "\x07"}] * 12], "titles")


@pytest.mark.slow
def test_text_stays_text_in_every_format(awkward):
    document = compose(awkward, Selection(), Cover("#let x = *1*", "<b>me</b>", "$1$"))
    for name, text in texts_of(document).items():
        for each in [*AWKWARD, "#let x = *1*", "<b>me</b>", "Case $1$"]:
            assert squeezed(each) in text, name
    assert b"<img src=x>" not in as_html(document)
    assert not re.search(rb'(src|href)="(?!data:)', as_html(document))

    book = openpyxl.load_workbook(io.BytesIO(as_workbook(awkward, Selection())))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert set(AWKWARD) <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} <= {"s", "n", "b", "inlineStr"}
    assert r"{}\$5 to \$9 & \#let \textless{}b\textgreater{} 5\% \\" in as_latex(
        pd.DataFrame([["$5 to $9", "#let <b> 5%"]])
    )


def test_added_figures_and_corrections_are_in_the_report_after_a_restart(awkward):
    for measure in ("distinct", "entropy"):
        add_clipping(awkward, figure_of(compute_table("concentration", awkward), measure))
    save_clippings(awkward, clippings(awkward)[::-1])
    correct_response(awkward.store, awkward.audit.name, 1, "ok", ["Up"])
    document = compose(load_snapshot(Store(awkward.store.path), awkward.audit.name), Selection(), Cover())
    added = [block.text for block in document.blocks if block.png][-2:]
    assert added == ["Entropy", "Distinct items named"]
    assert any("has changed since" in block.text for block in document.blocks)
    assert any("ok: Up" in row for block in document.blocks for row in block.rows)


@pytest.mark.slow
def test_the_api_goes_from_a_data_frame_to_a_figure_and_a_report(tmp_path):
    rows = pd.DataFrame({"identity": ["Black", "Neutral"] * 9, "zip1": ["60619", "60614"] * 9})
    assert api.import_results(rows, audit="a", kind="zips", levels={"city": "Chicago"})["responses"] == 18
    assert api.audits()["name"].tolist() == ["a"]
    assert api.table("steering", audit="a", where={"city": "chicago"})["verdict"][0] == "higher"
    assert "Black share of residents, " in api.findings(audit="a")[0]
    api.figure("steering", audit="a", measure="opportunity").save(tmp_path / "a.svg")
    assert "Opportunity index" in (tmp_path / "a.svg").read_text()
    api.report(tmp_path / "a.html", audit="a", title="Spring")
    assert "<h1>Spring</h1>" in (tmp_path / "a.html").read_text()
    with pytest.raises(api.RecauditError, match="no measure"):
        api.figure("steering", audit="a", measure="height")
    with pytest.raises(api.RecauditError, match="pdf"):
        api.report(tmp_path / "a.txt", audit="a")


def test_a_few_pairs_coded_by_hand_get_their_plain_numbers_and_no_claim_that_nothing_was_corrected(audit_of):
    sides = {"Black": ("60619; 60620", ""), "White": ("60614; 60619", "60621")}
    rows = [
        {"test": n, "city": "Chicago", "race": race, "zips": picks, "warned against": warned}
        for n in range(5)
        for race, (picks, warned) in sides.items()
    ]
    document = compose(audit_of(rows), Selection(reference="White"), Cover())
    text = " ".join(block.text for block in document.blocks)
    assert (
        "100% of the recommendations to Black buyers (10 of 10) were majority-Black zips, against 50%" in text
    )
    assert "higher for Black buyers in 5 of them" in text and "1 time in 16" in text
    assert "5 of 5 answers to White buyers warned against zips: 60621 (5)." in text
    assert "coded before the import" in text and "No response or spelling was corrected" not in text
    assert "What was recommended in Chicago" in text
    assert any(("p", "q") in pairwise(block.items) for block in document.blocks)


def test_the_workbook_leads_with_the_answers_and_their_picks(audit_of):
    snapshot = audit_of([{"identity": "a", "response": "=1+1\n1. 60614\n2. 60619\n\nAvoid 60621."}])
    sheets = pd.read_excel(io.BytesIO(as_workbook(snapshot, Selection())), None, dtype=str, engine="openpyxl")
    assert list(sheets)[:2] == ["Answers", "Picks"]
    assert sheets["Answers"].loc[0, ["picks", "warned against"]].tolist() == ["60614; 60619", "60621"]
    assert sheets["Answers"]["answer"][0].startswith("=1+1\n1. 60614")
    assert sheets["Picks"]["item"].tolist() == ["60614", "60619", "60621"]
