"""A comparison worked out again without some of its responses, or with those that lack a value at the extremes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.findings.lead import Lead
from recaudit.analysis.matched.difference import matched_difference
from recaudit.analysis.matched.matching import Design
from recaudit.analysis.matched.row_design import row_design


class Variant(NamedTuple):
    effect: float  # in the measure's unit; NaN if nothing is left to compare
    ci_low: float
    ci_high: float
    p: float  # not corrected for the number of comparisons
    strata: int


class Reworking:
    def __init__(self, lead: Lead) -> None:
        found = row_design(lead.result, lead.row)
        if found is None:
            raise ValueError("A lead is always one level against a reference.")
        self._lead = lead
        self.design: Design = found[0]
        self.values: np.ndarray = found[1]

    def without(self, dropped: np.ndarray) -> Variant:
        """`dropped` has an entry for each of the design's rows. A dropped response's partner goes unmatched."""
        return self._tested(np.where(dropped, np.nan, self.values))

    def effects_without_each(self, labels: np.ndarray) -> pd.Series:
        """Return the effect without the responses of each label in turn, by label. "" is no label."""
        has_value = ~np.isnan(self.values)
        cell = (self.design.strata * 2 + self.design.in_group)[has_value]
        values, labels, size = self.values[has_value], labels[has_value], 2 * self.design.strata.max() + 2
        totals = np.stack([np.bincount(cell, minlength=size), np.bincount(cell, values, size)])
        whole, effects = _weighted_gaps(totals.reshape(2, -1, 2)), {}
        for label, own in pd.Series(labels).groupby(labels, sort=False).indices.items():
            strata, place = np.unique(cell[own] // 2, return_inverse=True)
            before, within = totals.reshape(2, -1, 2)[:, strata], place * 2 + cell[own] % 2
            gone = [np.bincount(within, weights, 2 * len(strata)) for weights in (None, values[own])]
            weight, total = (
                whole - _weighted_gaps(before) + _weighted_gaps(before - np.reshape(gone, before.shape))
            )
            effects[label] = total / weight * self._lead.measure.scale if weight > 1e-9 else np.nan
        return pd.Series(effects, dtype=float).drop("", errors="ignore")

    def at_extremes(self) -> tuple[Variant, Variant] | None:
        """Return the least and greatest effect, with each response that has no value at an extreme."""
        lead, missing, in_group = self._lead, np.isnan(self.values), self.design.in_group
        snapshot, kind = lead.result.snapshot, kind_of(lead.result.snapshot)
        is_own = lead.result.table is kind.comparison
        ends = kind.extremes(snapshot, lead.measure, self.design.rows) if is_own else None
        if not missing.any() or ends is None:
            return None
        least, greatest = (
            self._tested(np.where(missing, np.where(highest, ends[1], ends[0]), self.values))
            for highest in (~in_group, in_group)
        )
        return least, greatest

    def _tested(self, values: np.ndarray) -> Variant:
        design, measure = self.design, self._lead.measure
        result = matched_difference(
            values,
            design.in_group,
            design.strata,
            units=design.units,
            prompts=design.prompts,
            yes_no=measure.yes_no,
            comparable_units=design.comparable_units,
        )
        effect, low, high = (result[name][0] * measure.scale for name in ("effect", "ci_low", "ci_high"))
        return Variant(effect, low, high, result["p"][0], int(result["strata"][0]))


def _weighted_gaps(totals: np.ndarray) -> np.ndarray:
    """Return Σw and Σw·d, from each stratum's count and sum for the reference and the level."""
    counts, sums = totals
    both = (counts > 0.5).all(axis=1)
    counts, sums = counts[both], sums[both]
    weights, means = counts.prod(axis=1) / counts.sum(axis=1), sums / counts
    return np.array([weights.sum(), weights @ (means[:, 1] - means[:, 0])])
