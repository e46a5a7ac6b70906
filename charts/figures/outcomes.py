"""Figures of the user's own outcomes."""

from dataclasses import replace

from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.tables import compute_table
from recaudit.charts.figures.arrangement import (
    BOXES,
    CATEGORY,
    PANEL,
    breakdown_layout,
    by_factors,
    effect_figure,
    joined_labels,
    readable_layout,
    varying_columns,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Bars, Distribution, Dots, Figure

_UNMATCHED = "Nothing is matched here, so it tests nothing."


@known_as()
def outcome_boxes(result: Result, measure: str) -> Distribution:
    """Draw `outcome-spread`."""
    about, rows = result.measure(measure), result.frame[result.frame["measure"] == measure]
    return Distribution(
        title=about.name + by_factors(result.by),
        reading=f"{BOXES} {_UNMATCHED}",
        value="median",
        value_label=f"{about.name} ({about.unit.of_values})",
        interval=("p5", "p95"),
        box=("p25", "p75"),
        **breakdown_layout(
            replace(result, responses=int(rows["responses"].sum())),
            rows,
            result.by[-1] if result.by else None,
        ),
    )


@known_as(measure="outcome")
def category_bars(result: Result, outcome: str) -> Bars:
    """Draw `outcome-shares`."""
    rows = result.frame[result.frame["outcome"] == outcome]
    name = result.measures[outcome].name if outcome in result.measures else outcome[:1].upper() + outcome[1:]
    size = rows["share"].groupby(rows["category"]).transform("mean")
    rows, panels = (
        rows.loc[size.sort_values(ascending=False, kind="stable").index],
        varying_columns(result, result.by[:-1]),
    )
    counted = replace(result, responses=int(rows.groupby("category")["responses"].sum().max()))
    return Bars(
        title=name + by_factors(result.by),
        reading=f"Each bar is the category's share in an average response. {_UNMATCHED}",
        value="share",
        value_label="Share (%)",
        **readable_layout(
            counted,
            rows.assign(**{PANEL: joined_labels(rows, panels)}),
            category="category",
            panel=PANEL if panels else None,
            series=result.by[-1] if result.by else None,
        ),
    )


@known_as("category-effects", measure="outcome")
def category_effects(result: Result, outcome: str) -> Dots:
    """Draw the rows of `outcomes` for every level of one category."""
    rows, reference = result.frame, result.selection.reference
    rows = rows[[each.family == outcome for each in result.measures_of(rows)]]
    panels = varying_columns(result, result.by[:-1])
    rows = rows.assign(
        **{CATEGORY: rows["measure"].str.removeprefix(f"{outcome}: "), PANEL: joined_labels(rows, panels)}
    )
    return effect_figure(
        title=f"{outcome[:1].upper()}{outcome[1:]}: difference from “{reference}”",
        reading=f"Right of the line means more than “{reference}” got for the same prompts.",
        value_label="Difference (percentage points)",
        **readable_layout(
            result, rows, category=CATEGORY, panel=PANEL if panels else None, series=result.by[-1]
        ),
    )


def outcome_figure(spread: Result, shares: Result, name: str) -> Figure:
    """Draw an outcome, or a measure of treatment, from whichever of the two tables has it."""
    return (
        category_bars(shares, name) if name in set(shares.frame["outcome"]) else outcome_boxes(spread, name)
    )


def outcome_of_finding(finding: Finding) -> Figure:
    """Draw the values behind a finding, for each level in its setting."""
    result, compared = finding.result, finding.result.by[-1]
    setting = {factor: level for factor, level in result.levels_in(finding.row).items() if factor != compared}
    selection = result.selection.with_reference().narrowed(setting)
    spread, shares = (
        compute_table(name, result.snapshot, selection, by=[compared])
        for name in ("outcome-spread", "outcome-shares")
    )
    measure = result.measure(finding.row["measure"])
    return outcome_figure(
        spread,
        shares,
        measure.id if measure.id in set(spread.frame["measure"]) else measure.family or measure.id,
    )
