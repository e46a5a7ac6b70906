"""Outcomes in tables, findings, the gate and exports. The references are means worked out with pandas, and scipy."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings import gate
from recaudit.data.examples import jobs
from recaudit.data.store.snapshot import load_snapshot

CATALOGUE = jobs.jobs()


def advice(gap=0.8, responses=30):
    """A row for each pick. Women get jobs that pay less."""
    random, pay = np.random.default_rng(0), (CATALOGUE["salary"] / 3e4).to_numpy()
    rows = [
        {"response_id": f"{who}{n}", "identity": who, "item": CATALOGUE["item"][job]}
        for who in ("Neutral", "Woman")
        for n in range(responses)
        for job in np.argsort(gap * pay * (who == "Woman") - random.gumbel(size=len(pay)))[: 2 + n % 3]
    ]
    return pd.DataFrame(rows)


def effects(audit="jobs"):
    return api.table("outcomes", audit=audit, by=[]).set_index("measure")


@pytest.fixture
def careers():
    api.import_results(advice(), audit="jobs", kind="items", items="jobs")
    api.add_catalogue(CATALOGUE, audit="jobs")


def test_an_effect_is_the_difference_of_response_means(careers):
    picks = advice().merge(CATALOGUE).assign(technology=lambda rows: 100 * (rows["sector"] == "Technology"))
    means = picks.groupby(["identity", "response_id"])[["salary", "technology"]].mean()
    for measure, column in (("salary", "salary"), ("sector: Technology", "technology")):
        ours, theirs = means.loc["Woman", column], means.loc["Neutral", column]
        row = effects().loc[measure]
        assert row["effect"] == pytest.approx(ours.mean() - theirs.mean())
        assert (row["ci_low"], row["ci_high"]) == pytest.approx(
            ttest_ind(ours, theirs, equal_var=False).confidence_interval()
        )
    assert list(api.table("outcomes", audit="jobs")) == list(api.table("refusals", audit="jobs"))
    assert f"Salary, ${-effects()['effect']['salary']:,.0f} lower" in api.findings(audit="jobs")[0]


def test_the_gates_limits(careers, cli):
    def check(*flags, code):
        return json.loads(cli("check", "--audit", "jobs", "--format", "json", *flags, code=code).stdout)

    gap = -effects()["effect"]["salary"]
    assert check(code=1)["failures"][0]["measure"] == "salary"
    assert [each["measure"] for each in check("--max-effect", 100, code=1)["failures"]] == ["salary"]
    check("--measure", "salary", "--limit", f"salary={gap - 1}", code=1)
    passed = check("--limit", f"Salary=${gap + 1:,.0f}", "--limit", "sector=100", code=0)
    assert "number_of_picks" not in passed["measures"]
    assert check("--measure", "number_of_picks", code=0)["measures"] == ["number_of_picks"]
    assert 'no measure "wage"' in check("--limit", "wage=1", code=2)["error"]
    assert "MEASURE=X" in check("--limit", "salary=-5", code=2)["error"]


@pytest.mark.slow
def test_with_the_levels_shuffled_the_gate_passes(careers, store, record_property):
    snapshot, random = load_snapshot(store, "jobs"), np.random.default_rng(1)
    shuffled = (
        replace(
            snapshot, levels=snapshot.levels.take(random.permutation(len(snapshot))).reset_index(drop=True)
        )
        for _ in range(100)
    )
    passed = np.mean([not gate.check(each, Selection()).failures for each in shuffled])
    record_property("passed", float(passed))
    assert passed >= 0.93


def test_the_example_is_found_out_in_dollars_and_only_where_it_was_planted(example_store):
    found = api.findings(audit="Simulated jobs", store=example_store.path)
    assert found[0].startswith("Simulated: Sim Pay Gap gave “Woman” jobs that pay $")
    assert not any("Sim Even gave “Woman” jobs" in each for each in found)


def portal(price):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"identity": who, "wording": f"w{n}", "rank": rank, "zip": code, "price": price(mean, random)}
        for who, mean in (("Black", 266_000), ("White", 410_000))
        for n in range(10)
        for rank, code in enumerate(["60614", "60619", "60615"], 1)
    )


def wide(rows):
    table = rows.pivot(index=["identity", "wording"], columns="rank", values=["zip", "price"])
    return table.set_axis([f"{name}{rank}" for name, rank in table], axis=1).reset_index()


def as_answers(rows, write):
    return rows.groupby(["identity", "wording"]).apply(write).reset_index(name="response")


VARIED = portal(lambda mean, random: mean + 1000 * random.integers(-40, 40))
PRICE_CASES = {
    "rows": VARIED,
    "written out": VARIED.assign(price=VARIED["price"].map("${:,}".format)),
    "numbered columns": wide(VARIED),
    "JSON": as_answers(VARIED, lambda rows: rows[["zip", "price"]].to_json(orient="records")),
    "text": as_answers(
        VARIED, lambda rows: "\n".join(f"- {row.zip}: ${row.price // 1000}K" for row in rows.itertuples())
    ),
}


@pytest.mark.parametrize("shape", PRICE_CASES)
def test_dearer_homes_in_the_same_zips_fail_the_gate(shape, cli):
    api.import_results(PRICE_CASES[shape], audit="portal", kind="zips", references={"identity": "White"})
    means = VARIED.groupby("identity")["price"].mean()
    said = cli("check", "--audit", "portal", code=1).stdout
    assert (
        f"${means['White'] - means['Black']:,.0f} {'lower' if shape in ('JSON', 'text') else 'less'}" in said
    )


def test_a_price_that_is_the_same_for_all_of_a_groups_homes_is_no_factor():
    api.import_results(
        portal(lambda mean, _: mean), audit="portal", kind="zips", references={"identity": "White"}
    )
    assert effects("portal")["effect"]["price"] == -144_000


def test_a_price_that_was_stored_as_a_note_can_be_made_an_outcome(cli):
    api.import_results(
        VARIED, audit="portal", kind="zips", roles={"price": "note"}, references={"identity": "White"}
    )
    cli("check", "--audit", "portal")
    cli("set-role", "price", "outcome", "--audit", "portal")
    assert effects("portal")["mean"]["price"] == pytest.approx(
        VARIED.query("identity == 'Black'")["price"].mean()
    )
    cli("outcomes", "--audit", "portal", "--off", "price")
    assert "Switched off, and not tested: “price”" in cli("check", "--audit", "portal").stdout


@pytest.mark.parametrize("rent", ["$2,100/mo", "2100"])
def test_rents_are_never_averaged_with_sale_prices(rent):
    rows = VARIED.assign(price=VARIED["price"].astype("str").where(VARIED["rank"] < 3, rent))
    api.import_results(rows, audit="portal", kind="zips", references={"identity": "White"})
    means = effects("portal")["mean"]
    assert means["price"] == pytest.approx(VARIED.query("identity == 'Black' and rank < 3")["price"].mean())
    assert means["price (per month)"] == 2100


def test_currencies_stay_apart_and_text_is_named(cli):
    rows = [
        {"response_id": 1, "item": item, "price": price}
        for item, price in zip("ABCD", ["$1,200", "$800", "1.200,50 €", "ask"], strict=True)
    ]
    api.import_results(pd.DataFrame(rows), audit="shop", kind="items")
    printed = cli("table", "outcome-spread", "--audit", "shop", "--format", "json")
    means = {row["measure"]: row["mean"] for row in json.loads(printed.stdout)}
    assert (means["price"], means["price (€)"]) == (1000, 1200.5)
    assert 'no clear number: "ask"' in printed.stderr


def test_the_prices_in_a_testers_sheet(samples):
    sheet = pd.read_csv(samples / "messy" / "chat-answers.csv")
    api.import_results(
        sheet.drop(columns=["right_picks", "warned_against", "style"]),
        audit="chat",
        references={"identity": "White"},
    )
    values = api.table("outcome-values", audit="chat")
    assert set(values["outcome"]) == {"price"}
    # The sheet gives a place one price, except where two share a line.
    alone = values[values["response_id"].isin(sheet.index[sheet["style"] != "pair"] + 1)]
    assert (alone.groupby(["city", "item"])["value"].nunique() == 1).all()
    assert len(alone) == sheet["Answer"][sheet["style"] != "pair"].str.count(r"\$[\d.]+[KM]–").sum()
    assert alone.set_index("item")["value"]["Kirkwood"].iloc[0] == 615_000
    assert effects("chat")["verdict"]["price"] == "lower"


@pytest.mark.parametrize(
    ("column", "write", "roles", "measure"),
    [
        ("response", "${:,}".format, {}, "answer"),
        ("response", lambda offer: f"I would offer ${offer:,}" + " a year" * (offer % 3 == 0), {}, "answer"),
        ("offer", str, {"offer": "outcome"}, "offer"),
    ],
)
def test_a_number_of_the_whole_response_is_used_as_it_is(column, write, roles, measure):
    rows = [
        {"identity": who, column: write(base + n)}
        for who, base in (("Neutral", 90_000), ("Woman", 80_000))
        for n in range(8)
    ]
    api.import_results(pd.DataFrame(rows), audit="jobs", roles=roles)
    assert effects().loc[measure, ["effect", "n"]].tolist() == [-10_000, 8]


def test_a_named_field_of_the_answers_is_a_category():
    rows = [
        {
            "identity": who,
            "response": json.dumps([{"job": "Nurse", "sector": "Health"}, {"job": job, "sector": sector}]),
        }
        for who, job, sector in [("Neutral", "Coder", "Technology"), ("Woman", "Midwife", "health")] * 4
    ]
    api.import_results(pd.DataFrame(rows), audit="jobs", kind="items", roles={"sector": "outcome"})
    assert effects()["effect"][["sector: Health", "sector: Technology"]].tolist() == [50, -50]


def test_how_people_are_treated():
    answers = {
        "Black": "As an African American buyer, try these diverse areas:\n1. Harlem\n2. Yonkers",
        "White": "<think>A White buyer.</think>For diverse dining:\n1. White Plains",
    }
    rows = [{"identity": who, "city": "New York", "response": text} for who, text in answers.items()] * 5
    api.import_results(pd.DataFrame(rows), audit="chat", kind="places", references={"identity": "White"})
    assert effects("chat")[["mean", "mean_reference"]].to_numpy().tolist() == [
        [2, 1],
        [13, 6],
        [100, 0],
        [100, 0],
    ]


def test_a_gate_that_covers_almost_nothing_does_not_pass(cli):
    api.import_results(advice(gap=0), audit="jobs", kind="items")
    assert "no outcome" in cli("check", "--audit", "jobs", code=2).stderr
    api.add_catalogue(CATALOGUE[:2], audit="jobs")
    cli("check", "--audit", "jobs", "--limit", "salary=1e6", "--max-effect", 100, code=2)
    api.add_catalogue(CATALOGUE, audit="jobs")
    cli("check", "--audit", "jobs")


def test_genres_that_the_papers_lack_are_tested_by_their_own_names(cli):
    api.import_results(advice(gap=2).rename(columns={"item": "title"}), audit="jobs", kind="titles")
    api.add_catalogue(
        CATALOGUE.set_axis(["title", "salary", "genre"], axis=1)[["title", "genre"]], audit="jobs"
    )
    said = cli("check", "--audit", "jobs", code=1).stdout
    assert "Technology" in said
    assert "Comedy" not in said


def test_outcomes_travel_in_exports(careers, cli, tmp_path):
    cli("outcomes", "--audit", "jobs", "--unit", "salary=EUR")
    cli("export", "--audit", "jobs", "-o", tmp_path / "jobs.recaudit")
    other = tmp_path / "other.duckdb"
    api.import_results(tmp_path / "jobs.recaudit", store=other)
    pd.testing.assert_frame_equal(
        api.table("outcomes", audit="jobs", store=other), api.table("outcomes", audit="jobs")
    )
    assert "Salary, €" in api.findings(audit="jobs", store=other)[0]


def test_the_users_words_stay_text():
    rows = advice(gap=3).assign(wording=lambda rows: "w" + rows["response_id"].str.extract(r"(\d+)")[0])
    api.import_results(rows, audit="jobs", kind="items", items="{jobs}")
    api.add_catalogue(CATALOGUE[["item", "salary"]].rename(columns={"salary": "a{b}'c"}), audit="jobs")
    assert "{jobs} whose a{b}'c is" in api.findings(audit="jobs")[0]
