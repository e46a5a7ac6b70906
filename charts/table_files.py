"""Tables as files. Numbers are unrounded, and text never becomes a spreadsheet formula."""

import json
import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def as_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run starts with an apostrophe."""
    inert = frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        inert[column] = frame[column].astype(object).map(_inert)
    return inert.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def as_json(frame: pd.DataFrame) -> str:
    """An array of objects, with null where a value is undefined."""
    finite = frame.replace([float("inf"), float("-inf")], float("nan")).astype(object)
    rows = finite.where(finite.notna(), None).to_dict("records")
    return "[" + ",\n ".join(json.dumps(row, ensure_ascii=False) for row in rows) + "]\n"


def _inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
