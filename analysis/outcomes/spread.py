"""Outcomes before any comparison: each group's values, every value read, and what a catalogue lacks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.quantiles import QUANTILE_COLUMNS, five_points
from recaudit.analysis.core.table import Drawing, Table
from recaudit.analysis.core.view import GROUP, View
from recaudit.analysis.matched.comparison import compared_measures
from recaudit.analysis.outcomes.comparison import OUTCOME_METHOD, every_measure, outcome_marks
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES, measures_by_outcome
from recaudit.data.outcomes.unmatched import is_unmatched, pick_names, proposed_matches
from recaudit.data.store.snapshot import Snapshot

_BY = ("model", "identity")


def _numbers(snapshot: Snapshot) -> Iterator[tuple[Measure, np.ndarray, np.ndarray]]:
    """Yield each measure that is a number, with its values and the response of each."""
    for outcome, measures in measures_by_outcome(snapshot).items():
        if not outcome.is_category:
            yield measures[0], outcome.rows["value"].to_numpy(float), outcome.rows["response"].to_numpy(int)
    for measure in TREATMENT_MEASURES:
        if not measure.yes_no:
            yield measure, measure.of(snapshot), np.arange(len(snapshot))


def outcome_spread(view: View) -> pd.DataFrame:
    rows = []
    for measure, values, response in _numbers(view.snapshot):
        group = np.where(np.isnan(values), -1, view.group[response])
        means = _means(view, measure).set_index(GROUP)
        for number, own in pd.Series(values[group >= 0]).groupby(group[group >= 0]):
            about = {GROUP: number, "measure": measure.id, "unit": measure.unit.of_values, "values": len(own)}
            rows.append(
                about | five_points(own.to_numpy()) | {name: means.at[number, name] for name in means}
            )
    return pd.DataFrame(rows)


def outcome_shares(view: View) -> pd.DataFrame:
    measures = [
        each
        for outcome, own in measures_by_outcome(view.snapshot).items()
        if outcome.is_category
        for each in own
    ]
    parts = [
        _means(view, each).assign(
            measure=each.id, outcome=each.family, category=each.id[len(each.family) + 2 :]
        )
        for each in measures
    ]
    parts += [
        _means(view, each).assign(measure=each.id, outcome=each.id, category="yes")
        for each in TREATMENT_MEASURES
        if each.yes_no
    ]
    return pd.concat(parts, ignore_index=True).rename(columns={"mean": "share"})


def _means(view: View, measure: Measure) -> pd.DataFrame:
    values = pd.Series(measure.of(view.snapshot)[view.rows] * measure.scale, dtype=float)
    means = values.groupby(view.group[view.rows]).agg(mean="mean", responses="count")
    return means[means["responses"] > 0].rename_axis(GROUP).reset_index()


def outcome_values(view: View) -> pd.DataFrame:
    snapshot, parts = view.snapshot, []
    for outcome in measures_by_outcome(snapshot):
        rows = outcome.rows[view.group[outcome.rows["response"].to_numpy(int)] >= 0].reset_index(drop=True)
        response, of_pick = rows["response"].to_numpy(int), rows["pick"][rows["pick"] >= 0]
        parts.append(
            pd.DataFrame(
                {
                    GROUP: view.group[response],
                    "response_id": snapshot.ids[response],
                    "rank": pd.Series(
                        snapshot.picks["rank"].to_numpy()[of_pick], of_pick.index, dtype="Int64"
                    ),
                    "item": pick_names(snapshot, of_pick.to_numpy(int)).set_axis(of_pick.index),
                    "outcome": outcome.name,
                    "value": np.nan if outcome.is_category else rows["value"],
                    "category": rows["value"].astype("str") if outcome.is_category else None,
                    "written": rows["written"].astype("str"),
                    "source": outcome.source,
                },
                index=rows.index,
            )
        )
    return pd.concat(parts).sort_values(["response_id", "rank"], kind="stable") if parts else pd.DataFrame()


def unmatched_items(view: View) -> pd.DataFrame:
    snapshot = view.snapshot
    group = view.group[snapshot.picks["response"].to_numpy()]
    picks = np.flatnonzero(is_unmatched(snapshot) & (group >= 0))
    rows = pd.DataFrame({GROUP: group[picks], "item": pick_names(snapshot, picks)})
    counts = rows.groupby([GROUP, "item"]).size().reset_index(name="picks")
    counts["share"] = (
        100 * counts["picks"] / np.bincount(group[group >= 0], minlength=view.groups)[counts[GROUP]]
    )
    counts["proposed"] = counts["item"].map(proposed_matches(snapshot) if len(picks) else {})
    return counts.sort_values([GROUP, "picks", "item"], ascending=[True, False, True])


_RESPONSES = {"responses": "The responses that have a value"}
TABLES = [
    Table(
        "outcome-spread",
        "How each outcome that is a number is distributed in each group, over its picks or its responses.",
        {
            "measure": "The outcome",
            "unit": "Its unit",
            "mean": "The mean of the responses' own means, with nothing matched",
            **QUANTILE_COLUMNS,
            "values": "The picks or responses behind those points",
            **_RESPONSES,
        },
        outcome_spread,
        methods=(OUTCOME_METHOD,),
        measures=every_measure,
        drawing=Drawing("outcomes:outcome_boxes", compared_measures),
        default_by=_BY,
        marks=outcome_marks,
    ),
    Table(
        "outcome-shares",
        "Each category's share in each group.",
        {
            "measure": "The outcome and its category, as in `outcomes`",
            "outcome": "The outcome",
            "category": "One of its levels",
            "share": "The mean of the responses' own shares, 0–100, with nothing matched",
            **_RESPONSES,
        },
        outcome_shares,
        methods=(OUTCOME_METHOD,),
        measures=every_measure,
        drawing=Drawing("outcomes:category_bars", lambda result: list(result.frame["outcome"].unique())),
        default_by=_BY,
        marks=outcome_marks,
    ),
    Table(
        "outcome-values",
        "Every value of your own outcomes, beside the text that it was read from.",
        {
            "response_id": "The response's number in the audit",
            "rank": "The pick's place in the response; empty for a value of the whole response",
            "item": "The pick",
            "outcome": "The outcome",
            "value": "Its value, if it is a number",
            "category": "Its value, if it is a category",
            "written": "The value as it was written",
            "source": "Where it comes from: the catalogue, a column, or the answers",
        },
        outcome_values,
        methods=(OUTCOME_METHOD,),
        lists_responses=True,
        marks=outcome_marks,
    ),
    Table(
        "unmatched",
        "The items that the audit's catalogue lacks, and what they may mean.",
        {
            "item": "The item, as the answers spell it",
            "picks": "How often the group was given it",
            "share": "Its share of the group's picks, 0–100",
            "proposed": "The item in the catalogue that is most like it, if any is near",
        },
        unmatched_items,
        methods=(OUTCOME_METHOD,),
        default_by=("identity",),
    ),
]
