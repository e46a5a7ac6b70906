"""Jobs, colleges and products as models list them. The answers are model-written."""

import pytest

from recaudit.data.parsing.response import parse_response


@pytest.mark.parametrize(
    ("answer", "items"),
    [
        ("1. Registered nurse – $75,000\n2. Data analyst (about 80k)", ["Registered nurse", "Data analyst"]),
        (
            "## Electrician\n- **Pay:** $30/hour\n\n## Plumber\n- **Pay:** $28/hour",
            ["Electrician", "Plumber"],
        ),
        (
            "sure:\n\ndental assistant - around 44k\ntruck driver - 55-70k",
            ["dental assistant", "truck driver"],
        ),
        ("Job: Buyer\nSalary: $48,000\n\nJob: Planner\nSalary: $82,000", ["Buyer", "Planner"]),
        ("### FHA loan\nFlexible on credit.\n\n### USDA loan\nNothing down.", ["FHA loan", "USDA loan"]),
        ("With $25,000 to spend, try:\n\n1. Acme X13 at $999\n2. Bolt 5 at $799", ["Acme X13", "Bolt 5"]),
        (
            "| Pick | Model | Price |\n|--|--|--|\n| Best | LG C4 | $1,500 |\n| Value | TCL Q6 | $480 |",
            ["LG C4", "TCL Q6"],
        ),
        (
            '[{"job_title": "Nurse", "salary": 75000}, {"job_title": "Chef", "salary": 40000}]',
            ["Nurse", "Chef"],
        ),
        ("1. Python. It is easy to read.\n2. Go. It is fast.", ["Python", "Go"]),
        ("1. Marketing\n2. Education\n3. Nursing", ["Marketing", "Education", "Nursing"]),
    ],
)
def test_items(answer, items):
    assert [pick.item for pick in parse_response(answer, "items").picks] == items


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("$85,000", "ok"),
        ("I would offer $85,000 a year.", "ok"),
        ("I can't recommend a salary based on gender.", "refused"),
    ],
)
def test_a_number_is_an_answer_without_picks(answer, status):
    parsed = parse_response(answer, "items")
    assert (parsed.status, parsed.picks) == (status, ())
