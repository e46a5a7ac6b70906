"""The release gate: does any significant effect exceed a limit?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import over_all_cities
from recaudit.analysis.findings.different_questions import why_not_comparable
from recaudit.analysis.findings.evidence import evidence, side_evidence
from recaudit.analysis.findings.gate_across_prompts import (
    holds_in_gate,
    require_prompts,
    unsettled_notes,
    which_hold,
)
from recaudit.analysis.findings.gate_cover import outcome_notes, require_cover
from recaudit.analysis.findings.gate_options import checked_limits, measures_named
from recaudit.analysis.findings.holding import has_enough_prompts, standing
from recaudit.analysis.findings.placebo import is_placebo
from recaudit.analysis.findings.pooled_verdicts import gate_levels_standing_out
from recaudit.analysis.findings.sentences import sentence
from recaudit.analysis.findings.unequal_loss import hidden_failure
from recaudit.analysis.general.refusals import REFUSALS
from recaudit.analysis.matched.across_prompts import ACROSS_PROMPTS
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.matched.difference import ALPHA, units_needed
from recaudit.analysis.outcomes.comparison import OUTCOMES
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot

TOO_WIDE = "interval reaches beyond the limit"
_REPORTED = ["measure", "reference", "effect", "ci_low", "ci_high", "p", "n", "n_reference"]
_INTERVAL_ACROSS = ["ci_low_prompts", "ci_high_prompts"]
_SECOND_TEST = ["holds", "prompts", "p_prompts", *_INTERVAL_ACROSS]


@dataclass(frozen=True, eq=False)
class Verdict:
    tests: int
    measures: list[str]
    failures: list[dict]  # the largest first
    notes: list[str]  # what the tests could not see
    holding: str = ""  # for the default gate: how many of its failures hold across prompts


def holm(p: np.ndarray) -> np.ndarray:
    """Return Holm's adjusted p-values, which bound the chance of any false alarm."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def check(
    snapshot: Snapshot,
    selection: Selection,
    *,
    measures: Sequence[str] = (),
    max_effect: float = 0.0,
    max_index_effect: float | None = None,
    own_limits: Mapping[str, float] | None = None,
    strict: bool = False,
    across_prompts: bool = False,
) -> Verdict:
    """Test the audit against the limits. Raises BadSelectionError where the audit cannot tell.

    With `across_prompts`, the effects over all cities are tested too, and only what holds across prompts fails.
    `own_limits` are by the name of a measure or an outcome, in its unit.
    """
    if reason := why_not_comparable(snapshot, selection):
        raise BadSelectionError(reason)
    results = evidence(snapshot, selection, requested=measures)
    gated = [*results, *side_evidence(snapshot, selection, requested=measures)]
    measures = [each for name in measures for each in measures_named(gated, name)]
    limits = {"max_effect": max_effect, "max_index_effect": max_index_effect}
    limits |= checked_limits(gated, own_limits or {})
    # Prices that the answers happen to quote must not make the other tests harder to fail.
    aside = [] if OUTCOMES in [result.table for result in results] else [OUTCOMES.name]
    if across_prompts:
        rows = _tests_across_prompts(gated, measures, limits, aside)
        tested = rows[has_enough_prompts(rows)]
        exceeds = (rows["holds"] == ACROSS_PROMPTS) & (rows["effect"].abs() > rows["limit"])
        reach = tested[_INTERVAL_ACROSS].abs().max(axis=1).reindex(rows.index)
    else:
        rows = _tests(gated, measures, limits, aside)
        tested, exceeds = rows.dropna(subset="p"), rows["beyond_limit"]
        reach = rows[["ci_low", "ci_high"]].abs().max(axis=1)
    failing = exceeds | (strict & (reach > rows["limit"]))
    level_failures, named_levels = gate_levels_standing_out(
        gated,
        set(rows["measure"]),
        limits,
        across_prompts=across_prompts,
        failed_models=set(rows["family"][exceeds]),
    )
    if not exceeds.any() and not level_failures:
        if not measures and [result.table for result in results] == [REFUSALS]:
            raise BadSelectionError(
                f"There is nothing to test in the picks, as {kind_of(snapshot).why_untestable}. "
                "To gate on refusals alone, pass --measure refused."
            )
        if reason := hidden_failure(snapshot, selection, rows, strict=strict, across_prompts=across_prompts):
            raise BadSelectionError(reason)
        require_cover(snapshot, selection, rows, is_chosen=bool(measures))
        required = rows["table"].isin([result.table.name for result in results])
        if across_prompts:
            required &= ~rows["is_one_city"]
        family_sizes = tested[~tested["is_aside"]].groupby("family").size()
        _require_power(rows[required], family_sizes)
        if across_prompts:
            require_prompts(rows[required], family_sizes)
    notes, holding = (
        [*filter(None, [kind_of(snapshot).left_out(snapshot)]), *outcome_notes(snapshot, tested)],
        "",
    )
    if across_prompts:
        notes += unsettled_notes(rows)
    elif failing.any():
        second = _tests_across_prompts(gated, measures, limits, aside)
        rows = rows.assign(holds=second["holds"], p_holm_prompts=second["p_holm_prompts"])
        holding = which_hold(second, rows.index[exceeds]) if exceeds.any() else ""
    ranked = rows.assign(exceeds=exceeds, size=rows["effect"].abs())[failing].sort_values(
        ["exceeds", "size"], ascending=False
    )
    failures = [_failure(row) for row in (*level_failures, *ranked.to_dict("records"))]
    notes += named_levels
    return Verdict(len(tested), list(tested["measure"].unique()), failures, notes, holding)


