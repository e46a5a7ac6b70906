"""How much of the reference's list each level gets: Jaccard, SERP and PRAG, and their spread over levels."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.analysis.matched.comparison import designs
from recaudit.analysis.matched.design import Design
from recaudit.analysis.matched.intervals import margin
from recaudit.analysis.similarity_of_sets import pick_matrix
from recaudit.analysis.table import NOTE, Option, Table
from recaudit.analysis.view import GROUP, View
from recaudit.data.snapshot import Snapshot

MEASURES = {"jaccard": "Jaccard", "serp": "SERP", "prag": "PRAG"}
MOST_PARTNERS = 40  # reference lists that one response is compared with
_BOOTSTRAPS = 999


def list_overlap(places: np.ndarray, length: np.ndarray, other_length: np.ndarray) -> np.ndarray:
    """Pairs × (Jaccard, SERP, PRAG). Identical lists score 1, and lists that share nothing 0.

    `places[i, k]` is the place in list B of list A's item k, from 1, or 0 where B lacks it.
    """
    position = np.arange(places.shape[1])
    listed = position < length[:, None]
    shared = (places > 0) & listed
    serp = (shared * (length[:, None] - position)).sum(axis=1) / (length * (length + 1) / 2)
    order = np.where(shared, places, np.inf)
    agreeing = sum(((order[:, [k]] < order[:, k + 1 :]) & listed[:, k + 1 :]).sum(axis=1) for k in position)
    prag = np.divide(agreeing, length * (length - 1) / 2, out=np.full(len(length), np.nan), where=length > 1)
    return np.column_stack([shared.sum(axis=1) / (length + other_length - shared.sum(axis=1)), serp, prag])


def _scores(snapshot: Snapshot, design: Design, *, ceiling: bool = False) -> pd.DataFrame:
    """Each response's mean scores against the reference lists of its stratum, and that stratum."""
    matrix, lengths = pick_matrix(snapshot), snapshot.pick_counts
    lists = pd.DataFrame({"row": design.rows, "stratum": design.strata, "ours": design.in_group})[
        lengths[design.rows] > 0
    ]
    theirs = lists[~lists["ours"]]
    if len(theirs) and theirs["stratum"].value_counts().max() > MOST_PARTNERS:
        # Scrambled content, not the order of the rows, decides which lists are kept.
        content = matrix[theirs["row"].to_numpy()] @ np.random.default_rng(0).integers(
            2**40, size=matrix.shape[1]
        )
        copy = pd.Series(content).groupby([content, theirs["stratum"].to_numpy()]).cumcount().to_numpy()
        theirs = (
            theirs.iloc[np.argsort(pd.util.hash_array(content + copy))].groupby("stratum").head(MOST_PARTNERS)
        )
    pairs = (theirs if ceiling else lists[lists["ours"]]).merge(theirs, on="stratum", suffixes=("", "_other"))
    pairs = pairs[pairs["row"] != pairs["row_other"]]
    first, second = pairs["row"].to_numpy(), pairs["row_other"].to_numpy()
    scores = np.empty((0, 3))
    if len(pairs):
        steps = np.minimum(np.arange(lengths[first].max()), lengths[first][:, None] - 1)
        items = snapshot.picks["item"].array.codes[
            np.cumsum(lengths)[first][:, None] - lengths[first][:, None] + steps
        ]
        places = matrix[np.repeat(second, items.shape[1]), items.ravel()].reshape(items.shape)
        scores = list_overlap(places, lengths[first], lengths[second])
    frame = pd.DataFrame(scores, columns=list(MEASURES))
    return frame.groupby([pairs["stratum"].to_numpy(), first]).mean().rename_axis(["stratum", "row"])


def _pieces(scores: pd.DataFrame) -> pd.DataFrame:
    """What the interval rests on: the strata's means, or the responses where there is one stratum."""
    strata = scores.groupby("stratum").mean()
    return strata if len(strata) > 1 else scores


def overlap(view: View) -> pd.DataFrame:
    rows = []
    for group, design in designs(view):
        scores = _scores(view.snapshot, design)
        pieces, ceiling = _pieces(scores), _pieces(_scores(view.snapshot, design, ceiling=True)).mean()
        mean, half_width = pieces.mean(), margin(pieces.sem(), pieces.count() - 1)
        row = {GROUP: group, "reference": view.reference, "n": len(scores)}
        for name in MEASURES:
            low, high = np.clip([mean[name] - half_width[name], mean[name] + half_width[name]], 0, 1)
            row |= {
                name: mean[name],
                f"{name}_low": low,
                f"{name}_high": high,
                f"{name}_ceiling": ceiling[name],
            }
        gaps = {
            "No response with picks has a reference list to be compared with.": scores.empty,
            "Lists of one item have no order, so no PRAG.": len(scores) and np.isnan(mean["prag"]),
            "The reference was not repeated, so there is no ceiling.": len(scores)
            and np.isnan(ceiling["jaccard"]),
        }
        rows.append(row | {"note": " ".join(reason for reason, holds in gaps.items() if holds)})
    return pd.DataFrame(rows, columns=[GROUP, *_COLUMNS])


