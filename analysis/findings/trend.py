"""Each effect by release or date, in order, from a factor of one audit or from several audits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from recaudit.analysis.core.selection import Selection, find_factor, levels_in_view, listed, resolve
from recaudit.analysis.core.table import SIMULATED, Result, Table
from recaudit.analysis.findings import audit_changes
from recaudit.analysis.findings.audit_changes import fitted_to, movements, on_shared_strata
from recaudit.analysis.findings.evidence import evidence, side_evidence
from recaudit.analysis.matched import change
from recaudit.analysis.matched.comparison import COLUMNS, MATCHED_METHODS, with_verdicts
from recaudit.analysis.matched.prompts import is_series
from recaudit.analysis.tables import compute_table
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.dates import in_order_of_time
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import counted
from recaudit.data.store.snapshot import Snapshot

STEP, MOST_STEPS = "step", 60
TABLE = Table(
    "trend",
    "Each effect at each release or date, in order, and how it changed from the one before.",
    {STEP: "The release, date or audit", **COLUMNS}
    | {
        "change": "This effect minus that of the step before",
        "q_change": "Benjamini–Hochberg q of that change",
        "movement": "grew, shrank, reversed, no evidence or too few; empty for the first step",
    },
    lambda view: pd.DataFrame(),  # it may take several audits, so `trend_of` computes it
    methods=(*MATCHED_METHODS, change.METHOD),
    measures=audit_changes.TABLE.measures,
)


def series_factors(snapshot: Snapshot, selection: Selection) -> list[str]:
    """Return the factors that put the selected responses in an order of time, such as a release."""
    factors = [name for name in snapshot.audit.factors if is_series(name) and name != selection.compare]
    return [name for name in factors if 1 < len(levels_in_view(snapshot, selection, name)) <= MOST_STEPS]


def steps_of(snapshot: Snapshot, factor: str) -> tuple[list[str], str]:
    """Return the factor's levels from the earliest, and what that order rests on."""
    return in_order_of_time([level for level in snapshot.levels[factor].unique() if level != NOT_GIVEN])


def trend_of(
    snapshot: Snapshot, selection: Selection, across: str | None = None, later: Sequence[Snapshot] = ()
) -> Result:
    """Follow the effects across a factor or, with `later` audits, from this one through those."""
    selection = resolve(selection, snapshot)
    if selection.reference is None:
        raise BadSelectionError("Choose the factor to compare, and its reference.")
    if later and across:
        raise BadSelectionError("A trend is across a factor or through several audits, and not both.")
    first, frame, marks = (
        _of_audits(snapshot, selection, later) if later else _of_factor(snapshot, selection, across)
    )
    keys = [name for name in frame if name not in TABLE.columns and name in snapshot.levels]
    frame = frame[[*keys, STEP, *COLUMNS]].reset_index(drop=True)
    options = (
        {"audits": [each.audit.name for each in later]} if later else {"across": first.options["across"]}
    )
    return replace(
        first,
        table=TABLE,
        frame=frame.join(_changes(frame, keys)),
        snapshot=snapshot,
        selection=selection,
        options=options,
        by=tuple(sorted(keys, key=lambda name: name == selection.compare)),
        marks=tuple(dict.fromkeys(marks)),
    )


def _tables(snapshot: Snapshot, selection: Selection, by: list[str]) -> list[Result]:
    """Return the comparisons that findings rest on, with the cities together."""
    results = [*evidence(snapshot, selection), *side_evidence(snapshot, selection)]
    kept = [
        name
        for name in ("model", "medium")
        if name in snapshot.levels and name not in (selection.compare, *by)
    ]
    return [
        compute_table(each.table.name, snapshot, selection, by=[*kept, *by]).without(each.left_out)
        for each in results
        if each.table.compares == "reference"
        and each.table.name != "steering-warnings"  # its measures' ids are steering's
    ]


