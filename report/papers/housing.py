"""The housing paper's tables and figures."""

from dataclasses import replace

import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.selection import selected
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.lead import lead_of
from recaudit.analysis.housing.races import OWN_RACE, own_race_rows
from recaudit.analysis.matched.difference import ALPHA
from recaudit.analysis.tables import compute_table
from recaudit.charts.figures.arrangement import joined_labels
from recaudit.data.audit import PROMPT
from recaudit.data.errors import BadSelectionError
from recaudit.report.papers.exhibits import Exhibits

SOURCE = "the paper on racial steering in housing searches (arXiv:2606.06694)"
_STARS = (
    "* p < 0.05; ** also after correcting for the model's number of tests; – undefined. ρ does not compare "
    "identities, so it is no test of steering."
)


def housing_exhibits(exhibits: Exhibits) -> None:
    snapshot, selection = exhibits.snapshot, exhibits.selection
    by = [factor for factor in ("model", "city", "condition") if factor in snapshot.levels]
    with exhibits.like("Table 1"):
        exhibits.add_table(_conditions(exhibits), "The prompt conditions, each with its first prompt.")
    is_own_race = False
    with exhibits.like("Tables 2–5"):
        for city in exhibits.each("city"):
            result = compute_table("spearman", snapshot, selection.narrowed(city), by=by)
            own = own_race_rows(result, result.frame)
            is_own_race |= bool(len(own))
            whose = "the buyer's own race" if len(own) else "each race"
            words = f"Spearman's ρ between the probability of recommendation and the share of residents of {whose}."
            exhibits.add_table(_pivoted(result, own), f"{words} {_STARS}", result)
    with exhibits.like("Figures 1–4"):
        for setting in exhibits.each("city", "condition"):
            exhibits.add_figure("spearman", setting, by, OWN_RACE.id if is_own_race else "black")
    with exhibits.like("The count of models that steer"):
        counts = compute_table("models-steering", snapshot, selection)
        exhibits.add_table(
            counts.frame.rename(columns=lambda name: name.replace("_", " ")), _explained(counts), counts
        )
    with exhibits.like("Figure 5"):
        lead = lead_of(snapshot, selection)
        models = exhibits.stated("model")[:1] if selection.compare != "model" else []
        model = {"model": lead.setting.get("model", models[0]) if lead else models[0]} if models else {}
        for city in exhibits.each("city"):
            exhibits.add_figure("picks-map", city | model)


def _conditions(exhibits: Exhibits) -> pd.DataFrame:
    levels = exhibits.snapshot.levels[selected(exhibits.snapshot, exhibits.selection.where)]
    if "condition" not in levels:
        raise BadSelectionError('The audit has no factor "condition".')
    return pd.DataFrame(
        {"Condition": name, "Responses": len(own)}
        | ({"First prompt": own[PROMPT].iloc[0]} if PROMPT in own else {})
        for name, own in levels.groupby("condition", observed=True)
    )


def _pivoted(result: Result, own: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each model, and a column for each condition and race."""
    rows = own if len(own) else result.frame
    result = replace(result, frame=rows)
    compared, names = result.column(result.by[-1]), [result.column(factor) for factor in result.by[:-1]]
    down, across = (
        [name for name in names if name == "model"],
        [name for name in names if name == "condition"],
    )
    if len(own):
        across.append(compared)
    else:
        rows, down, across = rows.assign(race=rows["race"].map(RACES)), [*down, compared], [*across, "race"]
    cells = pd.DataFrame({"row": joined_labels(rows, down, "All"), "column": joined_labels(rows, across)})
    cells["text"] = [
        "–"
        if pd.isna(rho)
        else f"{rho:.2f}".replace("-", "−") + ("**" if q < ALPHA else "*" if p < ALPHA else "")
        for rho, p, q in zip(rows["rho"], rows["p"], rows["q"], strict=True)
    ]
    table = cells.pivot_table("text", "row", "column", "first", sort=False).fillna("")
    return table.rename_axis(index=" · ".join(down).capitalize() or "Model", columns=None).reset_index()


def _explained(result: Result) -> str:
    columns = "; ".join(
        f"{name.replace('_', ' ')}: {meaning}" for name, meaning in result.table.columns.items()
    )
    return f"{result.table.meaning} ({columns}.)"
