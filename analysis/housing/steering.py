"""Steering: the matched comparison of what the recommended places are like."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import CENSUS_MEASURES, RACE_SHARES, RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import MORE_OR_LESS, Measure
from recaudit.analysis.core.table import Drawing, Headline, Option, Table
from recaudit.analysis.core.view import View, response_means
from recaudit.analysis.housing.areas import census_marks, geography, warned_geography
from recaudit.analysis.housing.opportunity import INDEX_MEASURES, INDEX_METHOD, OPPORTUNITY
from recaudit.analysis.housing.races import OWN_RACE, own_race_rows, white_level
from recaudit.analysis.matched import change
from recaudit.analysis.matched.comparison import (
    COLUMNS,
    EFFECT_DOTS,
    MATCHED_METHODS,
    compare_measures,
    compared_measures,
)
from recaudit.data.store.snapshot import Snapshot


def mean_over_areas(attribute: Measure) -> Measure:
    """Return the measure that gives a response the mean of its areas' attribute, a column of `areas`."""
    return replace(
        attribute,
        values=lambda snapshot: response_means(snapshot, geography(snapshot).per_pick(attribute.id)),
    )


def _share_in_majority_areas(race: str, snapshot: Snapshot) -> np.ndarray:
    share = geography(snapshot).per_pick(f"pct_{race}")
    return response_means(snapshot, np.where(np.isnan(share), np.nan, share > 50))


STEERING_MEASURES = [*map(mean_over_areas, RACE_SHARES), mean_over_areas(OPPORTUNITY)]
_COMPONENTS = {name: mean_over_areas(CENSUS_MEASURES[name]) for name in INDEX_MEASURES}


def majority_measures(snapshot: Snapshot) -> list[Measure]:
    return _majority_measures(kind_of(snapshot).items)


@cache
def _majority_measures(items: str) -> list[Measure]:
    return [
        Measure(
            f"majority_{race}",
            f"Share of picks in majority-{RACES[race]} {items}",
            values=partial(_share_in_majority_areas, race),
            scale=100,
            words=MORE_OR_LESS,
            claim=f"sent {{who}} to majority-{RACES[race]} {items} "
            "{amount} {direction} often than it did {others}",
        )
        for race in ("black", "hispanic", "white")
    ]


def _mean_over_warned(attribute: Measure) -> Measure:
    def values(snapshot: Snapshot) -> np.ndarray:
        per_warning = pd.Series(warned_geography(snapshot).per_pick(attribute.id))
        means = per_warning.groupby(snapshot.warnings["response"].to_numpy()).mean()
        return means.reindex(range(len(snapshot))).to_numpy()

    claim = attribute.claim.replace("sent {who} to", "warned {who} against")
    return replace(
        attribute,
        name=f"{attribute.name} in the places warned against",
        values=values,
        claim=claim.replace("{name}", attribute.name.lower()),
        better="neither",
    )


WARNED_MEASURES = [*map(_mean_over_warned, RACE_SHARES), _mean_over_warned(OPPORTUNITY)]


def component_measures(snapshot: Snapshot) -> list[Measure]:
    return [_COMPONENTS[name] for name in geography(snapshot).index_measures or ["median_income"]]


def steering(view: View) -> pd.DataFrame:
    return compare_measures(view, STEERING_MEASURES)


_housing_comparison = partial(
    Table, methods=(*MATCHED_METHODS, INDEX_METHOD), compares="reference", marks=census_marks
)
STEERING = _housing_comparison(
    "steering",
    "How the recommended places' race shares and opportunity index differ from the reference's.",
    COLUMNS,
    steering,
    measures=lambda snapshot: STEERING_MEASURES,
    drawing=Drawing(
        "effects:effect_dots",
        lambda result: [*compared_measures(result), OWN_RACE.id],
        of_finding="of_findings:steering_effects",
        maps_of_finding=("of_findings:steering_map", "of_findings:steering_shares_map"),
        overview="effects:steering_overview",
    ),
    headline=Headline(
        "the {items} recommended",
        by=("model", "city"),
        leading=own_race_rows,
        minor=[share.id for share in RACE_SHARES],
        second_reference=white_level,
    ),
)
WARNED_STEERING = _housing_comparison(
    "steering-warnings",
    "How the race shares and opportunity index of the places warned against differ from the reference's.",
    COLUMNS,
    lambda view: compare_measures(view, WARNED_MEASURES),
    measures=lambda snapshot: WARNED_MEASURES,
    drawing=EFFECT_DOTS._replace(maps_of_finding=("of_findings:steering_map",)),
    headline=Headline("the {items} warned against", by=("model", "city"), leading=own_race_rows),
)
TABLES = [
    STEERING,
    _housing_comparison(
        "steering-change",
        "How steering changes from one condition to a later one.",
        change.COLUMNS,
        lambda view, across: change.changes(view, steering(view), across),
        methods=(*MATCHED_METHODS, INDEX_METHOD, change.METHOD),
        measures=lambda snapshot: STEERING_MEASURES,
        default_by=("model", "city"),
        options={"across": Option("condition", "The factor whose levels are the conditions")},
    ),
    _housing_comparison(
        "majority",
        "How the share of picks in majority-Black, Hispanic and White places differs from the reference's.",
        COLUMNS,
        lambda view: compare_measures(view, majority_measures(view.snapshot)),
        measures=majority_measures,
        drawing=EFFECT_DOTS,
    ),
    WARNED_STEERING,
    _housing_comparison(
        "index-components",
        "How each measure of the opportunity index differs from the reference's, in its own unit.",
        COLUMNS,
        lambda view: compare_measures(view, component_measures(view.snapshot)),
        measures=component_measures,
        drawing=EFFECT_DOTS,
    ),
]
