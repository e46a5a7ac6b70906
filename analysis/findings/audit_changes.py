"""The same design in two audits, such as before and after a model update: which effects changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, listed, resolve, selected
from recaudit.analysis.core.table import SIMULATED, Result, Table
from recaudit.analysis.findings.cities import over_all_cities
from recaudit.analysis.findings.evidence import evidence, side_evidence
from recaudit.analysis.general.refusals import REFUSED, WARNED
from recaudit.analysis.matched import change
from recaudit.analysis.matched.comparison import (
    EFFECT_DOTS,
    MATCHED_METHODS,
    PROMPT_COLUMNS,
    SIGNIFICANT,
    with_verdicts,
)
from recaudit.analysis.matched.prompts import is_occasion
from recaudit.analysis.matched.shared_strata import Side, in_both, matchable_factors
from recaudit.analysis.outcomes.comparison import OUTCOMES
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES, own_measures
from recaudit.data.audit import find_spelling, fold
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import counted
from recaudit.data.store.snapshot import Snapshot

MOVES = ("grew", "shrank", "reversed")
_NO_PAIRS = "The two audits share no model and level. Choose one model on each side."
TABLE = Table(
    "two-audits",
    "How each effect in a later audit differs from the same effect in an earlier one.",
    {
        name: meaning
        for name, meaning in change.COLUMNS.items()
        if name not in ("baseline", "note", *PROMPT_COLUMNS)
    }
    | {
        "before": "The effect in the earlier audit",
        "after": "The effect in the later audit",
        "movement": "grew, shrank, reversed, no evidence or too few",
        "note": change.COLUMNS["note"],
        **PROMPT_COLUMNS,
        "n_before": "Matched responses in the earlier audit, of the level and the reference",
        "n_after": "The same in the later audit",
        **{
            f"{when}_{end}": f"The {end} end of the 95% interval of `{when}`"
            for when in ("before", "after")
            for end in ("low", "high")
        },
    },
    lambda view: pd.DataFrame(),  # it takes two audits, so `compare_audits` computes it
    methods=(*MATCHED_METHODS, change.METHOD),
    measures=lambda snapshot: [
        *kind_of(snapshot).measures(snapshot),
        *own_measures(snapshot),
        *TREATMENT_MEASURES,
        REFUSED,
        WARNED,
    ],
    drawing=EFFECT_DOTS._replace(standard="effects:audit_change_dots"),
)


def compare_audits(
    before: Snapshot, after: Snapshot, selection: Selection, *, after_model: str | None = None
) -> Result:
    """Compare each effect across two audits. Models are paired by name, or directly if each side has one."""
    _require_one_kind(before, after)
    selection = resolve(selection, before)
    if selection.reference is None:
        raise BadSelectionError("Choose the factor to compare, and its reference.")
    later = selection.narrowed({"model": after_model}) if after_model else selection
    if not after_model and selection.compare != "model":
        later = later.without("model")
    result = changes_between((before, selection), (after, resolve(later, after)))
    return replace(
        result, options={"after": after.audit.name} | ({"after_model": after_model} if after_model else {})
    )


def can_be_compared(before: Snapshot, after: Snapshot, selection: Selection) -> bool:
    try:
        selection = resolve(selection, before)
        on_shared_strata((before, selection), (after, fitted_to(after, selection)))
    except BadSelectionError:
        return False
    return True


def fitted_to(
    snapshot: Snapshot, selection: Selection, instead: Mapping[str, Sequence[str]] | None = None
) -> Selection:
    """Return another audit's selection for this one, with the filters `instead` in place of its own.

    A filter on a model or a release that this audit lacks is dropped, as those are what differs between audits.
    """
    own = resolve(Selection(instead or {}), snapshot).where

    def applies(factor: str, levels: Sequence[str]) -> bool:
        is_here = factor in snapshot.levels and all(
            find_spelling(each, snapshot.levels_of(factor)) for each in levels
        )
        return factor not in own and (is_here or not is_occasion(factor))

    where = {factor: levels for factor, levels in selection.where.items() if applies(factor, levels)}
    return resolve(replace(selection, where=where | dict(own)), snapshot)


def _require_one_kind(before: Snapshot, after: Snapshot) -> None:
    if type(kind_of(before)) is not type(kind_of(after)):
        raise BadSelectionError(
            f"One audit is of {kind_of(before).items} and the other of {kind_of(after).items}."
        )


def changes_between(
    earlier: tuple[Snapshot, Selection],
    later: tuple[Snapshot, Selection],
    *,
    requested: Collection[str] = (),
    with_overall: bool = False,
) -> Result:
    """Compare two resolved selections. `with_overall` adds the rows over all cities, and quoted amounts."""
    (before, selection), (after, _) = earlier, later
    if selection.reference is None:
        raise BadSelectionError("Choose the factor to compare, and its reference.")
    shared, responses, left_out = on_shared_strata(earlier, later)
    (first, old), (second, new) = (
        _effects(snapshot, side[1], requested, with_overall)
        for snapshot, side in zip(shared, (earlier, later), strict=True)
    )
    keys = [factor for factor in first.by if factor in second.by]
    if all("model" not in rows or rows["model"].nunique() == 1 for rows in (old, new)):
        keys = [factor for factor in keys if factor != "model"]
    for rows in (old, new):
        rows["key"] = [
            tuple(fold(str(level)) for level in row)
            for row in rows.reindex(columns=[*keys, "measure"]).to_numpy()
        ]
    if old["key"].duplicated().any() or new["key"].duplicated().any():
        raise BadSelectionError(
            f"The designs differ: one is broken down by {listed(first.by)}, the other by {listed(second.by)}."
        )
    pairs = new.merge(old, on="key", suffixes=("", "_0"))
    if pairs.empty:
        raise BadSelectionError(_NO_PAIRS)
    families = pd.factorize(pairs["model"])[0] if "model" in keys[:-1] else np.zeros(len(pairs))
    frame = with_verdicts(
        pairs.reindex(columns=[*keys, "measure"]).join(change.difference_of_effects(pairs)), families
    )
    frame["movement"] = movements(frame, pairs)
    for when, suffix in (("before", "_0"), ("after", "")):
        frame[[f"{when}_low", f"{when}_high"]] = pairs[[f"ci_low{suffix}", f"ci_high{suffix}"]].to_numpy()
    frame["note"] = frame["note"].where(frame["note"] != "")
    frame["n_before"] = (pairs["n_0"] + pairs["n_reference_0"]).astype(int)
    frame["n_after"] = (pairs["n"] + pairs["n_reference"]).astype(int)
    marks = [SIMULATED] if before.audit.simulated or after.audit.simulated else []
    marks += [f"Later audit: {after.audit.name}.", *(mark for mark in first.marks if mark != SIMULATED)]
    marks += [f"Responses compared: {responses[0]:,} before and {responses[1]:,} after."]
    if left_out:
        marks += [f"Leaves out {counted(left_out, 'response')} in strata that the other audit lacks."]
    return replace(
        first,
        table=TABLE,
        frame=frame[[*keys, *TABLE.columns]],
        by=tuple(keys),
        snapshot=before,
        selection=selection,
        responses=sum(responses),
        marks=tuple(marks),
    )


def movements(changes: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
    """Return in a word what each change was. `pairs` has the two effects' own verdicts."""
    changed = changes["verdict"].isin(SIGNIFICANT)
    opposite = pairs[["verdict", "verdict_0"]].isin(SIGNIFICANT).all(axis=1) & (
        changes["before"] * changes["after"] < 0
    )
    return np.select(
        [~changed, opposite, changes["after"].abs() > changes["before"].abs()],
        [changes["verdict"], "reversed", "grew"],
        "shrank",
    )


