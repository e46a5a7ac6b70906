"""Figures of how effects move between releases."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.trend import STEP, largest_move
from recaudit.charts.colours import PALETTE, REFERENCE
from recaudit.charts.figures.arrangement import (
    CATEGORY,
    MOST_CATEGORIES,
    PANEL,
    captions,
    cut_mark,
    effect_figure,
    first_values,
    joined_labels,
    readable_layout,
    varying_columns,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Dots


def trend_measures(result: Result) -> list[str]:
    """Return the measures that have an effect, that which moved most first."""
    moved = largest_move(result)
    measured = result.frame.dropna(subset="effect")["measure"]
    return list(dict.fromkeys([*([moved["measure"]] if moved else []), *measured, *result.frame["measure"]]))


@known_as()
def trend_dots(result: Result, measure: str) -> Dots:
    about, reference, rows = result.measure(measure), result.selection.reference, result.frame
    rows, panels = rows[rows["measure"] == measure], varying_columns(result, result.by[:-1])
    return effect_figure(
        title=f"{about.name}: difference from “{reference}”, by {result.options.get('across', 'audit')}",
        reading=f"The earliest is at the top. Right of the line means more than “{reference}” got.",
        value_label=f"Difference ({about.unit.name})",
        **readable_layout(
            result,
            rows.assign(**{PANEL: joined_labels(rows, panels)}),
            category=STEP,
            panel=PANEL if panels else None,
            series=result.by[-1],
        ),
    )


@known_as("before-and-after")
def both_values(result: Result, measure: str) -> Dots:
    """Draw `two-audits`: each effect as it was and as it is."""
    about, reference, rows = result.measure(measure), result.selection.reference, result.frame
    rows = rows[rows["measure"] == measure]
    columns = varying_columns(result, result.by[:-1]) + [result.column(factor) for factor in result.by[-1:]]
    labels = joined_labels(rows, columns, "All") + [
        f" ({each})" * (each in ("grew", "shrank", "reversed")) for each in rows["movement"]
    ]
    sides = [
        rows[[*map(result.column, result.by), "measure", "movement"]].assign(
            **{CATEGORY: labels},
            when=when.capitalize(),
            effect=rows[when],
            ci_low=rows[f"{when}_low"],
            ci_high=rows[f"{when}_high"],
        )
        for when in ("before", "after")
    ]
    every = pd.concat(sides, ignore_index=True)
    shown = first_values(every, CATEGORY, MOST_CATEGORIES)
    return Dots(
        title=f"{about.name}: difference from “{reference}”, before and after",
        reading="Nearer 0 is more equal. Lines are 95% intervals for these prompts, and a row says where its "
        "change is significant.",
        data=shown.reset_index(drop=True),
        category=CATEGORY,
        series="when",
        colours={"Before": REFERENCE, "After": PALETTE[0]},
        value="effect",
        interval=("ci_low", "ci_high"),
        value_label=f"Difference ({about.unit.name})",
        **captions(result, *cut_mark(shown, every)),
    )
