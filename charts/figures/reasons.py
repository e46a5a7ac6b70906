"""Figures of the terms that models use, and the priorities that they infer."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.reasons.terms import significant_terms
from recaudit.charts.figures.arrangement import (
    captions,
    effect_figure,
    joined_labels,
    panel_layout,
    series_of,
    varying_columns,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Dots, HeatMap

_LAST_RANK = 8


@known_as()
def term_dots(result: Result, count: int = 20) -> Dots:
    """Draw `terms`: the largest significant differences or, where there is none, those that come closest."""
    found = significant_terms(result)
    if len(found):
        rows = found.head(count)
        shown = f"Shows {len(rows):,} of {len(found):,} significant differences."
    else:
        rows = result.frame.dropna(subset="p").sort_values("p", kind="stable").head(count)
        shown = "No difference is significant. These come closest."
    setting = joined_labels(rows, varying_columns(result, result.by[:-1]))
    labels = [
        f"“{term}”{f' · {where}' if where else ''}{' (echoes the prompt)' if echo else ''}"
        for term, where, echo in zip(rows["measure"], setting, rows["echoes_prompt"], strict=True)
    ]
    return _dots(
        result, rows.assign(_label=labels), "Words and phrases in the reasons", captions(result, shown)
    )


@known_as()
def priority_dots(result: Result) -> Dots:
    """Draw `priority-shifts`."""
    frame = result.frame
    rows = frame[frame["measure"].isin(_leading(frame["effect"].abs(), frame["measure"]))]
    # Only responses that list priorities count, and a reference counts once however many levels meet it.
    groups = frame.drop_duplicates([result.column(factor) for factor in result.by])
    peers = joined_labels(groups, [result.column(factor) for factor in result.by[:-1]])
    responses = int(groups["n"].sum() + groups["n_reference"].groupby(peers).max().sum())
    layout = panel_layout(result, rows.assign(_label=rows["measure"]), result.by[:-1], responses=responses)
    return _dots(
        result,
        layout.pop("data"),
        "The first inferred priority" if result.options["first_only"] else "Inferred priorities",
        layout,
    )


@known_as()
def priority_grid(result: Result) -> HeatMap:
    """Draw `priorities`."""
    frame = result.frame[result.frame["rank"] <= _LAST_RANK]
    leading = _leading(frame["count"], frame["priority"])
    groups = frame[[*(result.column(factor) for factor in result.by), "responses"]].drop_duplicates()
    # A priority that was never put at a rank has a share of 0, not an unknown one.
    cells = pd.MultiIndex.from_product([leading, sorted(frame["rank"].unique())], names=["priority", "rank"])
    rows = groups.merge(cells.to_frame(index=False), how="cross")
    rows = rows.merge(frame, how="left").fillna({"count": 0, "share": 0}) if len(rows) else frame
    percent = rows["share"].astype(float) * 100
    rows = rows.assign(percent=percent, _text=[f"{value:.0f}" for value in percent])
    return HeatMap(
        title="Inferred priorities by rank" + (f" and {' and '.join(result.by)}" if result.by else ""),
        reading="Of the responses that list priorities, the share that put this one at this rank; rank 1 matters "
        f"most. Shows the {len(leading)} commonest.",
        row="priority",
        column="_rank",
        value="percent",
        value_label="Share of responses (%)",
        text="_text",
        **panel_layout(
            result,
            rows.assign(_rank=[f"Rank {rank}" for rank in rows["rank"]]),
            result.by,
            responses=int(groups["responses"].sum()),
        ),
    )


def _leading(weights: pd.Series, names: pd.Series, count: int = 12) -> list[str]:
    return list(weights.groupby(names).sum().sort_values(ascending=False, kind="stable").index[:count])


def _dots(result: Result, rows: pd.DataFrame, subject: str, layout: dict) -> Dots:
    reference = result.selection.reference
    return effect_figure(
        title=f"{subject}: difference from “{reference}”",
        reading=f"Right of the line means in more responses than for “{reference}”, all else equal.",
        data=rows,
        category="_label",
        value_label="Difference in the share of responses (percentage points)",
        **series_of(result, result.by[-1:]),
        **layout,
    )
