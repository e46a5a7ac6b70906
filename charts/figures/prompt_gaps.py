"""The figure of one comparison's evidence: each prompt's own gap, with the other levels and the placebos beside it."""

from dataclasses import replace

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import pools_cities
from recaudit.analysis.findings.holding import Row
from recaudit.analysis.findings.placebo import is_placebo, level_column
from recaudit.analysis.matched.comparison import THE_OTHERS
from recaudit.analysis.matched.row_design import compared_in, prompt_gaps
from recaudit.analysis.tables import compute_table
from recaudit.charts.figures.arrangement import captions, colours, cut_mark, effect_figure
from recaudit.charts.figures.recipes import recipe_of
from recaudit.charts.forms import Dots

_MOST_LEVELS, _MOST_PLACEBOS = 8, 6


def prompt_gap_dots(result: Result, row: Row) -> Dots:
    """Draw the row's measure in the row's setting, for its level, the other levels and then the placebos."""
    level, factor, about = level_column(result), compared_in(result, row)[0], result.measure(row["measure"])
    setting = {name: each for name, each in result.levels_in(row).items() if name != factor}
    rows = _beside(result, row, setting)
    placebo = is_placebo(result, rows)
    own_first = rows.loc[(rows[level] != row[level]).sort_values(kind="stable").index]
    shown = pd.concat(
        [
            own_first[~placebo[own_first.index]][:_MOST_LEVELS],
            own_first[placebo[own_first.index]][:_MOST_PLACEBOS],
        ]
    )
    gaps = [tuple(prompt_gaps(result, each)["gap"]) for each in shown.to_dict("records")]
    where = (
        " over all cities" if pools_cities(result) else f" in {setting['city']}" if "city" in setting else ""
    )
    narrowed = replace(result, selection=result.selection.narrowed(setting))
    return effect_figure(
        title=f"{about.name}: difference from “{row['reference']}”{where}, prompt by prompt",
        reading="Each small dot is one prompt's own gap, and the large one is their weighted average. "
        f"Right of the line means more than “{row['reference']}” got."
        + (" A placebo shows how far harmless words move the model." if placebo.any() else ""),
        data=shown.assign(_gaps=gaps, prompt_gaps=[" ".join(f"{gap:.6g}" for gap in each) for each in gaps]),
        spread="_gaps",
        recipe=recipe_of(narrowed, "prompt-gaps", row["measure"], table=result.table.name, level=row[level]),
        category=level,
        series=level,
        colours=colours(result, factor),
        value_label=f"Difference ({about.unit.name})",
        **captions(narrowed, *cut_mark(shown, rows), responses=_responses(shown)),
    )


def _beside(result: Result, row: Row, setting: dict[str, str]) -> pd.DataFrame:
    """Return the rows that differ from `row` only in their level. No filter hides a placebo."""
    level, rows = level_column(result), result.frame
    if "factor" in row:
        rows = rows[(rows["factor"] == row["factor"]) & rows["factor_2"].isna()]
    elif result.by[-1] in result.selection.where:
        unfiltered = result.selection.without(result.by[-1])
        every = compute_table(
            result.table.name, result.snapshot, unfiltered, by=result.by, options=result.options
        )
        rows = every.frame[every.frame[level].isin(rows[level]) | is_placebo(result, every.frame)]
    for name, each in setting.items():
        rows = rows[rows[result.column(name)] == each]
    return rows[(rows["measure"] == row["measure"]) & (rows["reference"] == row["reference"])]


def _responses(rows: pd.DataFrame) -> int:
    """Levels that are each compared with all the others are each other's reference."""
    if (rows["reference"] == THE_OTHERS).any():
        return int((rows["n"] + rows["n_reference"]).max())
    return int(rows["n"].sum() + rows["n_reference"].max())
