"""Figures of how alike the responses to one prompt are."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.charts.figures.arrangement import BOXES, breakdown_layout, panel_layout
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Distribution, HeatMap


@known_as()
def internal_boxes(result: Result, measure: str) -> Distribution:
    """Draw `similarity-spread`."""
    about = result.measure(measure)
    rows = result.frame[result.frame["measure"] == measure]
    reading = (
        "Each response is scored against the same model's other responses to its prompt; 1 is identical."
    )
    return Distribution(
        title=f"How much a model repeats itself: {about.reading}",
        reading=" ".join([reading, BOXES, *rows["note"].dropna().unique()]),
        value="median",
        value_label=f"{about.name} ({about.unit.name})",
        interval=("p5", "p95"),
        box=("p25", "p75"),
        baseline=0.0,
        **breakdown_layout(result, rows, result.by[-1] if result.by else None),
    )


@known_as()
def external_matrix(result: Result, internal: Result, measure: str) -> HeatMap:
    """Draw `similarity-external` and, for the diagonal, `similarity`; both broken down by model at least."""
    about = result.measure(measure)
    others = [factor for factor in result.by if factor != "model"]
    keys = [*(result.column(factor) for factor in others), "model", "other_model"]
    # With the diagonal first and in order, rows and columns come in the same order.
    order = {model: place for place, model in enumerate(result.snapshot.models)}
    diagonal = internal.frame.sort_values("model", key=lambda models: models.map(order), kind="stable")
    rows = pd.concat([diagonal.assign(other_model=diagonal["model"]), result.frame.query("responses > 0")])
    rows = rows[[*keys, measure, "responses", "prompts", "note"]]
    return HeatMap(
        title=f"How much models agree: {about.reading}",
        reading="Each cell scores the row's responses against the column's responses to the same prompts; 1 is "
        "identical. The diagonal is each model against its own repeats.",
        row="model",
        column="other_model",
        value=measure,
        value_label=f"{about.name} ({about.unit.name})",
        text="_text",
        least_extent=1.0,
        **panel_layout(result, rows.assign(_text=[f"{value:.2f}" for value in rows[measure]]), others),
    )
