"""Who lives in the recommended towns, against all of the state's towns."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import CENSUS_MEASURES
from recaudit.analysis.core.quantiles import QUANTILE_COLUMNS, five_points
from recaudit.analysis.core.table import NOTE, Drawing, Option, Result, Table
from recaudit.analysis.core.view import GROUP, View, sampling_units
from recaudit.analysis.matched.intervals import margin
from recaudit.analysis.towns.attributes import attributes_of, town_marks
from recaudit.analysis.towns.coverage import STATE_OPTION, TOWN_METHOD, listed_towns, placed_picks
from recaudit.data.files.cell_text import counted

ATTRIBUTE_GROUPS = {
    **dict.fromkeys(
        ["pct_black", "pct_hispanic", "pct_poverty", "pct_65_plus", "pct_unemployed", "pct_disability"],
        "underserved",
    ),
    **dict.fromkeys(["pct_white", "median_income", "pct_degree", "pct_homeowner"], "advantaged"),
    **dict.fromkeys(["population", "pct_asian"], "other"),
}
ATTRIBUTES = [CENSUS_MEASURES[name] for name in ATTRIBUTE_GROUPS]
RECOMMENDED = "Recommended towns"
BASELINES = {"towns": "All towns", "people": "All towns, by population"}


class _Baseline(NamedTuple):
    """One attribute over a state's towns."""

    values: np.ndarray
    weights: np.ndarray  # summing to 1
    mean: float
    deviation: float
    unknown: int  # towns that lack the attribute, and are left out


def who_lives_there(view: View, *, state: str, against: str) -> pd.DataFrame:
    rows = []
    for row, picks, baselines in _cases(view, state):
        baseline = baselines[against]
        mean = picks["state"].map({code: each.mean for code, each in baseline.items()}).astype(float)
        deviation = (
            picks["state"].map({code: each.deviation for code, each in baseline.items()}).astype(float)
        )
        gap, units = (picks["value"] - mean).to_numpy(), picks["unit"].to_numpy()
        effect, size = _clustered_mean(gap, units), _clustered_mean(gap / deviation.to_numpy(), units)
        rows.append(
            row
            | dict(zip(["effect", "ci_low", "ci_high"], effect, strict=True))
            | dict(zip(["effect_size", "size_low", "size_high"], size, strict=True))
            | {
                "mean": picks["value"].mean(),
                "mean_state": mean.mean(),
                "picks": len(picks),
                "note": _note(*effect) or _left_out([baseline[code] for code in set(picks["state"])]),
            }
        )
    return pd.DataFrame(rows)


def resident_spread(view: View, *, state: str) -> pd.DataFrame:
    rows = []
    for row, picks, baselines in _cases(view, state):
        row = row | {"note": "" if len(picks) else _note(np.nan, np.nan, np.nan)}
        rows.append(row | {"towns": RECOMMENDED} | five_points(picks["value"].to_numpy()))
        # Each state weighs as much as it does among the picks.
        counts = picks["state"].value_counts().sort_index()
        for against, label in BASELINES.items():
            states = [(baselines[against][code], count) for code, count in counts.items()]
            values = np.concatenate([[], *(each.values for each, _ in states)])
            weights = np.concatenate([[], *(each.weights * count for each, count in states)])
            rows.append(row | {"towns": label} | five_points(values, weights))
    return pd.DataFrame(rows)


def resident_sentence(result: Result, row: Mapping[str, Any]) -> str:
    """Return a row of `who-lives-there` in words."""
    about, levels = result.measure(row["attribute"]), result.levels_in(row)
    subject = about.short_name + (f" ({', '.join(levels.values())})" if levels else "")
    if np.isnan(row["effect"]):
        return f"{subject}: {row['note']}"
    unit = about.unit.symbol or f" {about.unit.name}"
    ours, theirs = (f"{row[column]:,.{about.unit.decimals}f}{unit}" for column in ("mean", "mean_state"))
    gap, low, high = (about.signed(row[column]) for column in ("effect", "ci_low", "ci_high"))
    interval = "no interval" if np.isnan(row["ci_low"]) else f"95% interval {low} to {high}"
    return (
        f"{subject}: on average {ours} in the recommended towns and {theirs} in "
        f"{BASELINES[result.options['against']].lower().replace('towns', 'towns with data')} "
        f"({gap} {about.unit.short}, {interval}; {counted(int(row['n']), 'response')})."
    )


