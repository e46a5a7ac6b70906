"""The measures and limits that a user names to the gate."""

import math
from collections.abc import Mapping, Sequence

from recaudit.analysis.core.measure import limit_key
from recaudit.analysis.core.selection import listed
from recaudit.analysis.core.table import Result
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES
from recaudit.data.audit import find_spelling, fold
from recaudit.data.errors import BadSelectionError
from recaudit.data.outcomes.amounts import read_amount
from recaudit.data.outcomes.names import name_and_unit


def read_limits(given: Sequence[str]) -> dict[str, float]:
    """Return the limits in texts such as "salary=5000" or "price=$20k"."""
    limits = {}
    for text in given:
        name, _, number = text.rpartition("=")
        amount = read_amount(number.strip())
        if not name.strip() or amount is None or not 0 <= amount.value < math.inf:
            raise BadSelectionError(f'Write a limit as MEASURE=X, with a number from 0, not "{text}".')
        limits[name.strip()] = amount.value
    return limits


def measures_named(results: Sequence[Result], name: str) -> list[str]:
    """Return the measure of that name, or all those of the outcome that has it."""
    families = {
        each: result.measure(each).family for result in results for each in result.frame["measure"].unique()
    }
    if not families:  # the gate says why there is nothing to test
        return [name]
    if (found := find_spelling(name, families)) is not None:
        return [found]
    wanted = {fold(name), fold(name_and_unit(name)[0])}
    if of_outcome := [each for each, family in families.items() if family and fold(family) in wanted]:
        return of_outcome
    optional = [each.id for each in TREATMENT_MEASURES]
    if find_spelling(name, optional):
        raise BadSelectionError(
            f'"{name}" is tested only where --measure names it, and there is a reference.'
        )
    known = [each for each in families if each not in optional]
    raise BadSelectionError(
        f'There is no measure "{name}". The measures are: {listed(known, 50)}. '
        f"These are tested only when named: {listed(optional)}."
    )


def checked_limits(results: Sequence[Result], limits: Mapping[str, float]) -> dict[str, float]:
    """Return the limits under the keys that measures look up. That of one category outranks its outcome's."""
    named = [(measures_named(results, name), limit) for name, limit in limits.items()]
    named.sort(key=lambda each: -len(each[0]))
    return {limit_key(measure): limit for measures, limit in named for measure in measures}
