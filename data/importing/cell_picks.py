"""Takes the picks out of a table's cells: item columns, lists and raw text."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from recaudit.data.audit import fold
from recaudit.data.files.cell_text import clean_text, level_text, map_distinct
from recaudit.data.files.text_columns import coded, constant, kept_rows, recoded, stacked, stripped
from recaudit.data.kinds import KINDS
from recaudit.data.kinds.zips import ZIPS
from recaudit.data.parsing.parsed import Parsed
from recaudit.data.parsing.response import parse_list, parse_response

_TEXT_COLUMNS = ["written", "item", "genre", "reason", "fields"]
_TYPES = {"response": "int64", "rank": "int32", **dict.fromkeys(_TEXT_COLUMNS, "str"), "warned": "bool"}
_REFUSALS = ("refused", "refusal", "declined")
_SENTENCE = re.compile(r"\s*(I|Sorry|As an?|Unfortunately)\b\S*(\s+\S+){1,2}\s+[a-z]+(\s+[a-z]\S*){2}")
_PLACEHOLDERS = ("", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none")


def holds_item(column: pd.Series) -> np.ndarray:
    return map_distinct(
        column, lambda text: clean_text(text).casefold() not in _PLACEHOLDERS and not _is_refusal(text), bool
    ).to_numpy()


def says_refused(column: pd.Series) -> np.ndarray:
    """Mark the cells in which a tester wrote "refused", or pasted the refusal, in place of a pick."""
    return map_distinct(column, _is_refusal, bool).to_numpy()


def _is_refusal(text: str) -> bool:
    # Only a whole sentence is tried: "Sorry to Bother You" is a film.
    if _SENTENCE.match(text):
        return parse_response(text, ZIPS.name).status == "refused"  # as zips, no words pass for a pick
    return fold(text) in _REFUSALS


def split_values(text: str, separators: str) -> list[str]:
    """Return the entries of a cell such as "a; b" or "['a', 'b']"."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        quoted = [double or single for double, single in re.findall(r'"([^"]+)"|\'([^\']+)\'', text)]
        return quoted or split_values(text[1:-1], ",")
    separator = next((mark for mark in separators if mark in text), separators[0])
    return [entry for part in text.split(separator) if (entry := clean_text(part))]


def priorities_json(text: str) -> str:
    return json.dumps(split_values(text, "|;\n>,"), ensure_ascii=False)


def column_picks(
    cells: pd.DataFrame,
    columns: Mapping[str, str],
    fields: pd.Series,
    response: np.ndarray,
    rank: np.ndarray | int,
    kind: str,
) -> pd.DataFrame:
    """Return a pick for each row with an item. `columns` gives the headers of item, genre and reason."""
    cells = cells.reset_index(drop=True)
    written = recoded(cells[columns["item"]], level_text if KINDS[kind].numeric_items else clean_text)
    blank = constant("", cells.index)
    genres, reasons = (cells[columns[role]] if role in columns else blank for role in ("genre", "reason"))
    picks = pd.DataFrame(
        {
            "response": response,
            "rank": rank,
            "written": written,
            "item": recoded(written, KINDS[kind].resolve),
            "genre": recoded(genres, lambda text: "|".join(split_values(text, "|;,/"))),
            "reason": stripped(reasons),
            "fields": fields.reset_index(drop=True),
            "warned": False,
        },
        copy=False,
    ).astype({"rank": _TYPES["rank"]})
    held = holds_item(written)
    return picks if held.all() else kept_rows(picks, held).reset_index(drop=True)


def stacked_picks(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the parts, keeping their texts coded, which `pd.concat` would not."""
    if not parts:
        return parsed_picks([])
    numbers = pd.concat([part.drop(columns=_TEXT_COLUMNS) for part in parts], ignore_index=True)
    return numbers.assign(**{name: stacked([coded(part[name]) for part in parts]) for name in _TEXT_COLUMNS})


def listed_picks(column: pd.Series, kind: str, cities: pd.Series | str = "") -> pd.DataFrame:
    parse = cache(lambda text, city: Parsed("ok", tuple(parse_list(text, kind, city))))
    asked = [cities] * len(column) if isinstance(cities, str) else cities.tolist()
    texts = zip(column.tolist(), asked, holds_item(column), strict=True)
    return parsed_picks((i, parse(text, city)) for i, (text, city, held) in enumerate(texts) if held)


def parse_texts(
    responses: pd.DataFrame, kind: str, aliases: Mapping[str, str], progress: Callable[[float], None]
) -> dict[int, Parsed]:
    """Return what each response holds, given its `raw`, its `finish` and, for some kinds, its `city`."""
    parse = cache(
        lambda text, finish, city: parse_response(text, kind, finish=finish, names=aliases, city=city)
    )
    parsed: dict[int, Parsed] = {}
    for i, *response in responses.reindex(columns=["raw", "finish", "city"], fill_value="").itertuples():
        if len(parsed) % 500 == 0:
            progress(len(parsed) / len(responses))
        parsed[i] = parse(*response)
    return parsed


def parsed_picks(responses: Iterable[tuple[int, Parsed]]) -> pd.DataFrame:
    """Return the picks of numbered responses, with their warnings ranked after them."""
    rows = []
    for response, parsed in responses:
        for rank, pick in enumerate(parsed.picks + parsed.warnings, 1):
            warned = rank > len(parsed.picks)
            texts = pick.written, pick.item, "|".join(pick.genres), pick.reason, pick.fields
            rows.append((response, rank, *texts, warned))
    return picks_frame(rows)


def picks_frame(rows: list[tuple[int, int, str, str, str, str, str, bool]]) -> pd.DataFrame:
    """Return the picks given as (response, rank, written, item, genre, reason, fields, warned)."""
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)
