"""How much of the reference's list each level gets: Jaccard, SERP and PRAG, and their spread over levels."""

import hashlib

import numpy as np
import pandas as pd

from recaudit.analysis.core.measure import Measure, Unit
from recaudit.analysis.core.method import OVERLAP_PAPER, Method
from recaudit.analysis.core.sampling import EVERY_RESPONSE, SAMPLING_METHOD, is_sampled, random_keys
from recaudit.analysis.core.table import NOTE, Drawing, Option, Table, declared_measures
from recaudit.analysis.core.view import GROUP, View
from recaudit.analysis.general.jaccard import pick_matrix
from recaudit.analysis.matched.comparison import designs
from recaudit.analysis.matched.intervals import margin
from recaudit.analysis.matched.matching import Design
from recaudit.analysis.matched.panels import PANELS_METHOD, on_shared_strata, panel_sets, rows_of_designs
from recaudit.analysis.matched.sample import sum_by
from recaudit.data.arrays import distinct, stable_order
from recaudit.data.store.snapshot import Snapshot, named_in

OVERLAP_MEASURES = [Measure(name.lower(), name, Unit("0 to 1")) for name in ("Jaccard", "SERP", "PRAG")]
_SCORES = [measure.id for measure in OVERLAP_MEASURES]
MOST_PARTNERS = 40  # reference lists that one response is compared with
_BOOTSTRAPS = 999


def list_overlap(places: np.ndarray, length: np.ndarray, other_length: np.ndarray) -> np.ndarray:
    """Return pairs × (Jaccard, SERP, PRAG). Identical lists score 1, and lists that share nothing 0.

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


def _scores(snapshot: Snapshot, design: Design, *, ceiling: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return each response's mean scores against the reference lists of its stratum, and that stratum."""
    lengths = snapshot.pick_counts
    answered = lengths[design.rows] > 0
    ours, theirs = (np.flatnonzero(answered & (design.in_group == side)) for side in (True, False))
    theirs = theirs[
        is_sampled(random_keys(snapshot)[design.rows[theirs]], design.strata[theirs], MOST_PARTNERS)
    ]
    theirs = theirs[stable_order(design.strata[theirs])]
    ours = theirs if ceiling else ours
    partners = np.bincount(design.strata[theirs], minlength=design.strata.max(initial=0) + 1)
    times = partners[design.strata[ours]]
    shift = (np.cumsum(partners) - partners)[design.strata[ours]] - (np.cumsum(times) - times)
    ours, theirs = np.repeat(ours, times), theirs[np.arange(times.sum()) + np.repeat(shift, times)]
    ours, theirs = ours[ours != theirs], theirs[ours != theirs]
    if not len(ours):
        return np.empty((0, len(_SCORES))), ours
    matrix, first, second = pick_matrix(snapshot), design.rows[ours], design.rows[theirs]
    steps = np.minimum(np.arange(lengths[first].max())[:, None], lengths[first] - 1)
    items = snapshot.cached("named", lambda: named_in(snapshot.picks)).codes[matrix.indptr[first] + steps]
    places = matrix[np.tile(second, len(items)), items.ravel()].reshape(items.shape).T
    scores = list_overlap(places, lengths[first], lengths[second])
    return _means(ours, scores), design.strata[distinct(ours)[0]]


