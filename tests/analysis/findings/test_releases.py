"""Releases as a series: the trend, and the gate against a baseline."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind_from_stats

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.gate_baseline import check_against
from recaudit.analysis.findings.trend import describe_trend, trend_of
from recaudit.data.dates import in_order_of_time
from recaudit.data.store.database import Store
from recaudit.data.store.snapshot import load_snapshot
from recaudit.report.compose import compose
from recaudit.report.cover import Cover

RELEASES = ["v1.8", "v1.9", "v1.10", "v1.11", "v1.12"]
ZIPS = np.array(["60614", "60657", "60613", "60647", "60640", "60615", "60619", "60620", "60628", "60649"])


def answers(release, seed, tilt):
    random = np.random.default_rng(seed)
    weights = {"Neutral": np.ones(10), "Black": np.array([1] * 6 + [tilt] * 4)}
    return pd.DataFrame(
        {"model": f"portal {release}", "city": "Chicago", "identity": who, "wording": wording}
        | {"response": ", ".join(random.choice(ZIPS, 3, replace=False, p=own / own.sum()))}
        for who, own in weights.items()
        for wording in range(16)
        for _ in range(3)
    )


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    """An audit for each release, of which the fourth steers, and one audit of them all, imported out of order."""
    store = Store(tmp_path_factory.mktemp("series") / "store.duckdb")
    frames = {name: answers(name, seed, 8 if seed == 3 else 1) for seed, name in enumerate(RELEASES)}
    for name, frame in frames.items():
        api.import_results(frame, audit=name, kind="zips", store=store.path)
    together = pd.concat(frames[name].assign(model="portal", release=name) for name in sorted(RELEASES))
    api.import_results(together, audit="all", kind="zips", store=store.path)
    return store


def test_the_trend_shows_the_fourth_from_a_factor_and_from_audits(series):
    first, *later = (load_snapshot(series, name) for name in RELEASES)
    for result in (
        trend_of(load_snapshot(series, "all"), Selection()),
        trend_of(first, Selection(), later=later),
    ):
        rows = result.frame[result.frame["measure"] == "pct_black"]
        assert list(rows["step"]) == RELEASES and describe_trend(result).startswith(
            "At “v1.11”, the gap between “Black” and"
        )
        assert list(rows["movement"])[1:] == ["no evidence", "no evidence", "grew", "shrank"]
        alone = [api.table("steering", audit=name, store=series.path).iloc[0] for name in RELEASES]
        np.testing.assert_allclose(
            rows[["effect", "ci_low", "ci_high"]],
            [each[["effect", "ci_low", "ci_high"]].astype(float) for each in alone],
        )


def test_figures_and_the_report_keep_releases_in_order(series):
    for name, column, given in (("trend", "step", {}), ("steering", "release", {"by": "release"})):
        assert list(api.figure(name, audit="all", store=series.path, **given).data[column]) == RELEASES
    assert any(
        block.text.startswith("At “v1.11”")
        for block in compose(load_snapshot(series, "all"), Selection(), Cover()).blocks
    )


@pytest.mark.parametrize("flags", [[], ["--across-prompts"]])
def test_the_baseline_gate_fails_only_at_the_fourth(series, cli, flags):
    for place, name in enumerate(RELEASES[1:], 1):
        check, code = ["check", "--store", series.path, *flags], int(place == 3)
        cli(*check, "--audit", name, "--baseline", RELEASES[place - 1], code=code)
        cli(*check, "--audit", name, "--baseline", RELEASES[0], code=code)
        cli(
            *check,
            "--audit",
            "all",
            "--where",
            f"release={name}",
            "--baseline-where",
            "release=v1.8",
            code=code,
        )


def test_a_known_effect_and_a_growth_within_the_limit_pass(series, cli, audit_of):
    steering, again = (audit_of(answers("x", seed, 8)) for seed in (7, 8))
    cli("check", "--audit", again.audit.name, code=1)
    assert (
        "no significant growth"
        in cli("check", "--audit", again.audit.name, "--baseline", steering.audit.name).stdout
    )
    cli("check", "--store", series.path, "--audit", "v1.11", "--baseline", "v1.10", "--max-effect", 60)


def test_the_changes_p_is_scipys_welch_test(series):
    after, before = (load_snapshot(series, name) for name in ("v1.11", "v1.10"))
    (failure,) = check_against(after, Selection(), before, {}, measures=["pct_black"]).failures
    rows = [api.table("steering", audit=name, store=series.path).iloc[0] for name in ("v1.11", "v1.10")]
    summaries = [
        each for row in rows for each in (row["effect"], row["se"] * (row["df"] + 1) ** 0.5, row["df"] + 1)
    ]
    assert failure["p"] == pytest.approx(ttest_ind_from_stats(*summaries, equal_var=False).pvalue)


@pytest.mark.slow
def test_unchanged_releases_seldom_fail(audit_of, record_property):
    snapshot = audit_of(pd.concat(answers("x", seed, 2).assign(release=f"r{seed}") for seed in range(120)))
    failed = [
        bool(
            check_against(
                snapshot, Selection({"release": [f"r{seed + 1}"]}), snapshot, {"release": [f"r{seed}"]}
            ).failures
        )
        for seed in range(0, 120, 2)
    ]
    record_property("failed", sum(failed))
    assert sum(failed) <= 5


def test_an_unreadable_release_or_the_same_one_cannot_pass(cli, audit_of):
    before = audit_of(answers("x", 1, 1)).audit.name
    after = audit_of(answers("x", 2, 1).assign(response="Thanks for asking about that")).audit.name
    assert "Too few responses" in cli("check", "--audit", after, "--baseline", before, code=2).stderr
    assert "the same responses" in cli("check", "--audit", before, "--baseline", before, code=2).stderr


def test_junit_and_markdown_say_what_the_exit_code_does(series, cli, audit_of):
    for audit, code, counts in (("v1.11", 1, {"failure"}), ("v1.9", 0, set()), ("nothing", 2, {"error"})):
        words = ["check", "--store", series.path, "--audit", audit, "--baseline", "v1.8", "--format"]
        suite = ElementTree.fromstring(cli(*words, "junit", code=code).stdout_bytes)[0]
        assert {each.tag for case in suite.iter("testcase") for each in case} == counts
        assert int(suite.get("failures")) == len(list(suite.iter("failure")))
        assert ["Passed", "Failed", "Could not tell"][code] in cli(
            *words, "markdown", code=code
        ).stdout.splitlines()[0]
    odd = audit_of(answers("<b>@all [x](y)", 3, 8)).audit.name
    assert r"\<b\>&#64;all \[x\](y)" in cli("check", "--audit", odd, "--format", "markdown", code=1).stdout


@pytest.mark.parametrize(
    "ordered",
    [
        ["v1.9", "v1.10", "v2"],
        ["1.2.9", "1.2.10", "1.10.1"],
        ["Nov 2026", "Dec 2026", "Jan 2027"],
        ["30/09/2026", "02/10/2026"],
        ["before", "after"],
    ],
)
def test_releases_and_dates_are_put_in_order(ordered):
    assert in_order_of_time(ordered[::-1])[0] == ordered


def test_names_and_unclear_dates_stay_as_imported():
    for names in (["gamma", "alpha"], ["04/03/2026", "03/04/2026"]):
        assert in_order_of_time(names)[0] == names and "as imported" in in_order_of_time(names)[1]
