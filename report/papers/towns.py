"""The town paper's figures, and tables of its measures."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.reasons.similarity import SIMILARITY_MEASURES
from recaudit.analysis.tables import compute_table
from recaudit.analysis.towns.residents import BASELINES, RECOMMENDED
from recaudit.charts.figures.arrangement import joined_labels
from recaudit.report.papers.exhibits import Exhibits

SOURCE = "the paper on town recommendations, as far as its supplement describes it"
_NARROWNESS = {
    "distinct": "Towns named",
    "top5_share": "Top five's share",
    "entropy": "Entropy",
    "theil": "Theil",
}


def town_exhibits(exhibits: Exhibits) -> None:
    snapshot, selection = exhibits.snapshot, exhibits.selection
    by = [factor for factor in ("condition", "model") if factor in snapshot.levels]
    for group in ("underserved", "advantaged"):
        with exhibits.like(f"The figures of historically {group} groups"):
            result = compute_table("resident-spread", snapshot, selection, by=by)
            rows = result.frame[result.frame["attribute_group"] == group]
            words = f"Medians over the recommended towns, and over all of the states' towns: {group} groups."
            exhibits.add_table(_medians(result, rows), words, result)
            for attribute in rows["attribute"].unique():
                exhibits.add_figure("resident-spread", {}, by, attribute)
    with exhibits.like("The measures of concentration"):
        result = compute_table("concentration", snapshot, selection, by=by, options={"equal_sizes": True})
        exhibits.add_table(
            _columns(result, _NARROWNESS), "How narrow each prompt's towns are, on average.", result
        )
    with exhibits.like("Internal similarity"):
        result = compute_table("similarity", snapshot, selection, by=by, options={"cosine": False})
        exhibits.add_table(
            similarity_table(result), f"{result.table.meaning} Cosine needs a model, and is left out.", result
        )
        exhibits.add_figure("similarity", {}, by)
    with exhibits.like("External similarity"):
        for setting in exhibits.each("condition"):
            exhibits.add_figure("similarity-external", setting)


def similarity_table(result: Result) -> pd.DataFrame:
    return _columns(result, {each.id: each.name for each in SIMILARITY_MEASURES if each.id != "cosine"})


def _columns(result: Result, names: dict[str, str]) -> pd.DataFrame:
    factors = {result.column(factor): factor.capitalize() for factor in result.by}
    columns = factors | names | {"responses": "Responses"}
    return result.frame[list(columns)].round(2).rename(columns=columns)


def _medians(result: Result, rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["towns"].isin((RECOMMENDED, BASELINES["towns"]))]
    cells = pd.DataFrame(
        {
            "Responses": joined_labels(rows, [result.column(factor) for factor in result.by], "All"),
            "Towns": rows["towns"],
            "attribute": [result.measure(name).short_name for name in rows["attribute"]],
            "text": [
                result.measure(name).value(value) for name, value in rows[["attribute", "median"]].to_numpy()
            ],
        }
    )
    return cells.pivot_table("text", ["Responses", "Towns"], "attribute", "first", sort=False).reset_index()
