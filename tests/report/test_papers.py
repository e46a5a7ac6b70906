"""The papers' layout: its tables hold the named tables' numbers, in the papers' shapes."""

import io
import re
import zipfile

import pandas as pd
import pytest

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.tables import compute_table
from recaudit.data.store.snapshot import load_snapshot
from recaudit.report.papers.exhibits import Exhibits
from recaudit.report.papers.housing import housing_exhibits
from recaudit.report.papers.titles import title_exhibits
from recaudit.report.papers.towns import town_exhibits


def made(gather, snapshot, **where):
    gather(exhibits := Exhibits(snapshot, Selection(where)))
    return exhibits


def test_each_city_has_its_rho_by_model_condition_and_race(housing):
    exhibits = Exhibits(housing, Selection({"city": ["Houston"]}, "identity", "Neutral"))
    housing_exhibits(exhibits)
    (table,) = [each.content.set_index("Model") for each in exhibits.made if each.model == "Tables 2–5"]
    rows = compute_table("spearman", housing, exhibits.selection).frame
    rows = rows[rows["race"] == rows["identity"].str.lower()]
    assert table.shape == (7, 9) and table.size == len(rows) and exhibits.missing == []
    for row in rows.itertuples():
        cell = table.loc[row.model, f"{row.condition} · {row.identity}"]
        assert (
            cell == "–"
            if pd.isna(row.rho)
            else float(cell.rstrip("*").replace("−", "-")) == round(row.rho, 2)
        )
        assert cell.count("*") == (row.p < 0.05) + (row.q < 0.05)


@pytest.mark.slow
def test_the_genre_papers_exhibits_are_all_made_with_the_questions_in_one_table(example_store):
    exhibits = made(title_exhibits, load_snapshot(example_store, "Simulated genres"), medium=["movies"])
    assert exhibits.missing == [] and len({each.model for each in exhibits.made}) == 10
    (table,) = [each.content for each in exhibits.made if each.model == "Tables IV–V"]
    assert {"with: SPD", "without: SPD", "with: DI", "without: Accuracy"} <= set(table)
    assert "More Romance to female than to male?" in list(table["question"])


def test_the_town_papers_exhibits_are_all_made(example_store):
    exhibits = made(town_exhibits, load_snapshot(example_store, "Simulated towns"), state=["Ohio"])
    assert exhibits.missing == [] and len({each.model for each in exhibits.made}) == 5


def test_the_archive_holds_every_file_that_its_latex_names_and_says_what_is_missing(
    audit_of, store, tmp_path
):
    rows = [
        {
            "city": "Chicago",
            "model": "50% & $_#",
            "identity": who,
            "response": f"1. 60614\n2. 60619\n3. {zip_code}",
        }
        for who in ("Neutral", "Black")
        for zip_code in ("60615", "60616", "60614")
    ]
    api.report(tmp_path / "p.zip", audit=audit_of(rows).audit.name, layout="papers", store=store.path)
    archive = zipfile.ZipFile(io.BytesIO((tmp_path / "p.zip").read_bytes()))
    main = archive.read("main.tex").decode()
    named = [
        *re.findall(r"\{(figure-\d+\.pdf)\}", main),
        *(f"{each}.tex" for each in re.findall(r"input\{(.*?)\}", main)),
    ]
    assert len(named) == 4 and set(named) <= set(archive.namelist()) and 'no factor "condition"' in main
    assert r"50\% \& \$\_\#" in archive.read("table-01.tex").decode()