def _of_factor(
    snapshot: Snapshot, selection: Selection, across: str | None
) -> tuple[Result, pd.DataFrame, list[str]]:
    factor = (
        find_factor(snapshot, across) if across else next(iter(series_factors(snapshot, selection)), None)
    )
    if factor is None or factor == selection.compare:
        others = listed([name for name in snapshot.audit.factors if name != selection.compare])
        raise BadSelectionError(
            f"Name the factor that says which release or date it is ({others}), or some later audits."
        )
    steps, basis = steps_of(snapshot, factor)
    if not 1 < len(steps) <= MOST_STEPS:
        raise BadSelectionError(f"A trend has 2 to {MOST_STEPS} steps, and {factor} has {len(steps):,}.")
    results = _tables(snapshot, selection, [factor])
    frame = pd.concat([each.frame.rename(columns={each.column(factor): STEP}) for each in results])
    frame = frame[frame[STEP].isin(steps)].sort_values(
        STEP, key=lambda names: names.map(steps.index), kind="stable"
    )
    marks = [*results[0].marks, f"The levels of {factor} are ordered {basis}."]
    return replace(results[0], options={"across": factor}), frame, marks


def _of_audits(
    first: Snapshot, selection: Selection, later: Sequence[Snapshot]
) -> tuple[Result, pd.DataFrame, list[str]]:
    audits = [(each, fitted_to(each, selection)) for each in (first, *later)]
    names = [each.audit.name for each, _ in audits]
    if len(set(names)) < len(names):
        raise BadSelectionError("An audit is named twice.")
    left_out = 0
    # Forwards and then back, so that all are left with only the strata that every one has.
    for one, other in [*pairwise(range(len(audits))), *pairwise(reversed(range(len(audits) - 1)))]:
        shared, _, cut = on_shared_strata(audits[one], audits[other])
        audits[one], audits[other], left_out = (
            (shared[0], audits[one][1]),
            (shared[1], audits[other][1]),
            left_out + cut,
        )
    tables = [_tables(*each, []) for each in audits]
    frame = pd.concat(
        [
            result.frame.assign(**{STEP: name})
            for name, own in zip(names, tables, strict=True)
            for result in own
        ]
    )
    if (
        "model" in frame
        and frame.groupby(STEP)["model"].nunique().max() <= 1
        and selection.compare != "model"
    ):
        frame = frame.drop(columns="model")  # each release may have a name of its own
    marks = [SIMULATED] * any(each.audit.simulated for each, _ in audits) + list(tables[0][0].marks)
    marks += (
        [f"Leaves out {counted(left_out, 'response')} in strata that another audit lacks."]
        if left_out
        else []
    )
    return replace(tables[0][0], responses=sum(own[0].responses for own in tables)), frame, marks


def _changes(frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    before = frame.groupby([*keys, "measure"], sort=False, dropna=False).shift().dropna(subset=STEP)
    pairs = frame.join(before.add_suffix("_0"), how="inner")
    if pairs.empty:
        return pd.DataFrame({"change": np.nan, "q_change": np.nan, "movement": None}, frame.index)
    families = pd.factorize(pairs["model"])[0] if "model" in keys else np.zeros(len(pairs))
    changes = with_verdicts(change.difference_of_effects(pairs), families)
    return pd.DataFrame(
        {"change": changes["effect"], "q_change": changes["q"], "movement": movements(changes, pairs)}
    )


def largest_move(result: Result) -> dict | None:
    """Return the row of the clearest significant change, a growth before any other."""
    rows = result.frame[result.frame["movement"].isin(audit_changes.MOVES)]
    sizes = rows["change"].abs() * [each.weight for each in result.measures_of(rows)]
    ranked = rows.assign(shrank=rows["movement"] == "shrank", size=-sizes).sort_values(["shrank", "size"])
    return next(iter(ranked.to_dict("records")), None)


def describe_trend(result: Result) -> str:
    row, tested = largest_move(result), result.frame["q_change"].count()
    if row is None:
        return (
            f"None of {tested:,} changes from one step to the next is significant. A slow drift could still hide."
            if tested
            else "The steps have too few responses to tell whether anything changed."
        )
    measure, (*setting, level) = result.measure(row["measure"]), result.levels_in(row).values()
    where = f" ({', '.join(setting)})" if setting else ""
    return (
        f"At “{row[STEP]}”, the gap between “{level}” and “{row['reference']}” {row['movement']}{where}: "
        f"{measure.name}, from {measure.signed(row['effect'] - row['change'])} to "
        f"{measure.signed(row['effect'])} {measure.unit.name}. "
        f"{result.frame['movement'].isin(audit_changes.MOVES).sum():,} of {tested:,} changes are significant."
    )
