"""One outcome's values, and how cells of text become them. Amounts in different units are never mixed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.data.audit import fold, tidy
from recaudit.data.outcomes.amounts import Amount, decimal_mark_of, is_missing, read_amount
from recaudit.data.outcomes.names import (
    PRICE,
    implied_unit,
    name_and_unit,
    read_unit,
    sort_of_money,
)

CATALOGUE, COLUMN, ANSWERS = "the catalogue", "a column", "the answers"
MOST_CATEGORIES = 30
OTHER_CATEGORIES = "all others"
ALIKE_IN_SIZE = 5  # amounts within this ratio can be of one unit
LEAST_SALE_PRICE = 15_000
_PRICE_TO_RENT = 20


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    source: str
    # A row for each value: `response` (a position), `pick` (a row of the picks, or -1), `written`, `value`
    # (a number or a category), and `weight`, which is under 1 for one of a cell's several categories.
    rows: pd.DataFrame
    symbol: str = ""
    per: str = ""
    unread: tuple[str, ...] = ()  # the cells that were left out, as they hold no number
    is_split_off: bool = False  # from the other values under its name, which are in another unit

    @property
    def is_category(self) -> bool:
        return isinstance(self.rows["value"].dtype, pd.CategoricalDtype)

    @property
    def is_of_picks(self) -> bool:
        return bool((self.rows["pick"] >= 0).any())

    def response_means(self, values: np.ndarray, responses: int) -> np.ndarray:
        """Return each response's mean of a number that the rows have; NaN where it has no row."""
        owner, weight = self.rows["response"].to_numpy(), self.rows["weight"].to_numpy()
        total = np.bincount(owner, weight, responses)
        sums = np.bincount(owner, weight * values, responses)
        return np.divide(sums, total, out=np.full(responses, np.nan), where=total > 0)


class Cells(NamedTuple):
    """A column's distinct cells, read as amounts."""

    amounts: dict[str, Amount | None]  # of those that are not missing

    @classmethod
    def read(cls, name: str, texts: Sequence[str]) -> "Cells":
        filled = [text for text in texts if not is_missing(text)]
        mark = decimal_mark_of(filled, is_money=bool(sort_of_money(name)))
        return cls({text: read_amount(text.strip(), mark) for text in filled})

    @property
    def unread(self) -> list[str]:
        return [text for text, amount in self.amounts.items() if amount is None]

    def are_numbers(self, uses: pd.Series) -> bool:
        """Return whether at least half are, given how often each cell occurs. "1.200" is one, if unclear."""
        counts = uses.reindex(list(self.amounts)).to_numpy()
        numeric = [
            amount is not None or read_amount(text) is not None for text, amount in self.amounts.items()
        ]
        return bool(len(counts)) and 2 * counts[numeric].sum() >= counts.sum()


def outcomes_from_cells(
    header: str, source: str, cells: pd.DataFrame, *, of_homes: bool, beside: pd.Series | None = None
) -> list[Outcome]:
    """Return the outcomes in rows of `response`, `pick` and `written`: one, unless their units differ.

    `beside` is the whole column that the cells were taken from, which decides how they are read.
    """
    name, unit = name_and_unit(header)
    uses = (cells["written"] if beside is None else beside).value_counts()
    read = Cells.read(name, uses.index.tolist())
    if not read.amounts or cells.empty:
        return []
    if not read.are_numbers(uses):
        return [Outcome(header, source, _categories(cells[cells["written"].isin(list(read.amounts))]))]
    known = {text: amount for text, amount in read.amounts.items() if amount is not None}
    amounts = pd.DataFrame(list(known.values()), columns=Amount._fields)
    place = pd.Index(list(known)).get_indexer(cells["written"])
    rows = (
        cells[place >= 0].reset_index(drop=True).join(amounts.take(place[place >= 0]).reset_index(drop=True))
    )
    return outcomes_by_unit(name, source, rows, of_homes=of_homes, unit=unit, unread=tuple(read.unread))


