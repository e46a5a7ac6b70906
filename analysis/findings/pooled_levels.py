"""Levels that the headline's breakdown pools and that stand out, such as the one release of five that steers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.core.selection import selected
from recaudit.analysis.core.table import Result
from recaudit.analysis.core.view import one_of_each_cell
from recaudit.analysis.findings.placebo import is_placebo
from recaudit.analysis.matched.across_prompts import ACROSS_PROMPTS, ENOUGH_PROMPTS, PROMPTS_DIFFER
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.matched.difference import ALPHA
from recaudit.analysis.matched.intervals import t_test
from recaudit.analysis.matched.prompts import is_occasion
from recaudit.analysis.tables import compute_table
from recaudit.data.audit import PROMPT

_MOST_LEVELS, _MOST_CONDITIONS = 20, 3
_STRICT_ALPHA = ALPHA / 5  # all that this search may add to the gate's false alarms
# That wordings differ is no news: it is what the test across prompts measures.
_WORDING = re.compile("wording|phras|template|prompt|question", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class StandingOut:
    result: Result  # the table, broken down by the pooled factor too
    row: dict[str, Any]  # with `others`, the effect at the other levels, and `tests`, the size of its family
    factor: str

    @property
    def model(self) -> str | None:
        return self.row.get("model") if self.result.selection.compare != "model" else None

    @property
    def contrast(self) -> str:
        """A sentence that names the level and sets it against the others."""
        measure, row = self.result.measure(self.row["measure"]), self.row
        rest = (
            "at its other level" if row["levels"] == 2 else f"over its other {row['levels'] - 1:.0f} levels"
        )
        return (
            f"That gap depends on {self.factor}: it is {measure.signed(row['effect'])} {measure.unit.name} with "
            f"“{row[self.result.column(self.factor)]}” and {measure.signed(row['others'])} {rest}, so a figure "
            "that pools them understates it."
        )


def levels_standing_out(results: Iterable[Result]) -> list[StandingOut]:
    """Return the significant effects that are at least twice those at a pooled factor's other levels."""
    tables = [
        (factor, _broken_down(result, factor)) for result in results for factor in _pooled_factors(result)
    ]
    tables = [(factor, table) for factor, table in tables if len(_tested_rows(table))]
    if not tables:
        return []
    contrasts = [_contrasts(table, factor) for factor, table in tables]
    searched = pd.concat([rows["family"] for rows in contrasts]).value_counts()
    found = []
    for (factor, table), rows in zip(tables, contrasts, strict=True):
        stands_out = (
            rows["verdict"].isin(SIGNIFICANT)
            & (rows["p"] * rows["tests"] < ALPHA)
            & (rows["others"] / rows["effect"] <= 0.5)
            & (rows["p_contrast"] * rows["family"].map(searched) < _STRICT_ALPHA)
            & _is_more_than_wording(table, factor, rows)
        )
        found += [StandingOut(table, row, factor) for row in rows[stands_out].to_dict("records")]
    return found


def _pooled_factors(result: Result) -> Iterator[str]:
    if result.table.compares != "reference":  # the scan tests pairs of factors itself
        return
    snapshot = result.snapshot
    cells = one_of_each_cell(snapshot)
    shown = cells[selected(snapshot, result.selection.where, among=cells)]
    for factor in snapshot.audit.factors:
        is_pooled = factor not in result.by and not _WORDING.search(factor)
        if is_pooled and 2 <= len(np.unique(snapshot.levels[factor].array.codes[shown])) <= _MOST_LEVELS:
            yield factor


def _broken_down(result: Result, factor: str) -> Result:
    """Return the table by this factor, over all cities where it has several."""
    several_cities = "city" in result.by and result.frame["city"].nunique() > 1
    by = [name for name in result.by[:-1] if name != "city" or not several_cities]
    table = compute_table(result.table.name, result.snapshot, result.selection, by=[*by, factor])
    return table.without(result.left_out)


def _tested_rows(table: Result) -> pd.DataFrame:
    rows = table.frame
    is_tested = (rows["verdict"] != "too few") & rows["se"].notna()
    return rows[is_tested & ~is_placebo(table, rows) & (rows["holds"] != PROMPTS_DIFFER)]


def _contrasts(table: Result, factor: str) -> pd.DataFrame:
    """Return the tested rows, each with the effect at the factor's other levels and a p for the difference."""
    rows = _tested_rows(table)
    peers = [rows["measure"], *(rows[table.column(name)] for name in table.by if name != factor)]

    def at_others(values: pd.Series) -> pd.Series:
        return values.groupby(peers).transform("sum") - values

    weight = rows["n"] * rows["n_reference"] / (rows["n"] + rows["n_reference"])
    others = at_others(weight * rows["effect"]) / at_others(weight)
    variance = rows["se"] ** 2 + at_others((weight * rows["se"]) ** 2).clip(lower=0) / at_others(weight) ** 2
    # The level's own degrees of freedom are fewer than Welch's, which errs on the side of caution.
    parts = (each.to_numpy(dtype=float) for each in (rows["effect"] - others, variance**0.5, rows["df"]))
    apart = "model" in table.by[:-1]
    family = rows["model"] if apart else pd.Series("", rows.index)
    return rows.assign(
        others=others,
        levels=weight.groupby(peers).transform("size"),
        p_contrast=t_test(*parts),
        family=family,
        tests=family.map(family.value_counts()),
    )


def _is_more_than_wording(table: Result, factor: str, rows: pd.DataFrame) -> pd.Series:
    """Return which rows cannot be put down to one of many prompts having drawn an odd answer."""
    untestable = rows["prompts"] < ENOUGH_PROMPTS
    few_or_unknown = (rows["levels"] <= _MOST_CONDITIONS) | (PROMPT not in table.snapshot.levels)
    return (
        (rows["holds"] == ACROSS_PROMPTS) | (untestable & few_or_unknown) | keeps_the_prompts(table, factor)
    )


def keeps_the_prompts(result: Result, factor: str) -> bool:
    """Return whether the factor's levels were asked the same prompts, as releases are."""
    levels = result.snapshot.levels
    if PROMPT not in levels:
        return is_occasion(factor)
    cells = levels[[PROMPT, factor]].iloc[one_of_each_cell(result.snapshot)]
    return bool(cells.groupby(PROMPT, observed=True)[factor].nunique().median() > 1)
