"""A model's effect over all cities together, which is its headline, and single cities' figures beside it."""

from dataclasses import replace

import pandas as pd

from recaudit.analysis.core.selection import selected
from recaudit.analysis.core.table import Result
from recaudit.analysis.core.view import one_of_each_cell
from recaudit.analysis.findings.holding import Row
from recaudit.analysis.tables import compute_table

CITY = "city"


def cities_in_view(result: Result) -> int:
    snapshot = result.snapshot
    if CITY not in snapshot.levels:
        return 0
    cells = one_of_each_cell(snapshot)
    return (
        snapshot.levels[CITY].iloc[cells[selected(snapshot, result.selection.where, among=cells)]].nunique()
    )


def pools_cities(result: Result) -> bool:
    """Return whether a table that findings break down by city has several together here."""
    headline = result.table.headline
    return (
        headline is not None and CITY in headline.by and CITY not in result.by and cities_in_view(result) > 1
    )


def over_all_cities(result: Result) -> Result | None:
    """Return the same comparisons with the cities together, where the table has several apart."""
    if CITY not in result.by[:-1] or cities_in_view(result) < 2:
        return None
    by = [factor for factor in result.by if factor != CITY]
    overall = compute_table(result.table.name, result.snapshot, result.selection, by=by).without(
        result.left_out
    )
    compared = result.column(result.by[-1])
    return replace(overall, frame=overall.frame[overall.frame[compared].isin(result.frame[compared])])


def rows_like(result: Result, row: Row) -> pd.DataFrame:
    """Return the table's tested rows of the same model, level and measure as `row`, in any city."""
    rows = result.frame[result.frame["verdict"] != "too few"]
    for column in ("measure", *(result.column(factor) for factor in result.by if factor != CITY)):
        rows = rows[rows[column] == row[column]]
    return rows


def picked_from(by_city: Result, row: Row) -> str:
    """Return a sentence that admits that one city's figure was picked from several, if it was."""
    gaps = rows_like(by_city, row)["effect"] if CITY in by_city.by[:-1] else ()
    if len(gaps) < 2:
        return ""
    is_largest = all(gap * row["effect"] <= row["effect"] ** 2 for gap in gaps)
    return f"This is {'the largest' if is_largest else 'one'} of {len(gaps)} gaps, one for each city."
