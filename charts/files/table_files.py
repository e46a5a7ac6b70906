"""Tables as files. Numbers are unrounded, and text never becomes a spreadsheet formula."""

import json
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_LONGEST_UNWRAPPED = 30
_LATEX = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"ρ": r"$\rho$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"}  # which pdfLaTeX does not take as they are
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


def as_latex(frame: pd.DataFrame, caption: str = "") -> str:
    """Write a longtable for the booktabs package, with numbers to four significant digits."""

    def line(cells: Iterable[object]) -> str:
        # The empty group keeps a leading [ or * from being read as an argument of the line break before it.
        return "{}" + " & ".join(latex_text(cell_text(cell)) for cell in cells) + r" \\"

    def aligned(column: pd.Series) -> str:
        if pd.api.types.is_numeric_dtype(column):
            return "r"
        longest = max((len(cell_text(cell)) for cell in column), default=0) if caption else 0
        return (
            "l"
            if longest <= _LONGEST_UNWRAPPED
            else rf"p{{{0.6 if longest > 100 and frame.shape[1] < 5 else 0.17}\linewidth}}"
        )

    opening = rf"\begin{{longtable}}{{{''.join(aligned(column) for _, column in frame.items())}}}"
    stacked = (
        r"\shortstack{" + r"\\{}".join(map(latex_text, re.split(" · |: ", str(name)))) + "}" for name in frame
    )
    rules = [r"\toprule", " & ".join(stacked) + r" \\" if caption else line(frame.columns), r"\midrule"]
    first = [rf"\caption{{{latex_text(caption)}}} \\", *rules, r"\endfirsthead"] if caption else []
    head = [opening, *first, *rules, r"\endhead"]
    body = map(line, frame.itertuples(index=False))
    return "\n".join([*head, *body, r"\bottomrule", r"\end{longtable}", ""])


def latex_text(text: str) -> str:
    return text.translate(_LATEX)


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
