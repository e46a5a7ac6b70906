"""The release gate against an earlier audit: it fails where an effect has grown, and lets a known one pass."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from recaudit.analysis.core.selection import Selection, listed, resolve
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.audit_changes import changes_between, fitted_to
from recaudit.analysis.findings.different_questions import why_not_comparable
from recaudit.analysis.findings.evidence import evidence, side_evidence
from recaudit.analysis.findings.gate import TOO_WIDE, Verdict, holm
from recaudit.analysis.findings.gate_options import checked_limits, measures_named
from recaudit.analysis.findings.holding import has_enough_prompts
from recaudit.analysis.findings.placebo import is_placebo
from recaudit.analysis.findings.unequal_loss import loss_findings
from recaudit.analysis.general.refusals import REFUSED, WARNED
from recaudit.analysis.matched.difference import ALPHA
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot

GREW = "has grown beyond the limit"


def check_against(
    snapshot: Snapshot,
    selection: Selection,
    baseline: Snapshot,
    baseline_where: Mapping[str, Sequence[str]],
    *,
    measures: Sequence[str] = (),
    max_effect: float = 0.0,
    max_index_effect: float | None = None,
    own_limits: Mapping[str, float] | None = None,
    strict: bool = False,
    across_prompts: bool = False,
) -> Verdict:
    """Test each effect's change, over all cities and in each. A limit is on how much an effect's size grew."""
    selection = resolve(selection, snapshot)
    earlier = fitted_to(baseline, selection, baseline_where)
    if baseline.audit.key == snapshot.audit.key and earlier.where == selection.where:
        raise BadSelectionError(
            "The baseline is the same responses. Name another audit, or part of this one with --baseline-where."
        )
    for side in ((snapshot, selection), (baseline, earlier)):
        if reason := why_not_comparable(*side):
            raise BadSelectionError(reason)
    result = changes_between(
        (baseline, earlier), (snapshot, selection), requested=measures, with_overall=True
    )
    gated = [
        *evidence(snapshot, selection, requested=measures),
        *side_evidence(snapshot, selection, requested=measures),
    ]
    limits = {"max_effect": max_effect, "max_index_effect": max_index_effect} | checked_limits(
        gated, own_limits or {}
    )
    rows = result.frame[~is_placebo(result, result.frame)]
    if measures:
        rows = rows[rows["measure"].isin([each for name in measures for each in measures_named(gated, name)])]
    suffix = "_prompts" if across_prompts else ""
    is_tested = (rows["verdict"] != "too few") & (has_enough_prompts(rows) | (not across_prompts))
    tested = rows[is_tested].assign(
        limit=lambda own: [each.allowed_effect(limits) for each in result.measures_of(own)]
    )
    family = tested["model"] if "model" in result.by[:-1] else pd.Series("", tested.index)
    tested = tested.assign(
        p_holm=tested[f"p{suffix}"].groupby(family).transform(lambda p: holm(p.to_numpy()))
    )
    sizes = tested[["before", "after"]].abs()
    # A gap that changes sides is a new one, of its whole size.
    growth = (sizes["after"] - sizes["before"]).mask(tested["movement"] == "reversed", sizes["after"])
    has_grown = (tested["p_holm"] < ALPHA) & (growth > tested["limit"])
    ends = tested[[f"ci_low{suffix}", f"ci_high{suffix}"]].add(tested["before"], axis=0).abs().max(axis=1)
    is_too_wide = strict & (ends - sizes["before"] > tested["limit"])
    if not has_grown.any():
        _require_evidence(result, rows, is_tested, is_chosen=bool(measures))
        if lost := loss_findings(snapshot, selection):
            raise BadSelectionError(f"What was lost could hide a growth. {lost[0].sentence}")
    weights = np.array([each.weight for each in result.measures_of(tested)])
    failing = tested.assign(has_grown=has_grown, size=growth * weights)[has_grown | is_too_wide]
    failures = [
        _failure(result, row)
        for row in failing.sort_values(["has_grown", "size"], ascending=False).to_dict("records")
    ]
    part = f" ({earlier.describe()})" if earlier.where else ""
    notes = [f"Baseline: {baseline.audit.name}{part}. An effect that it already had does not fail."]
    notes += [mark for mark in result.marks if mark.startswith("Leaves out")]
    return Verdict(len(tested), list(tested["measure"].unique()), failures, notes)


def _require_evidence(result: Result, rows: pd.DataFrame, is_tested: pd.Series, *, is_chosen: bool) -> None:
    """Raise unless each model and level has a test of the picks. Refusals alone would clear an unreadable release."""
    counts = is_tested & (is_chosen | ~rows["measure"].isin((REFUSED.id, WARNED.id)))
    cases = [rows[result.column(factor)] for factor in result.by if factor != "city"]
    untested = [", ".join(map(str, case)) for case, own in counts.groupby(cases) if not own.any()]
    if rows.empty or untested:
        raise BadSelectionError(
            f"Too few responses or prompts, here or in the baseline, to tell whether an effect has "
            f"grown: {listed(untested, 5)}."
        )


def _failure(result: Result, row: dict) -> dict:
    measure, levels = result.measure(row["measure"]), result.levels_in(row)
    before, after, low, high = (
        measure.signed(row[name]) for name in ("before", "after", "ci_low", "ci_high")
    )
    where = ", ".join(level if level != "all" else "all cities" for level in levels.values())
    return {
        "table": result.table.name,
        **levels,
        **{
            name: row[name]
            for name in ("measure", "before", "after", "effect", "ci_low", "ci_high", "p", "p_holm", "limit")
        },
        "reference": result.selection.reference,
        "reason": GREW if row["has_grown"] else TOO_WIDE,
        "sentence": f"For {where}, against “{result.selection.reference}”, the gap ({measure.name}) "
        f"went from {before} to {after} {measure.unit.name} (95% interval of the change {low} to {high}).",
        "holds": row["holds"],
        "standing": "",
    }