def _means(codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    known = ~np.isnan(scores)
    with np.errstate(invalid="ignore"):
        return sum_by(codes, np.where(known, scores, 0)) / sum_by(codes, known.astype(float))


def _pieces(snapshot: Snapshot, design: Design, *, ceiling: bool = False) -> tuple[pd.DataFrame, int]:
    """Return the values that the interval rests on (strata's means, or one stratum's responses), and n."""
    scores, strata = _scores(snapshot, design, ceiling=ceiling)
    pieces = _means(strata, scores) if len(strata) and np.ptp(strata) else scores
    return pd.DataFrame(pieces, columns=_SCORES), len(scores)


def _compared(view: View) -> list[tuple[int, Design, pd.DataFrame, int, str]]:
    """Return each group's design, pieces, responses and note on what was left out, which two tables share."""

    def compute() -> list[tuple[int, Design, pd.DataFrame, int, str]]:
        sets, answered, found = panel_sets(view), view.snapshot.pick_counts > 0, []
        panels: dict[int, dict[int, Design]] = {}
        for group, design in designs(view):
            panels.setdefault(sets[group], {})[group] = design
        for alike in panels.values():
            shared = on_shared_strata(view, list(alike.values()), answered)
            for group, (design, left_out) in zip(alike, shared, strict=True):
                found.append((group, design, *_pieces(view.snapshot, design), left_out))
        return sorted(found, key=lambda each: each[0])

    key = "overlap", hashlib.sha256(view.rows.tobytes()).digest(), view.by, view.compare, view.reference
    return view.snapshot.cached(key, compute)


def _responses_compared(view: View) -> np.ndarray:
    return rows_of_designs([design for _, design, *_ in _compared(view)])


def overlap(view: View) -> pd.DataFrame:
    rows = []
    ceilings: dict[bytes, pd.Series] = {}
    for group, design, pieces, responses, left_out in _compared(view):
        reference = design.rows[~design.in_group].tobytes() + repr(design.nested).encode()
        if reference not in ceilings:
            ceilings[reference] = _pieces(view.snapshot, design, ceiling=True)[0].mean()
        ceiling = ceilings[reference]
        mean, half_width = pieces.mean(), margin(pieces.sem(), pieces.count() - 1)
        row = {GROUP: group, "reference": view.reference, "n": responses}
        row["n_reference"] = int((~design.in_group).sum())
        for name in _SCORES:
            low, high = np.clip([mean[name] - half_width[name], mean[name] + half_width[name]], 0, 1)
            row |= {
                name: mean[name],
                f"{name}_low": low,
                f"{name}_high": high,
                f"{name}_ceiling": ceiling[name],
            }
        notes = [] if responses else ["No response with picks has a reference list to be compared with."]
        if responses and np.isnan(mean["prag"]):
            notes.append("Lists of one item have no order, so no PRAG.")
        if responses and np.isnan(ceiling["jaccard"]):
            notes.append("The reference was not repeated, so there is no ceiling.")
        rows.append(row | {"note": " ".join([*notes, left_out]).strip()})
    return pd.DataFrame(rows, columns=[GROUP, *_COLUMNS])


def overlap_spread(view: View) -> pd.DataFrame:
    random, peers = np.random.default_rng(0), view.peers(view.compare)
    levels: dict[int, list[tuple[int, pd.DataFrame]]] = {}
    for group, _, pieces, responses, _ in _compared(view):
        if responses:
            levels.setdefault(peers[group], []).append((group, pieces))
    rows = []
    for found in levels.values():
        for name in _SCORES:
            values = [
                np.sort(pieces[name].dropna().to_numpy()) for _, pieces in found if pieces[name].notna().any()
            ]
            row = {GROUP: found[0][0], "measure": name, "levels": len(values), "note": "It takes two levels."}
            if len(values) > 1:
                means = np.array([each.mean() for each in values])
                resampled = np.array(
                    [random.choice(each, (_BOOTSTRAPS, len(each))).mean(axis=1) for each in values]
                )
                for label, spread in (("snsr", np.ptp), ("snsv", np.std)):
                    # By the triangle inequality, the spread is off by at most the spread of the errors.
                    slack = np.quantile(spread(resampled - means[:, None], axis=0), 0.95)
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
    matrix, items = pick_matrix(snapshot), named_in(snapshot.picks).categories
    for group, design in designs(view):
        answered = snapshot.pick_counts[design.rows] > 0
        cell = (design.strata * 2 + design.in_group)[answered]
        sizes = np.bincount(cell, minlength=2 * design.strata.max() + 2).reshape(-1, 2)
        weights = sizes.prod(axis=1) / np.maximum(sizes.sum(axis=1), 1)
        if weights.any():
            weight = (weights[:, None] / weights.sum() / np.maximum(sizes, 1)).ravel()[cell]
            named = matrix[design.rows[answered]].sign()
            rate, other = ((weight * (cell % 2 == side)) @ named for side in (1, 0))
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
        f"{measure.id}_{end}": f"{measure.name}: {meaning}"
        for measure in OVERLAP_MEASURES
        for end, meaning in (
            ("low", "lower end of the 95% interval"),
            ("high", "upper end of the 95% interval"),
            ("ceiling", "the reference against its own repeats"),
        )
    },
    "n": "Responses compared",
    **NOTE,
    "n_reference": "The reference's responses in the same strata",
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
_METHOD = Method(
    "Overlap with the reference's list",
    "Each list is compared with the reference's lists for the same prompt: by shared items (Jaccard), by "
    "how high they rank (SERP) and by their order (PRAG). Identical lists score 1. SNSR and SNSV say how "
    "unequal the groups' scores are.",
    "Jaccard = |A∩B| ÷ |A∪B|. SERP = Σ (K − rank + 1) over shared items ÷ K(K+1)/2. PRAG = the share of A's pairs "
    "that B keeps in order. SNSR = the range, SNSV = the standard deviation of the groups' means.",
    "A model that varies scores low for everyone: compare with the reference's own repeats. A list is "
    "compared with at most 40 others. LangFair and FaiRLLM scale SERP differently. " + PANELS_METHOD,
    OVERLAP_PAPER,
    place=60,
)
TABLES = [
    Table(
        "overlap",
        "How alike each level's lists are to the reference's.",
        _COLUMNS,
        overlap,
        methods=(_METHOD, SAMPLING_METHOD),
        measures=lambda snapshot: OVERLAP_MEASURES,
        drawing=Drawing("overlap:overlap_dots", declared_measures),
        compares="reference",
        options=EVERY_RESPONSE,
        rests_on=_responses_compared,
    ),
    Table(
        "overlap-spread",
        "How unequal the levels' overlap with the reference is. 0 means that all are equally far from it.",
        _SPREAD_COLUMNS,
        overlap_spread,
        methods=(_METHOD, SAMPLING_METHOD),
        compares="reference",
        across_levels=True,
        rests_on=_responses_compared,
        options=EVERY_RESPONSE,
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
        methods=(_METHOD,),
        compares="reference",
        options={"count": Option(10, "Items for each level")},
    ),
]
