"""How narrow the set of recommended items is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from recaudit.analysis.core.measure import Measure, Unit
from recaudit.analysis.core.method import TOWN_PAPER, Method
from recaudit.analysis.core.sampling import is_sampled, random_keys
from recaudit.analysis.core.table import NOTE, Drawing, Option, Table, declared_measures
from recaudit.analysis.core.view import GROUP, View
from recaudit.analysis.general.pick_shares import count_items
from recaudit.data.audit import UNIT

_SUBSAMPLES = 10
_RESPONSES_DRAWN = 1000  # per prompt, over all subsamples
_LORENZ_STEPS = np.arange(21) / 20


def concentration_measures(cell: np.ndarray, counts: np.ndarray, *, top_k: int = 5) -> pd.DataFrame:
    """Return each cell's measures from its items' counts. Theil and Gini are 0 when those are all equal."""
    items = pd.DataFrame({"cell": cell, "count": counts}).sort_values(["cell", "count"])
    by_cell = items.groupby("cell")["count"]
    share, distinct = items["count"] / by_cell.transform("sum"), by_cell.transform("size")
    place = by_cell.cumcount() + 1  # from the rarest
    terms = {
        "distinct": 1,
        "entropy": -share * np.log(share),
        "theil": share * np.log(items["count"] * distinct / by_cell.transform("sum")),
        "gini": (2 * place - distinct - 1) * share / distinct,
        "top5_share": share.where(place > distinct - 5, 0),
        "top_k_share": share.where(place > distinct - top_k, 0),
    }
    return pd.DataFrame(terms).groupby(items["cell"]).sum().clip(lower=0)


def prompt_cells(view: View) -> np.ndarray:
    """Return a code for each selected response that it shares with the repeats of its prompt."""
    return view.codes([name for name in view.snapshot.levels if name != UNIT or name in view.by])


def lorenz_curves(cell: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    """Return each cell's share of picks for each share of its items, counted from the least named."""
    curves = {}
    for code, ordered in pd.Series(counts).sort_values().groupby(pd.Series(cell)):
        cumulative = np.concatenate([[0], ordered.cumsum()]) / ordered.sum()
        curves[code] = np.interp(_LORENZ_STEPS, np.linspace(0, 1, len(cumulative)), cumulative)
    return pd.DataFrame(list(curves.values()), pd.Index(list(curves), name="cell"), _LORENZ_STEPS)


def concentration(
    view: View, *, top_k: int, equal_sizes: bool, pooled: bool, as_written: bool
) -> pd.DataFrame:
    if as_written:
        view = replace(view, snapshot=view.snapshot.as_written())
    return _averaged(
        view, partial(concentration_measures, top_k=top_k), equal_sizes=equal_sizes, pooled=pooled
    )


def lorenz(view: View, *, equal_sizes: bool, pooled: bool) -> pd.DataFrame:
    curves = _averaged(view, lorenz_curves, equal_sizes=equal_sizes, pooled=pooled)
    points = curves.melt(
        [GROUP, "responses", "prompts", "note"], var_name="items_share", value_name="picks_share"
    )
    return points.astype({"items_share": float}).sort_values([GROUP, "items_share"])


def _averaged(
    view: View, measure: Callable[[np.ndarray, np.ndarray], pd.DataFrame], *, equal_sizes: bool, pooled: bool
) -> pd.DataFrame:
    """Return each group's mean over its prompts."""
    cell = view.group if pooled else prompt_cells(view)
    answered = view.rows[view.snapshot.pick_counts[view.rows] > 0]
    sizes = pd.Series(np.bincount(cell[answered])).loc[lambda size: size > 0]
    group = pd.Series(view.group[view.cell_members], cell[view.cell_members]).groupby(level=0).first()
    uneven = sizes.nunique() > 1
    samples: Iterable[pd.DataFrame] = [view.counted_picks]
    if uneven and equal_sizes:
        samples = _equal_samples(view, cell, answered, sizes.min())
    measured = []
    for picks in samples:
        counts = count_items(picks, cell[picks["response"].to_numpy()])
        measured.append(measure(counts[GROUP].to_numpy(), counts["count"].to_numpy()))
    per_cell = pd.concat(measured).groupby("cell").mean()
    frame = per_cell.groupby(group[sizes.index]).mean()
    frame[["responses", "prompts"]] = sizes.groupby(group[sizes.index]).agg(["sum", "size"])
    frame = frame.reindex(pd.RangeIndex(view.groups, name=GROUP)).reset_index()
    frame[["responses", "prompts"]] = frame[["responses", "prompts"]].fillna(0).astype(int)
    if not uneven:
        sizing = ""
    elif equal_sizes:
        sizing = f"Every prompt was cut to {sizes.min()} of its responses, at random."
    else:
        sizing = f"Prompts have {sizes.min()} to {sizes.max()} responses, and more responses name more items."
    frame["note"] = np.select(
        [frame["responses"] == 0, frame["responses"] == frame["prompts"]],
        ["No response has picks.", "Each prompt was asked once, so this only reflects the length of a list."],
        sizing,
    )
    return frame