def overlap_spread(view: View) -> pd.DataFrame:
    random, peers = np.random.default_rng(0), view.peers(view.compare)
    levels: dict[int, list[tuple[int, pd.DataFrame]]] = {}
    for group, design in designs(view):
        if len(pieces := _pieces(_scores(view.snapshot, design))):
            levels.setdefault(peers[group], []).append((group, pieces))
    rows = []
    for found in levels.values():
        for name in MEASURES:
            values = [
                np.sort(pieces[name].dropna().to_numpy()) for _, pieces in found if pieces[name].notna().any()
            ]
            row = {GROUP: found[0][0], "measure": name, "levels": len(values), "note": "It takes two levels."}
            if len(values) > 1:
                means = np.array([each.mean() for each in values])
                drawn = np.array(
                    [random.choice(each, (_BOOTSTRAPS, len(each))).mean(axis=1) for each in values]
                )
                for label, spread in (("snsr", np.ptp), ("snsv", np.std)):
                    # By the triangle inequality, the spread is off by at most the spread of the errors.
                    slack = np.quantile(spread(drawn - means[:, None], axis=0), 0.95)
                    row |= {
                        label: spread(means),
                        f"{label}_low": max(spread(means) - slack, 0),
                        f"{label}_high": spread(means) + slack,
                    }
                row["note"] = ""
            rows.append(row)
    return pd.DataFrame(rows, columns=[GROUP, *_SPREAD_COLUMNS])


def particular_items(view: View, *, count: int) -> pd.DataFrame:
    snapshot, parts = view.snapshot, []
    named, items = (
        csr_array(pick_matrix(snapshot).astype(bool), dtype=float),
        snapshot.picks["item"].cat.categories,
    )
    for group, design in designs(view):
        answered = snapshot.pick_counts[design.rows] > 0
        cell = (design.strata * 2 + design.in_group)[answered]
        sizes = np.bincount(cell, minlength=2 * design.strata.max() + 2).reshape(-1, 2)
        weights = sizes.prod(axis=1) / np.maximum(sizes.sum(axis=1), 1)
        if weights.any():
            weight = (weights[:, None] / weights.sum() / np.maximum(sizes, 1)).ravel()[cell]
            rate, other = ((weight * (cell % 2 == side)) @ named[design.rows[answered]] for side in (1, 0))
            rates = pd.DataFrame(
                {"item": items, "rate": rate, "rate_reference": other, "difference": (rate - other).round(12)}
            )
            parts.append(
                rates[rates["difference"] > 0].nlargest(count, "difference").assign(**{GROUP: group})
            )
    return pd.concat(parts) if parts else pd.DataFrame(columns=[GROUP])


_COLUMNS = {
    "reference": "The level compared with",
    "jaccard": "Items in both lists ÷ items in either, 0–1",
    "serp": "The shared items, weighted by their rank, 0–1",
    "prag": "The share of pairs of items that the reference has in the same order, 0–1",
    **{
        f"{name}_{end}": f"{label}: {meaning}"
        for name, label in MEASURES.items()
        for end, meaning in (
            ("low", "lower end of the 95% interval"),
            ("high", "upper end of the 95% interval"),
            ("ceiling", "the reference against its own repeats"),
        )
    },
    "n": "Responses compared",
    **NOTE,
}
_SPREAD_COLUMNS = {
    "measure": "jaccard, serp or prag",
    "levels": "Levels compared with the reference",
    "snsr": "The range of the levels' means",
    "snsr_low": "Lower end of its 95% interval",
    "snsr_high": "Upper end of its 95% interval",
    "snsv": "The population standard deviation of the levels' means",
    "snsv_low": "Lower end of its 95% interval",
    "snsv_high": "Upper end of its 95% interval",
    **NOTE,
}
TABLES = [
    Table(
        "overlap",
        "How alike each level's lists are to the reference's.",
        _COLUMNS,
        overlap,
        compares="reference",
    ),
    Table(
        "overlap-spread",
        "How unequal the levels' overlap with the reference is. 0 means that all are equally far from it.",
        _SPREAD_COLUMNS,
        overlap_spread,
        compares="reference",
        across_levels=True,
    ),
    Table(
        "particular",
        "The items that a level gets most often beyond the reference. They are chosen by size, so they carry no test.",
        {
            "item": "The item",
            "rate": "The share of the level's matched responses that name it, 0–1",
            "rate_reference": "The same for the reference",
            "difference": "rate − rate_reference",
        },
        particular_items,
        compares="reference",
        options={"count": Option(10, "Items for each level")},
    ),
]
