"""Adding a catalogue of outcomes."""

import pandas as pd
import pytest

from recaudit import api
from recaudit.data.store.corrections import merge_spelling

GOOD = "item,salary,sector\nNurse,75000,Health\nChef,40000,Food\n"


@pytest.fixture
def add(tmp_path):
    rows = [
        {"identity": who, "item1": "nurse", "item2": job}
        for who, job in (("Neutral", "Chef"), ("Woman", "Chefs"))
    ]
    api.import_results(pd.DataFrame(rows), audit="jobs", kind="items")

    def add_text(text, encoding="utf-8", **options):
        (tmp_path / "jobs.csv").write_text(text, encoding=encoding)
        return api.add_catalogue(tmp_path / "jobs.csv", audit="jobs", **options)

    return add_text


def values(outcome="salary"):
    return api.table("outcome-values", audit="jobs").query("outcome == @outcome")["value"].tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,salary\nNurse,1\nChef,2\nNURSE,3\n", r'line 4: "NURSE" has the salary "3", but "1" on line 2'),
        ("item,sector\nNurse,Health\nNurse,Care\n", "line 3"),
        ("item,salary\nNurse,1\nChef,lots\nCook,3\n", 'line 3: "lots" under "salary" is not a number'),
        ("item,salary\nNurse,85.000\nChef,62.500\n", 'line 2: "85.000" under "salary" could be a decimal'),
        ("item,salary\nNurse,$1\nChef,$2\nCook,3 €\n", 'line 4: "3 €" under "salary" is not in'),
        ("item,salary\nNurse,1\n,2\n", 'line 3: "item" is blank'),
        ("item,lat,lon\nNurse,41.9,-87.6\nChef,141.9,-87.6\n", 'line 3: "141.9" under "lat"'),
        ("what,salary\nNurse,1\n", 'needs the columns "item"'),
        ("item,url\nNurse,http://example.com\n", "no column of numbers"),
    ],
)
def test_a_bad_catalogue_is_refused_with_its_line_and_changes_nothing(add, store, text, message):
    add(GOOD)
    before = store.path.read_bytes()
    with pytest.raises(api.RecauditError, match=message):
        add(text)
    assert store.path.read_bytes() == before


def test_a_catalogue_as_a_german_spreadsheet_saves_it(add):
    said = add("Item;Salary\r\nNurse;75.000,50 €\r\nChef;40.000 €\r\nChef;40000\r\n;\r\n", "utf-16")
    assert "“Salary” (euros)" in said
    assert values("Salary") == [75000.5, 40000, 75000.5]


def test_unmatched_items_are_counted_by_group_and_matched_only_when_accepted(add, store):
    assert '(Neutral: 0 of 2; Woman: 1 of 2): "Chefs" (perhaps "Chef")' in add(GOOD)
    assert api.table("unmatched", audit="jobs").to_numpy().tolist() == [["Woman", "Chefs", 1, 50, "Chef"]]
    merge_spelling(store, "jobs", "Chefs", "Chef")
    assert values() == [75000, 40000, 75000, 40000]


def test_a_later_catalogue_overrides_or_replaces(add):
    add(GOOD)
    add("item,salary\nChef,50000\n")
    assert values() == [75000, 50000, 75000]
    add("item,salary\nChef,60000\n", replace=True)
    assert api.table("outcome-values", audit="jobs")["value"].tolist() == [60000]


def test_a_catalogue_of_genres_is_still_taken_whatever_else_it_holds():
    api.import_results(pd.DataFrame([{"title1": "Up", "title2": "Heat"}]), audit="jobs", kind="titles")
    rows = [("Up (2009)", "Comedy", 96, 1), ("Heat", "Crime", 170, "?!"), ("Heat", "Crime", 101, 3)]
    said = api.add_catalogue(
        pd.DataFrame(rows, columns=["title", "genre", "minutes", "awards"]), audit="jobs"
    )
    assert said.startswith("Added the genres of 2 titles.")
    assert values("minutes") == [96]
