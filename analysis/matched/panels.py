"""Panels that are read against each other, such as before and after a mitigation, on the strata they share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from recaudit.analysis.core.view import View, combination_codes
from recaudit.analysis.matched.matching import ALWAYS_MATCHED, Design
from recaudit.data.audit import PROMPT
from recaudit.data.files.cell_text import counted

PANELS_METHOD = (
    "Panels of one model, city and medium rest only on the strata that all of them have, so that a change "
    "between panels is not a change in what was asked."
)
_CUT = "in strata that another panel lacks"
_NOTHING_SHARED = "The panels share no stratum, so they differ in what was asked and cannot be compared."


def panel_sets(view: View) -> np.ndarray:
    """Return, for each group, a code that it shares with the same level in the panels beside it."""
    apart = [factor for factor in view.by if factor in ALWAYS_MATCHED or factor == view.compare]
    return combination_codes(view.snapshot.levels, apart, view.first_members)


def on_shared_strata(view: View, designs: Sequence[Design], usable: np.ndarray) -> list[tuple[Design, str]]:
    """Cut one comparison's design in each panel to the strata that all panels have, with a note on the cut.

    Only `usable` responses count. A panel in which nothing is matched does not empty the others.
    """
    matched = [_part(design, _is_matched(design, usable[design.rows])) for design in designs]
    filled = [design for design in matched if len(design.rows)]
    if len(filled) < 2:
        return [(design, "") for design in matched]
    codes = _codes_across_panels(view, filled)
    shared = reduce(np.intersect1d, (np.unique(each) for each in codes))
    of_panel, results = iter(codes), []
    for design in matched:
        if not len(design.rows) or not len(shared):
            results.append((design, _NOTHING_SHARED if len(design.rows) else ""))
            continue
        kept = np.isin(next(of_panel), shared)
        note = f"Leaves out {counted(int((~kept).sum()), 'response')} {_CUT}."
        results.append((_part(design, kept), "" if kept.all() else note))
    return results


def panel_marks(notes: Iterable[object]) -> list[str]:
    """Return what a figure must say of the panels whose rows have these notes."""
    text = " ".join(map(str, notes))
    cut = "Responses in strata that another panel lacks are left out, so that the panels can be compared."
    return [mark for sign, mark in ((_CUT, cut), (_NOTHING_SHARED, _NOTHING_SHARED)) if sign in text]


def rows_of_designs(designs: Sequence[Design]) -> np.ndarray:
    """Return the responses that are in any of the designs, each once."""
    rows = np.concatenate([np.empty(0, dtype=np.int64), *(design.rows for design in designs)])
    return np.flatnonzero(np.bincount(rows))


def _is_matched(design: Design, usable: np.ndarray) -> np.ndarray:
    sizes = np.bincount((design.strata * 2 + design.in_group)[usable], minlength=2 * design.strata.max() + 2)
    return usable & (sizes.reshape(-1, 2).min(axis=1) > 0)[design.strata]


def _codes_across_panels(view: View, designs: Sequence[Design]) -> list[np.ndarray]:
    """Code each panel's responses by the factors that can be matched across panels.

    A factor with no level in every panel comes with the panel, as a family's wealth comes with the context.
    """
    levels, factors = view.snapshot.levels, []
    for factor in levels:
        if factor in (*view.by, PROMPT) or any(factor in design.nested for design in designs):
            continue
        column = levels[factor].array
        present = [np.bincount(column.codes[each.rows], minlength=len(column.categories)) for each in designs]
        if factor in ALWAYS_MATCHED or np.all(present, axis=0).any():
            factors.append(factor)
    codes = combination_codes(levels, factors, np.concatenate([design.rows for design in designs]))
    return np.split(codes, np.cumsum([len(design.rows) for design in designs])[:-1])


def _part(design: Design, kept: np.ndarray) -> Design:
    if kept.all():
        return design
    return replace(
        design,
        rows=design.rows[kept],
        in_group=design.in_group[kept],
        strata=design.strata[kept],
        units=None if design.units is None else design.units[kept],
    )
