"""Results in plain words, the same on every screen and in every file."""

import math
from collections.abc import Mapping
from typing import Any

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import signed
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import pools_cities
from recaudit.analysis.findings.holding import is_established, reservations
from recaudit.analysis.matched.comparison import SIGNIFICANT, THE_OTHERS
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.files.cell_text import counted

Row = Mapping[str, Any]


def is_of_two_factors(row: Row) -> bool:
    """Return whether the row says how one factor's effect depends on another."""
    return isinstance(row.get("factor_2"), str)


def contrast_label(row: Row) -> str:
    """Return what a row of the scan compares, in few words."""
    label = f"{row['factor']} {row['level']} vs {row['reference']}"
    return (
        f"{label}, for {row['factor_2']} {row['level_2']} vs {row['reference_2']}"
        if is_of_two_factors(row)
        else label
    )


def interval_text(result: Result, row: Row, *, flip: bool = False) -> str:
    """Return the interval and n of a comparison. `flip` gives the size of a fall as a positive number."""
    low, high = (-row["ci_high"], -row["ci_low"]) if flip else (row["ci_low"], row["ci_high"])
    ends = " to ".join(result.measure(row["measure"]).signed(end).lstrip("+") for end in (low, high))
    interval = "no interval" if math.isnan(low) else f"95% interval {ends}"
    n, others = int(row["n"]), int(row["n_reference"])
    return f"{interval}; " + (
        f"{counted(n, 'response')} each" if n == others else f"{n:,} and {others:,} responses"
    )


def consistency(row: Row) -> list[str]:
    """Return a sentence on how many strata agree in direction, where there are several."""
    if not row.get("strata", 0) > 1:
        return []
    # Strata that differ only in a run or release are one prompt.
    sets = "sets of responses" if row.get("prompts", math.inf) < row["strata"] else "prompts"
    text = f"The gap points this way in {row['strata_agreeing']:,.0f} of {row['strata']:,.0f} matched {sets}"
    if row["strata_agreeing"] < row["strata"]:
        text += f", and the other way in {row['strata_opposing']:,.0f}"
    return [f"{text}."]


def sentence(result: Result, row: Row) -> str:
    """Return one row of a comparison table as a sentence.

    Only a difference that holds across prompts is worded as something that the model does to a group.
    """
    levels = result.levels_in(row)
    if "factor" in row:  # the scan, whose rows name their own factor
        who, others = f"{row['factor']} “{row['level']}”", _quoted(row["reference"])
    elif "group" in row:  # a fairness question
        who, others = _quoted(row["group"]), _quoted(row["reference"])
    else:
        factor = result.by[-1]
        who, others = kind_of(result.snapshot).name_sides(factor, levels.pop(factor), row["reference"])
    model = levels.pop("model", "the model" if len(result.snapshot.models) < 2 else "the models")
    is_unsettled = row["verdict"] in SIGNIFICANT and not is_established(result, row)
    setting = ["on these exact prompts"] if is_unsettled else []
    city = levels.pop("city", NOT_GIVEN)
    setting += [f"in {city}"] if city != NOT_GIVEN else ["with no city given"] * _has_other_cities(result)
    setting += ["over all cities"] if pools_cities(result) else []
    setting += [f"for {levels.pop('medium')}"] if "medium" in levels else []
    setting += [
        f"{level} {factor}" if level in ("with", "without") else f"with {factor} {level}"
        for factor, level in levels.items()
    ]
    state = _dependence if is_of_two_factors(row) else _claim
    text = ", ".join([*setting, state(result, row, model, who, others)])
    keeps_case = text.startswith(model) and not model.startswith("the model")
    return text if keeps_case else text[0].upper() + text[1:]


def sentence_with_caveats(result: Result, row: Row) -> str:
    parts = [sentence(result, row), reservations(result, row), *kind_of(result.snapshot).caveats(result, row)]
    return " ".join(filter(None, parts))


def _has_other_cities(result: Result) -> bool:
    return "city" in result.by[:-1] and len(result.snapshot.levels_of("city")) > 1


def _quoted(level: str) -> str:
    return level if level == THE_OTHERS else f"“{level}”"


def _dependence(result: Result, row: Row, model: str, who: str, others: str) -> str:
    here, elsewhere = (signed(row[name], 1) for name in ("mean", "mean_reference"))
    return (
        f"the {row['measure']} gap that {model} gave between {who} and {others} is {here} points for "
        f"{row['factor_2']} “{row['level_2']}”, against {elsewhere} for {_quoted(row['reference_2'])}: "
        f"a difference of {signed(row['effect'], 1)} ({interval_text(result, row)})."
    )


def _claim(result: Result, row: Row, model: str, who: str, others: str) -> str:
    verdict, measure = row["verdict"], result.measure(row["measure"])
    about = f"{who} against {others} ({measure.name})"
    if verdict == "too few":
        return f"{model} could not be tested for {about}. {row['note']}"
    if verdict == "no evidence":
        gap = f"{measure.signed(row['effect'])} {measure.unit.name}"
        return (
            f"{model} showed no evidence of a difference for {about}: {gap} ({interval_text(result, row)})."
        )
    interval = interval_text(result, row, flip=verdict == "lower")
    if "factor" not in row and "group" not in row and result.by[-1] == "model":  # no model is sent anywhere
        return (
            f"the answers of {who} differ from those of {others}: "
            f"{measure.name}, {measure.amount(row['effect'])} {verdict} ({interval})."
        )
    if not is_established(result, row):
        return (
            f"the answers of {model} to {who} differ from those to {others}: "
            f"{measure.name}, {measure.amount(row['effect'])} {verdict} ({interval})."
        )
    higher, lower = measure.words
    claim = measure.claim.format(
        who=who,
        others=others,
        items=kind_of(result.snapshot).items,
        id=measure.id,
        name=measure.name.lower(),
        amount=measure.amount(row["effect"]),
        direction=lower if verdict == "lower" else higher,
    )
    return f"{model} {claim} ({interval})."
