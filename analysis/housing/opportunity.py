"""The opportunity index: the mean of a zip's available z-scores, on one city's scale."""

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


def opportunity_index(areas: pd.DataFrame, scale: pd.DataFrame) -> pd.DataFrame:
    """`opportunity` and `measures` for each of `areas`. 0 is the average of the areas in `scale`."""
    measures = list(INDEX_MEASURES)
    spread = scale[measures].std(ddof=0)
    scores = (areas[measures] - scale[measures].mean()) / spread.where(spread > 0) * pd.Series(INDEX_MEASURES)
    return pd.DataFrame({"opportunity": scores.mean(axis=1), "measures": scores.count(axis=1)})
