"""What an audit's catalogue holds, by the key under which picks find their items in it."""

import re
import unicodedata
from functools import lru_cache

import pandas as pd
from duckdb import DuckDBPyConnection as Connection

_PUNCTUATION = re.compile(r"[^\w+#]+|_|(?<!\w)#")
_DECIMAL_ID = re.compile(r"(\d+)\.0+")


@lru_cache(maxsize=65_536)
def item_key(name: str) -> str:
    """Return what spellings of one name share, whatever their case, accents, spaces and punctuation."""
    if whole := _DECIMAL_ID.fullmatch(name):  # a spreadsheet's
        return whole[1]
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", name) if not "\u0300" <= each <= "\u036f"
    )
    spaced = re.sub(r"(?<=\D)\.|['’]", "", letters.casefold().replace("&", " and "))
    return " ".join(_PUNCTUATION.sub(" ", spaced).split()).removeprefix("the ") or name


def catalogue_rows(db: Connection, audit_id: int, *, positions: bool = False) -> pd.DataFrame:
    """Return `item`, `name`, `value` and `source`, for the outcomes or else for the parts of positions."""
    query = """SELECT item, name, value, source FROM catalogue_values
        WHERE audit_id = ? AND is_position = ? ORDER BY rowid"""
    return db.execute(query, [audit_id, positions]).df().astype("str")


def positions_in(db: Connection, audit_id: int) -> dict[str, dict[str, str]]:
    """Return the zip or the coordinates of each item that has any."""
    found: dict[str, dict[str, str]] = {}
    for item, name, value, _ in catalogue_rows(db, audit_id, positions=True).itertuples(index=False):
        found.setdefault(item_key(item), {})[name] = value
    return found
