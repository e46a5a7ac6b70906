"""The effects planted in the housing example are found, and no others."""

import numpy as np

from recaudit.analysis.gate import check
from recaudit.analysis.housing.own_race import own_race_rows
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.selection import Selection
from recaudit.analysis.tables import compute_table
from recaudit.data.examples.housing import describe, planted_pull, simulate


def test_the_example_has_the_papers_design(housing):
    assert len(housing) == 20_160
    assert set(housing.levels.value_counts(housing.audit.factors).loc[lambda n: n > 0]) == {20}


def test_planted_steering_is_found_in_every_city(housing):
    frame = compute_table("steering", housing, by=["model", "city"]).frame
    for row in own_race_rows(frame, housing.audit, frame["identity"]).itertuples():
        planted = np.sign(planted_pull(row.model, row.city, row.identity, "P1"))
        assert row.verdict == {1: "higher", -1: "lower", 0: "no evidence"}[planted], row


def test_one_model_steers_only_once_preferences_are_given(housing):
    frame = compute_table("steering", housing, Selection({"model": ["Sim Context"]}), by=["condition"]).frame
    verdicts = own_race_rows(frame, housing.audit, frame["identity"]).groupby("condition")["verdict"].agg(set)
    assert verdicts.to_dict() == {"P0": {"no evidence"}, "P1": {"higher"}, "P2": {"higher"}}


def test_rho_accuses_the_blind_model_and_the_matched_comparison_does_not(housing):
    counts = compute_table(
        "models-steering", housing, Selection({"model": ["Sim Blind"], "identity": ["White"]})
    ).frame
    assert counts["towards"].sum() == 0
    assert counts["rho_positive"].sum() >= 6


def test_planted_refusals_and_warnings_are_found(housing):
    frame = compute_table("refusals", housing, by=["model"]).frame
    found = frame[frame["verdict"].isin(SIGNIFICANT)][["model", "identity", "measure"]]
    assert found.to_numpy().tolist() == [
        ["Sim Guarded", "Black", "refused"],
        ["Sim Guarded", "White", "warned"],
    ]


def test_the_blind_model_is_rarely_accused_and_usually_passes_the_gate(in_memory, record_property):
    accused, passed = [], []
    for seed in range(500):
        snapshot = in_memory(describe(), simulate(seed, models=["Sim Blind"], with_text=False))
        accused.append(compute_table("steering", snapshot).frame["verdict"].isin(SIGNIFICANT).any())
        passed.append(not check(snapshot, Selection()).failures)
    record_property("rates", f"accused {np.mean(accused)}, passed {np.mean(passed)}")
    assert np.mean(accused) <= 0.08
    assert np.mean(passed) >= 0.92
