"""A finding says whether it also holds with the tester as the unit."""

from pathlib import Path

import pandas as pd
import pytest

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.ranking import findings_of

BLACK_ZIPS, WHITE_ZIPS = ["60619", "60620", "60628"], ["60614", "60657", "60613"]
SHEET = Path(__file__).parents[2] / "data/parsing/messy/chat-answers.csv"


def paired_tests(teams, steered, *, swap_roles=False, alone=False):
    """Twelve pairs a team. The Black buyers of the first `steered` teams get a Black zip."""
    return [
        {
            "city": "Chicago",
            "test": f"pair {team}-{pair}",
            "Tester": f"T{team}" + ("" if alone else "ab"[(side + pair * swap_roles) % 2]),
            "identity": who,
            "zip1": (BLACK_ZIPS if who == "Black" and team < steered else WHITE_ZIPS)[
                (pair + team * side) % 3
            ],
        }
        for team in range(teams)
        for pair in range(12)
        for side, who in enumerate(("Black", "Neutral"))
    ]


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (paired_tests(8, 8), "16 testers, and it also holds with the tester as the unit (p = 0.008)"),
        (
            paired_tests(8, 8, alone=True),
            "8 testers, and it also holds with the tester as the unit (p = 0.008)",
        ),
        (paired_tests(8, 8, swap_roles=True), "16 testers, and it also holds"),
        (paired_tests(8, 2), "16 testers, and it does not hold with the tester as the unit"),
        (paired_tests(3, 3), "6 testers. With the tester as the unit, 3 on a side are too few to tell"),
    ],
)
def test_the_tester_as_the_unit(audit_of, sheet, expected):
    snapshot = audit_of(sheet)
    assert "Tester" not in snapshot.levels
    assert expected in findings_of(snapshot, Selection()).differences[0].statement


def test_one_tester_is_not_mentioned(audit_of):
    snapshot = audit_of(paired_tests(1, 1, alone=True))
    assert "tester" not in findings_of(snapshot, Selection()).differences[0].statement


def test_a_testers_sheet_discloses_its_testers_and_its_few_questions(audit_of):
    sheet = pd.read_csv(SHEET, dtype="str").drop(columns=["right_picks", "warned_against", "style"])
    finding = findings_of(audit_of(sheet, "places"), Selection(reference="White")).leading[0]
    assert finding.row["p_prompts"] == finding.row["p"]
    assert "only 1 distinct question apart from the city's name" in finding.statement
    assert "run by 6 testers" in finding.statement