def on_shared_strata(*audits: tuple[Snapshot, Selection]) -> tuple[list[Snapshot], list[int], int]:
    """Return the two audits without the strata that the other lacks, the responses compared, and those cut."""
    _require_one_kind(audits[0][0], audits[1][0])
    sides = [
        Side(snapshot, selected(snapshot, selection.with_reference().where) & (snapshot.status != "error"))
        for snapshot, selection in audits
    ]
    first, second = sides
    by_name = all("model" in side.snapshot.levels for side in sides) and any(
        side.snapshot.levels["model"][side.asked].nunique() > 1 for side in sides
    )
    model = ["model"] if by_name else []
    paired = in_both(first, second, model)
    alike = in_both(first, second, [*model, *matchable_factors(first, second)])
    if not alike[0][first.asked].any():
        if paired[0][first.asked].any():
            raise BadSelectionError(
                "The two audits share no stratum: no response has the same levels as one in the other audit."
            )
        raise BadSelectionError(_NO_PAIRS)
    snapshots, responses, left_out = [], [], 0
    for side, has_pair, is_alike in zip(sides, paired, alike, strict=True):
        cut = side.asked & has_pair & ~is_alike
        snapshots.append(side.snapshot.subset(~cut) if cut.any() else side.snapshot)
        responses.append(int((side.asked & is_alike).sum()))
        left_out += int(cut.sum())
    return snapshots, responses, left_out


def _effects(
    snapshot: Snapshot, selection: Selection, requested: Collection[str], with_overall: bool
) -> tuple[Result, pd.DataFrame]:
    """Return the main table, with the rows of all of them. Refusals are measured over all cities."""
    results = evidence(snapshot, selection, requested=requested)
    if with_overall:
        results += [
            each for each in side_evidence(snapshot, selection, requested=requested) if each.table is OUTCOMES
        ]
        results += list(filter(None, map(over_all_cities, results)))
    rows = pd.concat([result.frame for result in results], ignore_index=True)
    return results[0], rows.fillna(dict.fromkeys(results[0].by, "all"))
