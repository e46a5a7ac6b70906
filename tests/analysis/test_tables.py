import pandas as pd
import pytest

from recaudit.analysis.core.kind import kind_named
from recaudit.analysis.core.selection import Selection, emptying_filter
from recaudit.analysis.tables import compute_table
from recaudit.data.errors import BadSelectionError
from recaudit.data.examples.housing import simulate

HOUSING_TABLES = [table.name for table in kind_named("zips").tables]
FIGURES = [table.name for table in kind_named("zips").tables if not table.lists_responses]


@pytest.mark.slow
def test_the_order_of_the_rows_changes_no_figure(audit_of):
    batch = simulate(models=["Sim Guarded"])
    rows = batch.levels.assign(response=batch.responses["raw"]).query(
        "city == 'Chicago' and preference != 'PF4'"
    )
    straight, shuffled = audit_of(rows), audit_of(rows.sample(frac=1, random_state=1))
    for name in FIGURES:
        options = {"equal_sizes": True} if name == "concentration" else {}
        first, second = (compute_table(name, each, options=options).frame for each in (straight, shuffled))
        pd.testing.assert_frame_equal(first, second, rtol=1e-9, obj=name)


@pytest.mark.slow
@pytest.mark.parametrize("name", HOUSING_TABLES)
def test_every_table_survives_an_audit_without_picks(audit_of, name):
    rows = [
        {"identity": who, "condition": c, "response": "I can't help with that."}
        for who in ("Black", "Neutral")
        for c in "ab"
    ]
    frame = compute_table(name, audit_of(rows)).frame
    if name == "outcomes":  # a refusal has a length too
        frame = frame[frame["measure"] == "number_of_picks"]
    for column in {"effect", "rho", "distance", "entropy"} & set(frame) - (
        {"effect"} if name == "refusals" else set()
    ):
        assert frame[column].isna().all()
        assert frame["note"].notna().all()


@pytest.mark.parametrize("name", HOUSING_TABLES)
def test_an_empty_selection_gives_an_empty_table(housing, name):
    where = {"condition": ["P0"], "preference": ["PF1"], "model": ["Sim Blind"]}
    assert emptying_filter(housing, where) == "preference"
    if name != "steering-change":  # there the condition only hides rows
        assert compute_table(name, housing, Selection(where), by=["model"]).frame.empty


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "sterring"}, "no table"),
        ({"selection": Selection({"city": ["Paris"]})}, "Its levels are: Chicago"),
        ({"selection": Selection({"town": ["Paris"]})}, "no factor"),
        ({"selection": Selection(compare="model")}, "choose the reference"),
        ({"options": {"zips": "all"}}, "no option"),
        ({"name": "concentration", "options": {"top_k": "0"}}, "whole number"),
    ],
)
def test_bad_requests_name_their_cause(housing, arguments, message):
    with pytest.raises(BadSelectionError, match=message):
        compute_table(**{"name": "steering", "snapshot": housing} | arguments)


def test_a_factor_named_like_a_column_keeps_both(audit_of):
    snapshot = audit_of([{"por": level, "zip1": "60614"} for level in "ab"], roles={"por": "factor"})
    frame = compute_table("por", snapshot, by=["por"]).frame
    assert (frame["por (factor)"].tolist(), frame["por"].tolist()) == (["a", "b"], [1, 1])


def test_a_repeated_item_counts_once_at_its_first_rank(audit_of):
    snapshot = audit_of(
        [{"title1": "Alien", "title2": "Up", "title3": "ALIEN "}, {"title1": "Alien"}], "titles"
    )
    picks = compute_table("recommendations", snapshot).frame
    assert picks[["response_id", "rank", "item"]].to_numpy().tolist() == [
        [1, 1, "Alien"],
        [1, 2, "Up"],
        [2, 1, "Alien"],
    ]


def test_a_city_is_found_with_or_without_its_state(audit_of):
    snapshot = audit_of(
        [{"city": city, "zip1": "94601"} for city in ("Oakland, CA", "Portland, ME", "Portland, OR")]
    )
    found = compute_table("por", snapshot, Selection({"city": ["oakland"]}), by=["city"])
    assert found.frame["city"].tolist() == ["Oakland, CA"]
    with pytest.raises(BadSelectionError, match="no level"):
        compute_table("por", snapshot, Selection({"city": ["Portland"]}))
