"""In a table with one row per pick, finds the rows that make up each response."""

import re

import numpy as np
import pandas as pd

from recaudit.data.errors import BadFileError
from recaudit.data.importing.cells import compared_form, group_numbers, map_distinct, quoted
from recaudit.data.importing.table import Table

_RANK = re.compile(r"\s*#?(\d{1,6})(?:[.,]0*|\)|st|nd|rd|th)?\s*", re.IGNORECASE)


def rank_numbers(column: pd.Series) -> np.ndarray:
    """The ranks as numbers, and NaN where a cell holds none."""
    numbers = map_distinct(column, lambda text: found[1] if (found := _RANK.fullmatch(text)) else "nan")
    return numbers.astype(float).to_numpy()


def group_picks(
    table: Table,
    *,
    has_item: np.ndarray,
    rank: str | None,
    ids: str | None,
    repeats: list[str],
    cell: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's response (numbered from 0) and rank, after taking the bad rows out of the table.

    `cell` names the columns that hold for a whole response: its factors, prompt and unit.
    """
    cells = table.cells
    forms = {header: compared_form(cells[header]) for header in (*cell, *repeats, *filter(None, [ids]))}
    rows = pd.DataFrame({"has_item": has_item})
    rows["cell"] = group_numbers([forms[header] for header in cell], len(rows))
    rows["id"] = group_numbers([forms[header] for header in forms if header not in cell], len(rows))
    rows["rank"] = np.nan
    reasons: dict[int, str] = {}

    if rank and (cells[rank].str.strip() != "").any():
        numbers = rank_numbers(cells[rank])
        starts_at_zero = (numbers[has_item] == 0).any()
        rows["rank"] = np.where(np.isnan(numbers) & ~has_item, 1, numbers + starts_at_zero)
        rows.loc[rows["rank"] == 0, "rank"] = 1
        for i in rows.index[rows["rank"].isna()]:
            reasons[i] = f"the rank {quoted([cells[rank].iloc[i]])} is not a whole number from 1 up"
    else:
        rank = None
    if ids:
        reasons |= dict.fromkeys(np.flatnonzero(forms[ids] == ""), f'"{ids}" is blank')
        for i, usual in _contradictions(rows.drop(index=list(reasons)), ranked=bool(rank)).items():
            header = next(header for header in cell if forms[header].iloc[i] != forms[header].iloc[usual])
            reasons[i] = (
                f'"{header}" is {quoted([cells[header].iloc[i]])}, but {quoted([cells[header].iloc[usual]])} '
                f"on line {cells.index[usual]} of the same response ({quoted([cells[ids].iloc[i]])})"
            )

    rows = rows.drop(index=list(reasons))
    rows["response"] = group_numbers([rows["cell"], rows["id"]], len(rows))
    if rank and ids:
        picks = rows[rows["has_item"]]
        for i in picks.index[picks.duplicated(["response", "rank"])]:
            reasons[i] = (
                f"response {quoted([cells[ids].iloc[i]])} has rank {cells[rank].iloc[i].strip()} twice"
            )
        rows = rows.drop(index=list(reasons), errors="ignore")
    elif rank:
        rows["response"] = _by_rank_restarts(table, rows)
    elif not ids and not repeats and rows["response"].duplicated().any():
        raise _cannot_tell(table, rows.index[rows["response"].duplicated()][0], "it has no id or rank")
    if not rank:
        rows["rank"] = rows.groupby("response")["has_item"].cumsum()
    table.reject(np.isin(np.arange(len(cells)), list(reasons)), reasons.__getitem__)
    return pd.factorize(rows["response"])[0], rows["rank"].to_numpy(np.int32)


def _contradictions(rows: pd.DataFrame, *, ranked: bool) -> dict[int, int]:
    """The rows that disagree with the rest of their id, each with a row that it should agree with.

    An id that appears in several cells is no contradiction where it is a whole response in each.
    """
    by_id = rows.groupby("id")
    is_split = by_id["cell"].transform("nunique") > 1
    if not is_split.any():
        return {}
    split = rows[is_split]
    if ranked:
        suspects = split[~split["id"].isin(split["id"][split.duplicated(["id", "rank"])])]
    else:
        sizes = by_id["cell"].transform("size")
        mostly_unique = split["id"].nunique() <= rows["id"][~is_split].nunique()
        suspects = split[mostly_unique & (sizes[is_split] <= sizes[~is_split].max())]
    votes = suspects.groupby(["id", "cell"])["cell"].transform("size")
    usual = votes.groupby(suspects["id"]).transform("idxmax")
    odd = suspects["cell"].to_numpy() != rows["cell"].loc[usual].to_numpy()
    return dict(usual[odd].items())


def _by_rank_restarts(table: Table, rows: pd.DataFrame) -> np.ndarray:
    group = rows["response"]
    repeats_a_rank = rows.duplicated(["response", "rank"]).groupby(group).transform("any")
    step = rows["rank"].groupby(group).diff()
    starts = repeats_a_rank & ~(step > 0)
    if (late := starts & (rows["rank"] != 1)).any():
        raise _cannot_tell(table, rows.index[late][0], "it has no id, and the ranks do not start again at 1")
    return group_numbers([group, starts.groupby(group).cumsum()], len(rows))


def _cannot_tell(table: Table, position: int, cause: str) -> BadFileError:
    return BadFileError(
        f"{table.name}, line {table.cells.index[position]}: there is no telling which response this pick "
        f"belongs to, as {cause}. Add a column response_id, or name one with --column response_id=HEADER. "
        "If every row is a whole response, use --one-pick-each."
    )