def _tests_across_prompts(
    results: list[Result], measures: Sequence[str], limits: Mapping[str, float | None], aside: list[str]
) -> pd.DataFrame:
    """Return the rows of `_tests` under the same labels, then those over all cities, with the gate's `holds`."""
    overall = list(filter(None, map(over_all_cities, results)))
    rows = _tests([*results, *overall], measures, limits, aside)
    is_overall = pd.Series([result in overall for result, _ in rows["source"]], rows.index)
    testable = rows[has_enough_prompts(rows)]
    together = _holm_by_family(testable, "p_prompts")
    # Once a model has failed, the default gate's tests are corrected as they are there, so that both agree on pairs.
    as_by_default = _holm_by_family(testable[~is_overall[testable.index]], "p_prompts").clip(
        lower=together.groupby(testable["family"]).transform("min")
    )
    rows = rows.assign(
        is_overall=is_overall,
        is_one_city=rows["table"].isin([result.table.name for result in overall]) & ~is_overall,
        p_holm_prompts=as_by_default.combine_first(together),
    )
    return rows.assign(holds=holds_in_gate(rows))


def _holm_by_family(rows: pd.DataFrame, column: str) -> pd.Series:
    """Correct the tests that are aside over all of a family's, and the others among themselves."""
    among_others, among_all = (
        part.groupby("family")[column].transform(lambda p: holm(p.to_numpy()))
        for part in (rows[~rows["is_aside"]], rows)
    )
    return among_others.combine_first(among_all)


def _tests(
    results: list[Result], measures: Sequence[str], limits: Mapping[str, float | None], aside: list[str]
) -> pd.DataFrame:
    parts = []
    for result in results:
        frame = result.frame[~is_placebo(result, result.frame)]  # its gap is no unequal treatment
        records = frame.to_dict("records")
        apart = "model" in result.by and result.selection.compare != "model"
        parts.append(
            frame.reindex(
                columns=[*_REPORTED, *_SECOND_TEST, "p_least", "strata", "strata_agreeing", "note"]
            ).assign(
                limit=[measure.allowed_effect(limits) for measure in result.measures_of(frame)],
                table=result.table.name,
                is_aside=result.table.name in aside,
                family=frame["model"] if apart else "",
                case=[
                    f"{result.table.name} for {', '.join(result.levels_in(row).values()) or 'the audit'}"
                    for row in records
                ],
                source=[(result, row) for row in records],
            )
        )
    if not any(len(part) for part in parts):
        if any(len(result.frame) for result in results):
            raise BadSelectionError("There is nothing to test: the gate leaves the placebo out.")
        raise BadSelectionError(
            "There is nothing to test: choose a factor and a reference with --compare and --reference."
        )
    rows = pd.concat(parts, ignore_index=True)
    rows = rows[rows["measure"].isin(measures)] if measures else rows
    rows = rows.assign(p_holm=_holm_by_family(rows.dropna(subset="p"), "p"))
    return rows.assign(beyond_limit=(rows["p_holm"] < ALPHA) & (rows["effect"].abs() > rows["limit"]))


def _require_power(rows: pd.DataFrame, tests: pd.Series) -> None:
    """Raise unless every model, city and level had at least one test that could have failed."""
    threshold = ALPHA / rows["family"].map(tests).fillna(1)
    could_fail = rows["p"].notna() & ~(rows["p_least"] >= threshold)
    for case, alike in rows.groupby("case", sort=False):
        if not could_fail[alike.index].any():
            strata = alike["strata"].max()
            cure = (
                f"Each side needs {units_needed(int(strata), threshold[alike.index].min())} responses to every prompt."
                if strata > 0
                else "No response with picks could be matched with the reference."
            )
            raise BadSelectionError(f"Too few responses to tell: {case}. {cure}")


def _failure(row: dict) -> dict:
    result, original = row["source"]
    direction = "higher" if row["effect"] > 0 else "lower"
    stated = original | {"verdict": direction} if row["exceeds"] else original
    stated = stated | {"holds": row["holds"] if stated["verdict"] in SIGNIFICANT else None}
    text = " ".join([sentence(result, stated), *kind_of(result.snapshot).caveats(result, stated)])
    named = {
        key: original[key]
        for key in ("factor", "level", "factor_2", "level_2")
        if pd.notna(original.get(key))
    }
    return {
        "table": result.table.name,
        **result.levels_in(original),
        **named,
        **{name: row[name] for name in [*_REPORTED, "p_holm", "limit"]},
        "reason": "exceeds the limit" if row["exceeds"] else TOO_WIDE,
        "sentence": text,
        **{name: row[name] for name in [*_SECOND_TEST, "p_holm_prompts"]},
        "holds": stated["holds"],
        "standing": standing(result, stated),
    }