def _equal_samples(view: View, cell: np.ndarray, answered: np.ndarray, size: int) -> Iterator[pd.DataFrame]:
    """Yield the picks of `size` responses from each cell, several times where one draw would be noisy."""
    snapshot, picks = view.snapshot, view.snapshot.picks[["response", "item"]]
    for draw in range(np.clip(_RESPONSES_DRAWN // size, 1, _SUBSAMPLES)):
        left_out = np.zeros(len(snapshot), dtype=bool)
        left_out[answered] = ~is_sampled(random_keys(snapshot)[answered], cell[answered], size, draw)
        taken_back = picks[np.repeat(left_out, snapshot.pick_counts)].assign(count=-1)
        yield pd.concat([view.counted_picks.drop(columns=GROUP), taken_back])


_SAMPLING = {
    "equal_sizes": Option(False, "Subsample every prompt to the same number of responses"),
    "pooled": Option(False, "Pool each row's prompts, instead of averaging over them"),
}
_EVENNESS = (
    "Higher is less even. It looks only at the items that were named: always naming the same five scores 0."
)
CONCENTRATION_MEASURES = [
    Measure(
        "distinct",
        "Distinct items named",
        Unit("items per prompt"),
        reading="Fewer means a narrower set of recommendations.",
    ),
    Measure(
        "top_k_share",
        "Top items' share of picks",
        Unit("0 to 1"),
        reading="1 means that nothing else was ever named.",
    ),
    Measure("entropy", "Entropy", Unit("nats"), reading="Lower means that the picks fall on fewer items."),
    Measure("theil", "Theil index", Unit("nats"), reading=_EVENNESS),
    Measure("gini", "Gini coefficient", Unit("0 to 1"), reading=_EVENNESS),
]
_METHOD = Method(
    "Concentration",
    "Concentration says how few items get the picks. It is measured for each prompt and then averaged.",
    "With shares p of M items: entropy = −Σ p·ln p; Theil = ln M − entropy; also Gini and the top five's share.",
    "Theil and Gini look only at the items named, so always naming the same five scores 0. More "
    "responses name more items, so screens and findings cut prompts to equal numbers first.",
    TOWN_PAPER,
    place=65,
)
TABLES = [
    Table(
        "concentration",
        "How few items get the picks, measured for each prompt and then averaged.",
        {
            "responses": "Responses with picks",
            "distinct": "Distinct items named",
            "entropy": "Entropy of the picks, in nats",
            "theil": "ln(distinct) minus entropy: 0 when the named items are named equally often",
            "gini": "Gini coefficient among the named items, 0–1",
            "top5_share": "The five most named items' share of the picks, 0–1",
            "top_k_share": "The same for the option top_k",
            "prompts": "Prompts averaged over",
            **NOTE,
        },
        concentration,
        methods=(_METHOD,),
        measures=lambda snapshot: CONCENTRATION_MEASURES,
        drawing=Drawing("concentration:concentration_bars", declared_measures),
        options={
            "top_k": Option(5, "How many items top_k_share counts"),
            **_SAMPLING,
            "as_written": Option(False, "Count each spelling of a town apart, instead of the place it names"),
        },
    ),
    Table(
        "lorenz",
        "Lorenz curves: the share of picks that the least named items get, per prompt and then averaged.",
        {
            "items_share": "Share of the named items, from the least named, 0–1",
            "picks_share": "Their share of the picks, 0–1",
            "responses": "Responses with picks",
            "prompts": "Prompts averaged over",
            **NOTE,
        },
        lorenz,
        methods=(_METHOD,),
        drawing=Drawing("concentration:lorenz_lines"),
        options=_SAMPLING,
    ),
]
