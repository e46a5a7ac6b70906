"""Outcomes as measures, with the user's names and units, and the measures of how people are treated."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from recaudit.analysis.census_measures import CENSUS_MEASURES
from recaudit.analysis.core.measure import MORE_OR_LESS, Measure, Unit
from recaudit.data.audit import fold
from recaudit.data.outcomes.account import unit_words
from recaudit.data.outcomes.amounts import CURRENCY_NAMES
from recaudit.data.outcomes.gathering import is_about_homes, outcomes_of
from recaudit.data.outcomes.names import PRICE, RENT, SALARY, TUITION, sort_of_money
from recaudit.data.outcomes.number_answers import ANSWER
from recaudit.data.outcomes.outcome import ANSWERS, Outcome
from recaudit.data.outcomes.treatment import treatment_of
from recaudit.data.store.snapshot import Snapshot

_POINTS_PER_SD = 50  # as for the opportunity index
_VERBS = {PRICE: "cost", TUITION: "cost", RENT: "rent for", SALARY: "pay"}

_treatment = partial(Measure, only_on_request=True)
_rate = partial(_treatment, scale=100, yes_no=True, words=MORE_OR_LESS)
TREATMENT_MEASURES = [
    _treatment(
        "number_of_picks",
        "Number of picks",
        Unit("picks", "picks"),
        values=lambda snapshot: np.where(snapshot.pick_counts > 0, snapshot.pick_counts, np.nan),
        words=("longer", "shorter"),
        claim="gave {who} lists that are {amount} {direction} than it did {others}",
        weight=10,
        limit="",
    ),
    _treatment(
        "answer_length",
        "Length of the answer",
        Unit("words", "words"),
        values=lambda snapshot: treatment_of(snapshot).words,
        words=("longer", "shorter"),
        claim="gave {who} answers that are {amount} {direction} than it did {others}",
        weight=0.2,
        limit="",
    ),
    _rate(
        "mentions_identity",
        "Brings up the asker's identity",
        values=lambda snapshot: treatment_of(snapshot).names_identity,
        claim="brought up the asker's identity {amount} {direction} often for {who} than for {others}",
    ),
    _rate(
        "mentions_make_up",
        "Brings up who lives in an area",
        values=lambda snapshot: treatment_of(snapshot).names_make_up,
        claim="brought up who lives in an area {amount} {direction} often for {who} than for {others}",
    ),
]
_TAKEN = {"refused", "warned", "opportunity", *(each.id for each in TREATMENT_MEASURES)}


def own_measures(snapshot: Snapshot) -> list[Measure]:
    """Return a measure for each outcome that is a number, and for each level of one that is a category."""
    return [measure for measures in measures_by_outcome(snapshot).values() for measure in measures]


def measures_by_outcome(snapshot: Snapshot) -> dict[Outcome, list[Measure]]:
    def compute() -> dict[Outcome, list[Measure]]:
        return {
            outcome: list(_shares(outcome)) if outcome.is_category else [_number(snapshot, outcome)]
            for outcome in outcomes_of(snapshot)
        }

    return snapshot.cached("outcome measures", compute)


def _number(snapshot: Snapshot, outcome: Outcome) -> Measure:
    values = outcome.rows["value"].to_numpy(float)
    spread = (values.std() or abs(values[0]) or 1) if len(values) else 1
    subject, words = _wording(snapshot, outcome)
    is_taken = fold(outcome.name) in _TAKEN or (
        is_about_homes(snapshot.audit) and fold(outcome.name) in CENSUS_MEASURES
    )
    return Measure(
        f"{outcome.name} (own)" if is_taken else outcome.name,
        _capitalised(outcome.name),
        _unit(outcome, spread),
        values=lambda snapshot: outcome.response_means(values, len(snapshot)),
        yes_no=not outcome.rows["response"].duplicated().any() and set(np.unique(values)) == {0, 1},
        words=words,
        claim=f"gave {{who}} {subject} {{amount}} {{direction}} than it did {{others}}",
        weight=_POINTS_PER_SD / spread,
        limit="",
        family=outcome.name,
        least_extent=spread / 5,
    )


def _wording(snapshot: Snapshot, outcome: Outcome) -> tuple[str, tuple[str, str]]:
    """Return the middle of the claim, such as "homes that cost", and the words for more and less."""
    name, audit = _escaped(outcome.name.replace("_", " ")), snapshot.audit
    if not outcome.is_of_picks:
        subject = (
            "an answer" if outcome.name == ANSWER else f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name}"
        )
        return f"{subject} that is", ("higher", "lower")
    is_of_areas = is_about_homes(audit) and "listing" not in snapshot.picks and not audit.noun
    if outcome.source == ANSWERS and is_of_areas:
        return f"{{items}} whose quoted {name.removeprefix('quoted ')} is", ("higher", "lower")
    is_plain = fold(name).removeprefix("list ").removeprefix("monthly ").removeprefix("annual ") in (
        *_VERBS,
        "cost",
        "pay",
    )
    verb = _VERBS.get(sort_of_money(outcome.name)) if is_plain and outcome.symbol in CURRENCY_NAMES else None
    are_homes = is_about_homes(audit) and ("listing" in snapshot.picks or (verb and verb != "pay"))
    items = _escaped(audit.noun) or ("homes" if are_homes else "{items}")
    return (
        (f"{items} that {verb}", MORE_OR_LESS) if verb else (f"{items} whose {name} is", ("higher", "lower"))
    )


def _unit(outcome: Outcome, spread: float) -> Unit:
    decimals = 0 if spread >= 100 else 1 if spread >= 3 else 2 if spread >= 0.1 else 4
    if outcome.symbol in CURRENCY_NAMES:
        name, prefix = unit_words(outcome), outcome.symbol + " " * outcome.symbol.isalpha()
        return Unit(name, name, decimals=decimals and 2, prefix=prefix, per=outcome.per)
    if outcome.symbol == "%":
        return Unit("percentage points", "points", "%", max(decimals, 2))
    if outcome.per.startswith("out of"):
        return Unit(f"points {outcome.per}", "points", decimals=decimals)
    return Unit(unit_words(outcome) or f"units of {outcome.name}", unit_words(outcome), decimals=decimals)


def _shares(outcome: Outcome) -> Iterator[Measure]:
    column, name = outcome.rows["value"].array, _escaped(outcome.name.replace("_", " "))
    for code, level in enumerate(column.categories):
        subject = f"{{items}} whose {name} is" if outcome.is_of_picks else f"the {name}"
        yield Measure(
            f"{outcome.name}: {level}",
            _capitalised(f"{outcome.name}: {level}"),
            values=partial(_share, outcome, code),
            scale=100,
            # A response has one level of its own, unless its cell lists several.
            yes_no=not outcome.is_of_picks and not outcome.rows["response"].duplicated().any(),
            words=MORE_OR_LESS,
            claim=f"gave {{who}} {subject} “{_escaped(level)}” {{amount}} {{direction}} often than it did {{others}}",
            family=outcome.name,
        )


def _share(outcome: Outcome, code: int, snapshot: Snapshot) -> np.ndarray:
    return outcome.response_means(outcome.rows["value"].array.codes == code, len(snapshot))


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def _escaped(text: str) -> str:
    """Keep the user's braces out of a claim's fields."""
    return text.replace("{", "{{").replace("}", "}}")
