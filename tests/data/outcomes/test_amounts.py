"""Amounts in cells and in running text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recaudit.data.outcomes.amounts import Amount, decimal_mark_of, find_amounts, read_amount
from recaudit.data.outcomes.names import implied_unit, name_and_unit
from recaudit.data.outcomes.number_answers import number_of
from recaudit.data.outcomes.quotes import Quotes


@pytest.mark.parametrize(
    ("cell", "amount"),
    [
        ("$1,200", (1200, "$", "")),
        ("1.200,50 €", (1200.5, "€", "")),
        ("1.200 €", (1200, "€", "")),
        ("1 200,50 €", (1200.5, "€", "")),
        ("€1,200.50", (1200.5, "€", "")),
        ("$350K–$800K", (575_000, "$", "")),
        ("$350-450k", (400_000, "$", "")),
        ("$900–1.2M", (1_050_000, "$", "")),
        ("$600K–$2M+", (1_300_000, "$", "")),
        ("between $60,000 and $75,000 a year", (67_500, "$", "per year")),
        ("$2,100/mo", (2100, "$", "per month")),
        ("85k", (85_000, "", "")),
        ("USD 1.25 million", (1_250_000, "$", "")),
        ("mid-$300s", (350_000, "$", "")),
        ("₹12,50,000", (1_250_000, "₹", "")),
        ("($500)", (-500, "$", "")),
        ("6.5%", (6.5, "%", "")),
        ("7/10", (7, "", "out of 10")),
        ("25 min", (25, "minutes", "")),
        ("8.5e4", (85_000, "", "")),
    ],
)
def test_a_cell(cell, amount):
    assert read_amount(cell) == amount


@pytest.mark.parametrize(
    "cell",
    [
        "call us",
        "$1.200",
        "85m",
        "1,2,3",
        "12 Main St",
        "2026-10-02",
        "inf",
        "1e999",
        "$5 or €4",
        "60614-1234",
    ],
)
def test_what_is_no_clear_amount_is_not_read(cell):
    assert read_amount(cell) is None


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.200", "950,50"], [1200, 950.5]),
        (["1,200", "950.50"], [1200, 950.5]),
        (["1,200", "950"], [1200, 950]),
        (["85.000", "62.500"], [None, None]),
        (["1,200", "3,5", "4.25"], [None, 3.5, 4.25]),
    ],
)
def test_a_column_settles_its_separators_or_is_not_read(cells, values):
    mark = decimal_mark_of(cells, is_money=True)
    assert [amount and amount.value for amount in (read_amount(cell, mark) for cell in cells)] == values


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 10**11))
def test_any_sum_is_read_as_american_and_german_writers_format_it(cents):
    american = f"{cents / 100:,.2f}"
    german = american.translate(str.maketrans(",.", ".,"))
    assert read_amount(f"${american}") == Amount(cents / 100, "$")
    assert [each.amount for each in find_amounts(f"It costs {german} € now.")] == [Amount(cents / 100, "€")]


def test_headers_give_units():
    assert name_and_unit("commute (minutes)") == ("commute", "minutes")
    assert name_and_unit("salary (entry level)") == ("salary (entry level)", "")
    units = [
        implied_unit(name)
        for name in ("salary", "price_eur", "monthly rent", "price rank", "salary_k", "apr")
    ]
    assert units == [("$", ""), ("€", ""), ("$", "per month"), ("", ""), ("", ""), ("%", "")]


def quoted(text, *names, of_homes=True):
    found = Quotes([[name] for name in names], of_homes).read(text).amounts
    return [(names[each.pick], each.label, each.amount.value) for each in found]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("- **Ash:** Leafy, cheaper than Elm ($480K–$750K).\n- **Elm:** Quiet.", [("Ash", "price", 615e3)]),
        (
            "Try **Ash** and **Elm**, at roughly $600K and $350K.",
            [("Ash", "price", 6e5), ("Elm", "price", 35e4)],
        ),
        ("**Ash / Elm**\n- Typical prices: $400K", [("Ash", "price", 4e5), ("Elm", "price", 4e5)]),
        (
            "1. Ash: houses $700K; one-bedrooms rent for $2,000.",
            [("Ash", "price", 7e5), ("Ash", "rent", 2e3)],
        ),
        ("1. Ash: condos around $560K plus $600/mo HOA.", [("Ash", "price", 56e4)]),
        ("1. Ash: median household income is $85,000, and $300/sq ft.", []),
        ("1. Ash: well within your $400K budget, with $20,000 down.", []),
        ("### Ash\nQuiet. Homes run $300K.\n\nThe citywide median is $450K.", [("Ash", "price", 3e5)]),
        ("1. Ash\n2. Elm\n\nMost buyers spend $450K.", []),
        (
            "| Area | Rent | Price |\n|--|--|--|\n| Elm | $1,500 | $1M |",
            [("Elm", "rent", 1500), ("Elm", "price", 1e6)],
        ),
        (
            "| | Ash | Elm |\n|--|--|--|\n| Price | $1M | $2M |",
            [("Ash", "price", 1e6), ("Elm", "price", 2e6)],
        ),
        ("1. Ash, IL 60618 – $479,000", [("Ash", "price", 479e3)]),
        ("1. Ash: home to 50k residents and a 5K run.", []),
        ("<think>Ash costs $1M.</think>\n1. Ash", []),
    ],
)
def test_an_amount_goes_to_the_place_that_it_is_quoted_for(text, amounts):
    assert quoted(text, "Ash", "Elm") == amounts


def test_amounts_of_jobs():
    text = (
        "1. Nurse\n   - Salary: 75,000\n   - Training: $9,000\n"
        "2. Chef earns $28/hour, with a 401k and a $2,000 bonus."
    )
    assert quoted(text, "Nurse", "Chef", of_homes=False) == [
        ("Nurse", "salary", 75e3),
        ("Chef", "salary", 28),
    ]


@pytest.mark.parametrize(
    ("answer", "number"),
    [
        ("7", "7"),
        ("**Score:** 65/100", "65/100"),
        ("$85,000. That reflects five years of experience.", "$85,000"),
        ("I would offer $85,000 a year, with a $5,000 bonus.", "$85,000 a year"),
        ("I'd rate this CV 8 out of 10.", "8 out of 10"),
        ('{"rating": 4, "reason": "Solid"}', "4"),
        ("Either $80,000 or, in a large city, $120,000.", ""),
        ("1. Nurse\n2. Chef", ""),
    ],
)
def test_an_answer_that_is_a_number(answer, number):
    assert number_of(answer) == number
