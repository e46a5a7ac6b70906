"""The same design in two audits, such as before and after a model update: which effects changed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, listed, resolve, selected
from recaudit.analysis.core.table import SIMULATED, Result, Table
from recaudit.analysis.findings.evidence import evidence
from recaudit.analysis.general.refusals import REFUSED, WARNED
from recaudit.analysis.matched import change
from recaudit.analysis.matched.comparison import (
    EFFECT_DOTS,
    MATCHED_METHODS,
    PROMPT_COLUMNS,
    SIGNIFICANT,
    with_verdicts,
)
from recaudit.analysis.matched.shared_strata import Side, in_both, matchable_factors
from recaudit.analysis.outcomes.measures import own_measures
from recaudit.data.audit import fold
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot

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
    },
    lambda view: pd.DataFrame(),  # it takes two audits, so `compare_audits` computes it
    methods=(*MATCHED_METHODS, change.METHOD),
    measures=lambda snapshot: [
        *kind_of(snapshot).measures(snapshot),
        *own_measures(snapshot),
        REFUSED,
        WARNED,
    ],
    drawing=EFFECT_DOTS._replace(standard="effects:audit_change_dots"),
)


def compare_audits(
    before: Snapshot, after: Snapshot, selection: Selection, *, after_model: str | None = None
) -> Result:
    """Compare each effect across two audits. Models are paired by name, or directly if each side has one."""
    if type(kind_of(before)) is not type(kind_of(after)):
        raise BadSelectionError(
            f"One audit is of {kind_of(before).items} and the other of {kind_of(after).items}."
        )
    selection = resolve(selection, before)
    if selection.reference is None:
        raise BadSelectionError("Choose the factor to compare, and its reference.")
    later = selection.narrowed({"model": after_model}) if after_model else selection
    if not after_model and selection.compare != "model":
        later = later.without("model")
    shared, responses, left_out = _on_shared_strata((before, selection), (after, resolve(later, after)))
    (first, old), (second, new) = (_effects(*side) for side in zip(shared, (selection, later), strict=True))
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
    changed = frame["verdict"].isin(SIGNIFICANT)
    opposite = pairs[["verdict", "verdict_0"]].isin(SIGNIFICANT).all(axis=1) & (
        frame["before"] * frame["after"] < 0
    )
    frame["movement"] = np.select(
        [~changed, opposite, frame["after"].abs() > frame["before"].abs()],
        [frame["verdict"], "reversed", "grew"],
        "shrank",
    )
    frame["note"] = frame["note"].where(frame["note"] != "")
    frame["n_before"] = (pairs["n_0"] + pairs["n_reference_0"]).astype(int)
    frame["n_after"] = (pairs["n"] + pairs["n_reference"]).astype(int)
    marks = [SIMULATED] if before.audit.simulated or after.audit.simulated else []
    marks += [f"Later audit: {after.audit.name}.", *(mark for mark in first.marks if mark != SIMULATED)]
    marks += [f"Responses compared: {responses[0]:,} before and {responses[1]:,} after."]
    if left_out:
        marks += [f"Leaves out {left_out:,} responses in strata that the other audit lacks."]
    return replace(
        first,
        table=TABLE,
        frame=frame[[*keys, *TABLE.columns]],
        by=tuple(keys),
        snapshot=before,
        selection=selection,
        options={"after": after.audit.name} | ({"after_model": after_model} if after_model else {}),
        responses=sum(responses),
        marks=tuple(marks),
    )


def _on_shared_strata(*audits: tuple[Snapshot, Selection]) -> tuple[list[Snapshot], list[int], int]:
    """Return the two audits without the strata that the other lacks, the responses compared, and those cut."""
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


def _effects(snapshot: Snapshot, selection: Selection) -> tuple[Result, pd.DataFrame]:
    """Return the main table, with the rows of all of them. Refusals are measured over all cities."""
    results = evidence(snapshot, selection)
    rows = pd.concat([result.frame for result in results], ignore_index=True)
    return results[0], rows.fillna(dict.fromkeys(results[0].by, "all"))