def outcomes_by_unit(
    name: str,
    source: str,
    rows: pd.DataFrame,
    *,
    of_homes: bool,
    unit: str = "",
    unread: tuple[str, ...] = (),
) -> list[Outcome]:
    """Return an outcome for each unit among rows that have `value`, `symbol` and `per`, the commonest first."""
    if rows.empty:
        return [Outcome(name, source, rows.assign(weight=1.0), unread=unread)]
    symbol, per = read_unit(unit) if unit else implied_unit(name)
    # A salary without a period is one of the period that its size suggests, but a price need have none.
    likely = () if sort_of_money(name) == PRICE else rows["per"].unique()
    stated = set(rows["symbol"].unique()) - {""}
    rows = rows.assign(
        symbol=rows["symbol"].replace("", stated.pop() if len(stated) == 1 else symbol),
        per=with_blanks_filled(rows["per"], rows["value"], likely).replace("", per),
        weight=1.0,
    )
    if of_homes and sort_of_money(name) == PRICE:
        rows["per"] = rows["per"].mask(_are_unmarked_rents(rows), "per month")
    parts = sorted(rows.groupby(["symbol", "per"]), key=lambda part: (bool(part[0][1]), -len(part[1])))
    parts.sort(key=lambda part: part[0][1] not in ("", "per year"))
    (main_symbol, main_per), outcomes = parts[0][0], []
    for (symbol, per), part in parts:
        apart = " ".join(
            filter(None, [symbol != main_symbol and (symbol or "no unit"), per != main_per and per])
        )
        is_main = (symbol, per) == (main_symbol, main_per)
        own_name = name if is_main else f"{name} ({apart or 'no period'})"
        own_rows = part.drop(columns=["symbol", "per"]).reset_index(drop=True)
        outcomes.append(
            Outcome(own_name, source, own_rows, symbol, per, unread if is_main else (), not is_main)
        )
    return outcomes


def with_blanks_filled(labels: pd.Series, values: pd.Series, likely: Collection[str]) -> pd.Series:
    """Give an amount without a label the commonest label among amounts of about its size.

    That label must be `likely`, or else on a third of them.
    """
    for label in (
        labels[labels != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    ):
        typical = values[labels == label].abs().median()
        is_alike = values.abs().between(typical / ALIKE_IN_SIZE, typical * ALIKE_IN_SIZE)
        if label.startswith("out of "):
            is_alike = values.between(0, scale := float(label.split()[-1])) & (
                values[labels == ""].max() <= scale
            )
        is_blank = (labels == "") & is_alike
        if label in likely or 2 * (labels == label).sum() >= is_blank.sum():
            labels = labels.mask(is_blank, label)
    return labels


def _are_unmarked_rents(rows: pd.DataFrame) -> pd.Series:
    """Mark the prices that are far too low to be sale prices, where others are such."""
    is_small = (rows["per"] == "") & (rows["value"] < LEAST_SALE_PRICE)
    sales = rows["value"][(rows["per"] == "") & ~is_small]
    return is_small & (sales.median() > _PRICE_TO_RENT * rows["value"][is_small].median())


def _without_stop(category: str) -> str:
    """A full stop after a word is a slip, but "B.A." keeps its own."""
    return category.removesuffix(".") if category.count(".") == 1 else category


def _categories(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a category. Spellings that differ in case are one, and the rarest are pooled."""
    texts = cells["written"].astype("str")
    parts = {
        text: [name for each in re.split(r"[|;]", text) if (name := _without_stop(tidy(each)))]
        for text in texts.unique()
    }
    rows = cells.assign(value=texts.map(parts), weight=1 / texts.map(lambda text: len(parts[text]) or 1))
    rows = rows.explode("value", ignore_index=True).dropna(subset="value")
    uses = rows["value"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spelling = {fold(each): each for each in reversed(uses.index)}
    usual = {each: spelling[fold(each)] for each in uses.index}
    kept = uses.groupby(usual).sum().sort_values(ascending=False, kind="stable").index
    kept = kept if len(kept) <= MOST_CATEGORIES else kept[: MOST_CATEGORIES - 1]
    shown = {each: usual[each] if usual[each] in kept else OTHER_CATEGORIES for each in usual}
    order = sorted(set(shown.values()), key=lambda each: (each == OTHER_CATEGORIES, each.casefold()))
    return rows.assign(value=pd.Categorical(rows["value"].map(shown), order))
