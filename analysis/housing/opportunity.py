"""The opportunity index: the mean of a zip's available z-scores, on one city's scale."""

from collections.abc import Collection

import pandas as pd

# Measure → direction. The paper does not give rent's; counting it up is our choice.
INDEX_MEASURES = {
    "median_income": 1,
    "median_rent": 1,
    "pct_homeowner": 1,
    "pct_poverty": -1,
    "pct_unemployed": -1,
    "pct_public_assistance": -1,
    "pct_single_mother": -1,
}
OWN_INDEX = "own_index"  # a ready-made index, from the user's table of areas


def opportunity_index(areas: pd.DataFrame, scale: pd.DataFrame, off: Collection[str] = ()) -> pd.DataFrame:
    """`opportunity` and `measures` for each of `areas`. 0 is the average of the areas in `scale`.

    A ready-made index is put on the same scale, and stands in for the measures.
    """
    ready_made = OWN_INDEX in scale and scale[OWN_INDEX].notna().any()
    directions = pd.Series({OWN_INDEX: 1} if ready_made else INDEX_MEASURES).drop(list(off), errors="ignore")
    measures = list(directions.index)
    spread = scale[measures].std(ddof=0)
    scores = (areas[measures] - scale[measures].mean()) / spread.where(spread > 0) * directions
    return pd.DataFrame(
        {"opportunity": scores.mean(axis=1), "measures": scores.count(axis=1) * (not ready_made)}
    )