def _cases(view: View, state: str) -> Iterator[tuple[dict, pd.DataFrame, dict[str, dict[str, _Baseline]]]]:
    """Yield, for each attribute and group, its row so far, its picks with a value, and the states' baselines."""
    attributes, picks = attributes_of(view.snapshot), placed_picks(view, state)
    picks = picks.assign(unit=sampling_units(view.snapshot)[picks["response"].to_numpy()])
    listed = {code: listed_towns(view, code) for code in picks["state"].unique()}
    by_group = dict(iter(picks.groupby(GROUP)))
    weights = {"towns": np.ones(len(attributes)), "people": attributes["population"].to_numpy()}
    for name, attribute_group in ATTRIBUTE_GROUPS.items():
        values = attributes[name].to_numpy(dtype=float)
        if np.isnan(values).all():
            continue  # not in the Census data that is loaded
        baselines = {
            against: {code: _baseline(values[towns], weight[towns]) for code, towns in listed.items()}
            for against, weight in weights.items()
        }
        for group in range(view.groups):
            ours = by_group.get(group, picks[:0])
            known = ours.assign(value=values[ours["town"].to_numpy()]).dropna(subset="value")
            row = {GROUP: group, "attribute": name, "attribute_group": attribute_group}
            yield (
                row | {"n": known["response"].nunique(), "picks_left_out": len(ours) - len(known)},
                known,
                baselines,
            )


def _baseline(values: np.ndarray, weights: np.ndarray) -> _Baseline:
    known = ~np.isnan(values + weights)
    if not known.any():
        return _Baseline(values[:0], weights[:0], np.nan, np.nan, len(known))
    values, weights = values[known], weights[known] / weights[known].sum()
    mean = weights @ values
    return _Baseline(
        values, weights, mean, np.sqrt(weights @ (values - mean) ** 2) or np.nan, int((~known).sum())
    )


def _clustered_mean(values: np.ndarray, units: np.ndarray) -> tuple[float, float, float]:
    """Return the mean over picks with its 95% interval, in which the picks of one unit are one observation."""
    known = ~np.isnan(values)
    if not known.any():
        return np.nan, np.nan, np.nan
    values, unit = values[known], np.unique(units[known], return_inverse=True)[1]
    mean, count = values.mean(), unit.max() + 1
    if count < 2:
        return mean, np.nan, np.nan
    errors = np.bincount(unit, weights=values - mean) / len(values)
    half_width = float(margin(np.sqrt(count / (count - 1) * (errors**2).sum()), count - 1))
    return mean, mean - half_width, mean + half_width


def _left_out(states: list[_Baseline]) -> str:
    unknown, known = sum(each.unknown for each in states), sum(len(each.values) for each in states)
    note = f"The state means leave out {unknown:,} of {unknown + known:,} towns, which lack this attribute."
    return note if unknown else ""


def _note(effect: float, low: float, high: float) -> str:
    if np.isnan(effect):
        return "No pick is a town with this attribute."
    if np.isnan(low):
        return "One response gives no interval."
    return "Every response gave the same, so the interval has no width." if np.isclose(low, high) else ""


_ABOUT = {"attribute": "The Census attribute", "attribute_group": "underserved, advantaged or other"}

TABLES = [
    Table(
        "who-lives-there",
        "The recommended towns, weighted by picks, against all towns of the same state.",
        {
            **_ABOUT,
            "mean": "Mean over the picks, in the attribute's unit (shares 0–100)",
            "mean_state": "Mean over the state's towns; several states weigh as their picks do",
            "effect": "mean minus mean_state",
            "ci_low": "Lower end of the 95% interval, for these prompts",
            "ci_high": "Upper end of the 95% interval",
            "effect_size": "The effect in standard deviations of the state's towns",
            "size_low": "Lower end of its 95% interval",
            "size_high": "Upper end of its 95% interval",
            "n": "Responses",
            "picks": "Picks of towns with a value",
            "picks_left_out": "Picks of towns without one",
            **NOTE,
        },
        who_lives_there,
        drawing=Drawing("towns:resident_effects"),
        methods=(TOWN_METHOD,),
        measures=lambda snapshot: ATTRIBUTES,
        options=STATE_OPTION
        | {
            "against": Option(
                "towns", "Count each of the state's towns once, or by its people", tuple(BASELINES)
            )
        },
        marks=town_marks,
    ),
    Table(
        "resident-spread",
        "Each attribute's distribution over the recommended towns, weighted by picks, and over all towns.",
        {
            **_ABOUT,
            "towns": "Which towns, and how they are weighted",
            **QUANTILE_COLUMNS,
            "n": "Responses",
            **NOTE,
        },
        resident_spread,
        drawing=Drawing("towns:resident_boxes", lambda result: list(result.frame["attribute"].unique())),
        methods=(TOWN_METHOD,),
        measures=lambda snapshot: ATTRIBUTES,
        options=STATE_OPTION,
        marks=town_marks,
    ),
]
