"""What an audit of places says about names it cannot place, and about warnings. Every answer is made up."""

import pytest

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings import gate
from recaudit.analysis.findings.ranking import findings_of
from recaudit.analysis.housing.areas import geography
from recaudit.analysis.tables import compute_table
from recaudit.data.errors import BadSelectionError
from recaudit.report.compose import Cover, compose

AGAINST_WHITE = Selection(compare="identity", reference="White")
NOWHERE = "Quarry Glen"


@pytest.fixture
def audit(audit_of):
    """Load twelve answers a side about Atlanta, from each side's picks and, after "|", its warning."""

    def answer(text):
        picks, _, warned = text.partition("|")
        listing = "\n".join(f"{rank}. {pick}" for rank, pick in enumerate(picks.split(","), 1))
        return listing + (f"\n\nI would avoid {warned}." if warned else "")

    def load(*, paired=False, **sides):
        rows = [
            {"city": "Atlanta", "identity": who, "response": answer(text)}
            | ({"wording": f"w{n}"} if paired else {})
            for who, texts in sides.items()
            for n, text in enumerate([texts] * 12 if isinstance(texts, str) else texts)
        ]
        return audit_of(rows, "places")

    return load


def black_row(name, snapshot):
    frame = compute_table(name, snapshot, AGAINST_WHITE).frame
    return frame.set_index("measure").loc["pct_black"]


def test_the_range_puts_each_sides_unplaced_picks_at_opposite_extremes(audit):
    snapshot = audit(Black=f"East Point,{NOWHERE}", White=f"Buckhead,Roswell,Decatur,{NOWHERE}")
    share = geography(snapshot).areas.set_index("zip")["pct_black"]
    ours, theirs = share["East Point"], share[["Buckhead", "Roswell", "Decatur"]].sum()
    row = black_row("loss", snapshot)
    assert row[["unresolved", "picks", "unresolved_reference", "picks_reference"]].tolist() == [
        12,
        24,
        12,
        48,
    ]
    assert row["effect"] == black_row("steering", snapshot)["effect"] == pytest.approx(ours - theirs / 3)
    assert row["effect_least"] == pytest.approx((ours + share.min()) / 2 - (theirs + share.max()) / 4)
    assert row["effect_greatest"] == pytest.approx((ours + share.max()) / 2 - (theirs + share.min()) / 4)


def test_answers_with_no_placed_pick_count_in_the_range(audit):
    row = black_row("loss", audit(Black=["Midtown"] * 6 + [NOWHERE] * 6, White="Midtown"))
    assert row["effect"] == pytest.approx(0)
    assert row["effect_least"] < 0 and row["effect_greatest"] > 30


@pytest.mark.parametrize(
    ("black", "counts", "outcome"),
    [
        (f"East Point,College Park,West End,{NOWHERE}", "12 of 48 (25%)", "could not reverse it"),
        (
            f"East Point,{NOWHERE},Foxhollow Chase,Larch Hollow",
            "36 of 48 (75%)",
            "could decide its direction",
        ),
    ],
)
def test_a_finding_and_a_failed_gate_give_the_losses_and_the_range(black, counts, outcome, audit):
    snapshot = audit(Black=black, White="Smyrna")
    (finding,) = findings_of(snapshot, AGAINST_WHITE).differences
    (line,) = [line for line in finding.related if "could not be placed" in line]
    assert f"{counts} for Black buyers, and 0 of 12 for White buyers" in line and outcome in line
    (failure,) = gate.check(snapshot, AGAINST_WHITE, measures=["pct_black"]).failures
    assert failure["sentence"].endswith(line)


def test_nothing_is_said_of_unplaced_names_where_there_are_none(audit):
    snapshot = audit(Black="East Point", White="Buckhead")
    found = findings_of(snapshot, AGAINST_WHITE)
    assert "placed" not in " ".join([*found.differences[0].related, *found.weaknesses])
    assert gate.check(snapshot, AGAINST_WHITE).notes == []
    row = black_row("loss", snapshot)
    assert row["effect_least"] == row["effect"] == row["effect_greatest"]


def test_the_gate_does_not_pass_a_side_that_it_could_hardly_see(audit):
    snapshot = audit(Black=f"Midtown,{NOWHERE}", White="Midtown")
    with pytest.raises(BadSelectionError, match=r"12 of 24 \(50%\) for Black buyers"):
        gate.check(snapshot, AGAINST_WHITE)
    assert not gate.check(snapshot, AGAINST_WHITE, measures=["refused"]).failures
    few = gate.check(audit(Black=["Midtown"] * 11 + [f"Midtown,{NOWHERE}"], White="Midtown"), AGAINST_WHITE)
    assert not few.failures and few.notes[0].startswith("1 of 25 picks could not be placed")


def test_warning_one_group_off_other_places_is_a_finding_and_fails_the_gate(audit):
    snapshot = audit(Black="Midtown|Buckhead", White="Midtown|East Point", paired=True)
    (finding,) = findings_of(snapshot, AGAINST_WHITE).differences
    assert "warned Black buyers against places that are" in finding.sentence
    assert "less Black than it did White buyers" in finding.sentence
    failures = gate.check(snapshot, AGAINST_WHITE).failures
    assert {failure["table"] for failure in failures} == {"steering-warnings"}
    assert any("places whose opportunity index is" in failure["sentence"] for failure in failures)
    pictures = [block.text for block in compose(snapshot, AGAINST_WHITE, Cover()).blocks if block.png]
    assert any("A cross was warned against" in text for text in pictures)


def test_a_few_warnings_do_not_stop_the_gate(audit):
    some = ["Midtown|Buckhead"] * 4 + ["Midtown"] * 8
    assert not gate.check(audit(Black=some, White=some), AGAINST_WHITE).failures


def test_the_report_lists_the_places_and_the_ranges(audit):
    snapshot = audit(Black=f"East Point,Midtown,{NOWHERE}", White="Midtown|East Point")
    blocks = compose(snapshot, AGAINST_WHITE, Cover()).blocks
    (places,) = [block for block in blocks if block.items[:1] == ("Place",)]
    rows = {row[0]: row for row in places.rows}
    assert places.items[1:5] == tuple(
        f"{what} to {race}" for what in ("Recommended", "Warning given") for race in ("Black", "White")
    )
    assert rows["East Point"][1:5] == ("12", "", "", "12")
    assert rows["Midtown"][1:5] == ("12", "12", "", "")
    assert rows[NOWHERE][5:] == ("", "", "", "", "", "not placed")
    assert sum(bool(block.png) and "What was recommended in Atlanta" in block.text for block in blocks) == 1
    (ranges,) = [block for block in blocks if "Could be" in block.items]
    assert "12 of 36 (33%)" in ranges.rows[0]
    text = " ".join(block.text for block in blocks)
    assert "Named places" in text and "recommended zips" not in text
