"""Cells as text, whatever type a file gave them."""

import json
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from recaudit.data.audit import tidy
from recaudit.data.files.text_columns import coded, transformed

_WHOLE_NUMBER = re.compile(
    r"-?(\d{1,18}\.00?|[1-9]\d{0,2}([, ]\d{3}){1,5}(\.00?)?|\d\.\d+[eE]\+?0?\d)", re.ASCII
)
_CLEAN_ASCII = r"(?:[!-~]+(?: [!-~]+)*)?"
# A terminal's colours and cursor moves, and the padding of fixed-width exports.
_CONTROL = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x00")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_FULL_WIDTH = {ord(mark) + 0xFEE0: mark for mark in string.ascii_letters + string.digits}
_PLAIN_FORMS: dict[int, str | None] = {**_INVISIBLE, **_FULL_WIDTH}
_HAS_PLAIN_FORM = re.compile(f"[{''.join(map(chr, _PLAIN_FORMS))}]")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can hold half a surrogate pair, which no UTF-8 store can.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict | list | tuple | np.ndarray):
        return cell_text(json.dumps(value, ensure_ascii=False, default=_plain))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def clean_text(text: str) -> str:
    """Return the text without stray spaces or invisible marks."""
    text = as_displayed(text)
    has_plain_form = not text.isascii() and _HAS_PLAIN_FORM.search(text)
    return tidy(text.translate(_PLAIN_FORMS) if has_plain_form else text)


def as_displayed(text: str) -> str:
    """Return the text with each accent joined to its letter, and without control codes."""
    text = _CONTROL.sub("", text) if "\x1b" in text or "\x00" in text else text
    return unicodedata.normalize("NFC", text)


def level_text(text: str) -> str:
    """Return the cell as a level or an id, with 2000.0 and 2,000 written as 2000."""
    text = clean_text(text)
    if _WHOLE_NUMBER.fullmatch(text) and (number := Decimal(re.sub("[, ]", "", text))) == int(number):
        return str(int(number))
    return text


def level_key(text: str) -> str:
    """Return the key that a level's spellings share. It overlooks case, spaces and a final full stop."""
    return level_text(text).casefold().removesuffix(".")


def map_distinct(column: pd.Series, convert: Callable[[str], Any], dtype: Any = "str") -> pd.Series:
    """Return `convert` of every cell as a plain column, calling it once for each distinct text."""
    codes, distinct = coded(column)
    converted = pd.Series([convert(text) for text in distinct.tolist()], dtype=dtype)
    values = converted.array.take(codes) if dtype == "str" else converted.to_numpy()[codes]
    return pd.Series(values, index=column.index, copy=False)


def level_keys(texts: pd.Series) -> pd.Series:
    """Return the `level_key` of each text, using Arrow for those that only need lower case."""
    usual = texts.str.fullmatch(_CLEAN_ASCII) & ~texts.str.fullmatch(_WHOLE_NUMBER.pattern)
    return amended(texts.str.lower().str.removesuffix("."), texts, ~usual, level_key)


def amended(
    results: pd.Series, texts: pd.Series, unusual: pd.Series, convert: Callable[[str], str]
) -> pd.Series:
    """Return `results`, with those of the unusual texts replaced by what `convert` gives."""
    if unusual.any():
        results.iloc[np.flatnonzero(unusual)] = map_distinct(texts[unusual.to_numpy()], convert).array
    return results


def compared_form(column: pd.Series) -> pd.Series:
    """Return the `level_key` of every cell."""
    return transformed(column, level_keys)


def shortened(text: str, length: int) -> str:
    text = tidy(text[: length * 4])
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(texts: Sequence[str], most: int = 8, length: int = 120) -> str:
    """Return the first few texts in quotation marks, for a message."""
    listed = ", ".join(f'"{shortened(text, length)}"' for text in texts[:most])
    return listed if len(texts) <= most else f"{listed} and {len(texts) - most:,} more"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def p_text(p: float, sign: str = "") -> str:
    """Return a p or q to three decimals, after `sign` unless it is too small for them."""
    return "" if np.isnan(p) else f"<{' ' * bool(sign)}0.001" if p < 0.001 else f"{sign}{p:.3f}"


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:80] or "recaudit"


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
