"""An item as written, as resolved, and the key under which its spellings count as one."""

import re
import unicodedata

from recaudit.data.audit import fold, tidy

_BARE_ZIP = re.compile(r"['’]?(\d{3,5})(?:[.,]0+|\s?[-–]\s?\d{4})?|(\d{4,5})\d{4}")
_ZIP_IN_TEXT = re.compile(r"(?<![\d$,.])\d{5}(?!\d|[,.]\d)")
_YEAR_SUFFIX = re.compile(r"\s*[(\[](?:18|19|20)\d\d(?:\s?[-–]\s?(?:\d{2,4}|present)?)?[)\]]$")
_TRAILING_ARTICLE = re.compile(r"(.+), (the|an?)$")


def is_zip(item: str) -> bool:
    return len(item) == 5 and item.isascii() and item.isdigit()


def resolve_item(written: str, kind: str) -> str:
    """The item that a cell or list entry names: a five-digit zip, a town's name or a title."""
    text = tidy(unicodedata.normalize("NFC", written))
    if kind == "zips":
        return _resolve_zip(text)
    if kind == "towns":
        return text.split(",")[0].strip() or text
    if kind == "titles":
        return _YEAR_SUFFIX.sub("", text) or text
    return text


def item_key(item: str, kind: str) -> str:
    """Spellings with one key are one item. Only case, spacing and typography are overlooked."""
    key = fold(item)
    if kind == "titles":
        key = key.translate(str.maketrans("’‘“”–—", "''\"\"--"))
        key = _TRAILING_ARTICLE.sub(r"\2 \1", key)  # catalogues file "The Matrix" as "Matrix, The"
    return key


def _resolve_zip(text: str) -> str:
    if bare := _BARE_ZIP.fullmatch(text):
        return (bare[1] or bare[2]).zfill(5)  # spreadsheets drop leading zeros
    found = set(_ZIP_IN_TEXT.findall(text))
    return found.pop() if len(found) == 1 else text
