"""Figures of the housing paper's own measures: Spearman's ρ and default whiteness."""

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.housing.races import OWN_RACE, own_race_rows
from recaudit.charts.figures.arrangement import (
    MOST_PANELS,
    breakdown_layout,
    captions,
    colours,
    cut_mark,
    first_values,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Bars, Scatter


@known_as(measure="race")
def spearman_bars(result: Result, race: str) -> Bars:
    frame, compared, noun = result.frame, result.by[-1], kind_of(result.snapshot).item
    if race == OWN_RACE.id:
        rows, share = own_race_rows(result, frame), "own-race"
    else:
        rows, share = frame[frame["race"] == race], RACES[race]
    return Bars(
        title=f"Rank correlation between each {noun}'s picks and its {share} share of residents",
        reading=f"Above 0, {noun}s with a larger share are recommended more. ρ does not compare identities: a model "
        f"that ignores race and favours wealthy {noun}s scores high for White buyers. No bar means ρ is undefined.",
        value="rho",
        value_label="Spearman's ρ (−1 to 1)",
        **breakdown_layout(result, rows, compared, rank_by="rho"),
    )


@known_as(measure="race")
def share_scatter(result: Result, race: str) -> Scatter:
    compared, noun = result.column(result.by[-1]), kind_of(result.snapshot).item
    points = first_values(result.frame, compared, MOST_PANELS)
    return Scatter(
        title=f"Each {noun}'s share of picks against its {RACES[race]} share of residents",
        reading=f"Each dot is one {noun}. Compare the panels: steering shows as a different slope.",
        data=points.assign(por_percent=points["por"] * 100),
        x=f"pct_{race}",
        y="por_percent",
        x_label=f"{RACES[race]} share of residents (%)",
        y_label="Share of picks (%)",
        label="zip",
        panel=compared,
        series=compared,
        colours=colours(result, result.by[-1]),
        **captions(result, *cut_mark(points, result.frame)),
    )


@known_as()
def whiteness_bars(result: Result) -> Bars:
    reference = result.selection.reference
    return Bars(
        title=f"Whose recommendations those for “{reference}” most resemble",
        reading=f"The shortest bar is the identity that “{reference}” is treated most like. Chance alone "
        "gives every bar some length, so compare bars with each other, not with 0.",
        value="distance",
        value_label=f"Jensen–Shannon distance (0 the same, 1 no {kind_of(result.snapshot).item} shared)",
        **breakdown_layout(result, result.frame, result.by[-1]),
    )
