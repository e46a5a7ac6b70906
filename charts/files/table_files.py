"""Tables as files. Numbers are unrounded, and text never becomes a spreadsheet formula."""

import json
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_LATEX = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def as_csv(frame: pd.DataFrame) -> str:
    """Write CSV in which text that a spreadsheet would run starts with an apostrophe."""
    inert = frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        inert[column] = frame[column].astype(object).map(_inert)
    return inert.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def as_json(frame: pd.DataFrame) -> str:
    """Write an array of objects, with null where a value is undefined."""
    finite = frame.replace([float("inf"), float("-inf")], float("nan")).astype(object)
    rows = finite.where(finite.notna(), None).to_dict("records")
    return "[" + ",\n ".join(json.dumps(row, ensure_ascii=False) for row in rows) + "]\n"


def as_latex(frame: pd.DataFrame) -> str:
    """Write a longtable for the booktabs package, with numbers to four significant digits."""

    def line(cells: Iterable[object]) -> str:
        # The empty group keeps a leading [ or * from being read as an argument of the line break before it.
        return "{}" + " & ".join(cell_text(cell).translate(_LATEX) for cell in cells) + r" \\"

    alignment = "".join("r" if pd.api.types.is_numeric_dtype(frame[column]) else "l" for column in frame)
    opening = rf"\begin{{longtable}}{{{alignment}}}"
    head = [opening, r"\toprule", line(frame.columns), r"\midrule", r"\endhead"]
    body = map(line, frame.itertuples(index=False))
    return "\n".join([*head, *body, r"\bottomrule", r"\end{longtable}", ""])


def latex_comment(text: str) -> str:
    return f"% {' '.join(text.split())}\n"


def cell_text(value: Any) -> str:
    """Write a value as a document prints it: to four significant digits, and blank if it is missing."""
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
    return str(value)


def _inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
