"""Keeps with each pick what the columns beside it say: its own outcomes, and a listing's id and position."""

from collections.abc import Mapping

import pandas as pd

from recaudit.data.files.cell_text import clean_text, level_text
from recaudit.data.files.text_columns import Coded, constant, first_rows, group_numbers, stacked
from recaudit.data.kinds import Kind
from recaudit.data.kinds.zips import is_zip
from recaudit.data.outcomes.amounts import is_missing
from recaudit.data.outcomes.names import LISTING, PRICE, RENT, ZIP, listing_part, sort_of_money
from recaudit.data.parsing.listings import listing_parts, listings_among
from recaudit.data.parsing.records import as_stored


def fields_of_rows(
    cells: pd.DataFrame, item: str, outcomes: Mapping[str, str], listing: list[str], kind: Kind
) -> pd.Series:
    """Return each row's fields as stored. `outcomes` are headers by name, and `listing` those of its parts."""
    may_be_addresses = kind.takes_listings and _holds_addresses(cells[item])
    if not (outcomes or listing or may_be_addresses or (kind.takes_listings and _is_a_part(item))):
        return constant("", cells.index)
    headers = list(dict.fromkeys([*outcomes.values(), *([item, *listing] if kind.takes_listings else [])]))
    case = group_numbers([cells[header] for header in headers], len(cells))
    texts = []
    for row in cells.loc[first_rows(case), headers].astype("str").to_dict("records"):
        row = {header: clean_text(text) for header, text in row.items() if not is_missing(text)}
        own = {name: row[header] for name, header in outcomes.items() if header in row}
        texts.append(
            as_stored((_listing(row, item, listing, own, kind) if kind.takes_listings else {}) | own)
        )
    return stacked([Coded(case, pd.Series(texts, dtype="str"))], cells.index)


def _listing(
    row: dict[str, str], item: str, listing: list[str], own: dict[str, str], kind: Kind
) -> dict[str, str]:
    written = row.get(item, "")
    stated = {_part(header): level_text(row[header]) for header in listing if header in row}
    if _is_a_part(item):
        stated.setdefault(_part(item), level_text(written))
    elif (
        kind.rests_on_census_zips
        and is_zip(code := kind.resolve(written))
        and not any(map(str.isalpha, written))
    ):
        prices = [text for name, text in own.items() if sort_of_money(name) in (PRICE, RENT)]
        stated = {ZIP: code} | (stated or ({LISTING: f"{code} at {prices[0]}"} if prices else {}))
    elif found := listings_among([written], has_picks=True):
        stated = found[0] | stated
    elif stated and not kind.rests_on_census_zips:
        stated[LISTING] = written
    return listing_parts(stated)


def _part(header: str) -> str:
    return listing_part(header.rstrip("0123456789 _#")) or LISTING


def _is_a_part(header: str) -> bool:
    return listing_part(header.rstrip("0123456789 _#")) not in ("", ZIP)


def _holds_addresses(column: pd.Series) -> bool:
    return bool(listings_among(column.head(200).astype("str").unique().tolist(), has_picks=True))
