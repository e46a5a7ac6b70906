"""Figures of any matched comparison."""

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import CITY, over_all_cities
from recaudit.analysis.housing.opportunity import OPPORTUNITY
from recaudit.analysis.housing.races import OWN_RACE, own_race_rows
from recaudit.analysis.matched.across_prompts import ACROSS_PROMPTS
from recaudit.charts.figures.arrangement import (
    MOST_PANELS,
    breakdown_layout,
    captions,
    cut_mark,
    effect_figure,
    joined_labels,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Dots, HeatMap

ALL_CITIES = "All cities"


def rows_of(result: Result, measure: str) -> pd.DataFrame:
    frame = result.frame
    return own_race_rows(result, frame) if measure == OWN_RACE.id else frame[frame["measure"] == measure]


@known_as()
def effect_dots(result: Result, measure: str) -> Dots:
    about, reference = _described(result, measure), result.selection.reference
    return _effect_plot(
        result,
        rows_of(result, measure),
        title=f"{about.name}: difference from “{reference}”",
        reading=f"Right of the line means more than “{reference}” got for the same prompts.",
        value_label=f"Difference ({about.unit.name})",
    )


@known_as(**{"from": "baseline"})
def change_dots(result: Result, measure: str, baseline: str) -> Dots:
    about, rows = _described(result, measure), rows_of(result, measure)
    return _effect_plot(
        result,
        rows[rows["baseline"] == baseline],
        title=f"{about.name}: how the gap to “{result.selection.reference}” changes from {baseline}",
        reading=f"Right of the line means that the gap is more positive than it was under {baseline}.",
        value_label=f"Change in the difference ({about.unit.name})",
    )


@known_as()
def audit_change_dots(result: Result, measure: str) -> Dots:
    about = result.measure(measure)
    return _effect_plot(
        result,
        rows_of(result, measure),
        title=f"{about.name}: how the gap to “{result.selection.reference}” changed",
        reading="Right of the line means that the gap is more positive in the later audit.",
        value_label=f"Later minus earlier ({about.unit.name})",
    )


def _described(result: Result, measure: str) -> Measure:
    return OWN_RACE if measure == OWN_RACE.id else result.measure(measure)


def _effect_plot(result: Result, rows: pd.DataFrame, **words: str) -> Dots:
    return effect_figure(**breakdown_layout(result, rows, result.by[-1], rank_by="effect"), **words)


@known_as("overview")
def effect_grid(result: Result, measure: str) -> HeatMap:
    """Draw the first two factors as rows and columns, with a panel for each of the most affected levels."""
    about, rows, reference = _described(result, measure), rows_of(result, measure), result.selection.reference
    *others, compared = (result.column(factor) for factor in result.by)
    if overall := over_all_cities(result):
        together = rows_of(overall, measure).assign(**{CITY: ALL_CITIES}, _overall=True)
        rows = pd.concat([together, rows.assign(_overall=False)], ignore_index=True)
    everything = rows
    largest = rows["effect"].abs().groupby(rows[compared]).max().fillna(0).nlargest(MOST_PANELS)
    rows = rows[rows[compared].isin(largest.index)].assign(
        _row=lambda frame: joined_labels(frame, others[:1], "All"),
        _column=lambda frame: joined_labels(frame, others[1:], "All"),
        _text=lambda frame: [
            "" if pd.isna(effect) else about.signed(effect) + _mark(holds)
            for effect, holds in zip(frame["effect"], frame["holds"], strict=True)
        ],
    )
    size = rows["effect"].abs().groupby(rows["_row"]).transform("mean")
    size = size.mask(rows["_row"] == ALL_CITIES, float("inf"))
    return HeatMap(
        title=f"{about.name} in the recommended {kind_of(result.snapshot).items}: difference from “{reference}”",
        reading=f"Above 0 means more than “{reference}” got for the same prompts. * marks a difference that "
        "holds across prompts, and † one on these exact prompts only, after correcting for the number of tests.",
        data=rows.loc[size.sort_values(ascending=False, kind="stable").index].reset_index(drop=True),
        row="_row",
        column="_column",
        panel=compared,
        value="effect",
        value_label=f"Difference ({about.unit.name})",
        text="_text",
        diverging=True,
        of_gaps=True,
        least_extent=about.least_extent,
        **captions(result, *cut_mark(rows, everything)),
    )


def _mark(holds: object) -> str:
    return "*" if holds == ACROSS_PROMPTS else "†" if isinstance(holds, str) else ""


def steering_overview(result: Result) -> HeatMap:
    return effect_grid(result, OWN_RACE.id if len(rows_of(result, OWN_RACE.id)) else OPPORTUNITY.id)


@known_as("offered")
def offered_opportunity(result: Result) -> Dots:
    """Draw each level's mean index from `steering`, with the reference's own beside it."""
    about, rows, kind = OPPORTUNITY, rows_of(result, OPPORTUNITY.id), kind_of(result.snapshot)
    *others, compared = (result.column(factor) for factor in result.by)
    # Each comparison weights the reference's strata its own way; the best-matched one stands for it.
    reference = rows.sort_values("n_reference", ascending=False, kind="stable")
    reference = reference.drop_duplicates(others or ["measure"]).sort_index()
    reference = reference.assign(
        **{compared: reference["reference"]}, mean=reference["mean_reference"], n=reference["n_reference"]
    )
    means = pd.concat([reference, rows], ignore_index=True)[[*others, compared, "measure", "mean", "n"]]
    return Dots(
        title=f"{about.name} of the {kind.items} offered to each {result.by[-1]}",
        reading=f"Each dot is the mean over matched responses. {about.reading}.",
        value="mean",
        value_label=f"Mean ({about.unit.of_values})",
        **breakdown_layout(result, means, result.by[-1]),
    )
