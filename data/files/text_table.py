"""A file's rows as text, before any column has a meaning."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, count
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.data.files.text_columns import kept_rows


class BadRow(NamedTuple):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}"


@dataclass
class Table:
    name: str
    cells: pd.DataFrame  # text, plain or categorical and never missing, indexed by line in the file
    bad_rows: list[BadRow] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    fixed_roles: dict[str, str] = field(default_factory=dict)  # by header: those that the file's format fixes
    roles: dict[str, str] = field(default_factory=dict)  # of every header, once an import has assigned them
    is_requests: bool = False  # the questions of a batch, to be joined to its answers
    sheet: str = ""  # in a workbook of several
    stem: str = ""
    folder: str = ""
    sha256: str = ""
    header_parts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of a header in several rows
    key_headers: list[str] = field(default_factory=list)  # columns made of JSON keys or section titles
    # The line on which each of a spreadsheet's rows starts: empty where rows are lines, and None for other files.
    row_starts: np.ndarray | None = None
    unknown_shape: str = ""  # why it cannot be a table of responses, if it cannot

    @property
    def headers(self) -> list[str]:
        return list(self.cells.columns)

    def free_header(self, wanted: str, taken: Iterable[str] = ()) -> str:
        """Return this header for a new column, with a letter if the table has it already."""
        used = {header.casefold() for header in (*self.headers, *taken)}
        suffixes = chain(["", *(f" {letter}" for letter in ascii_lowercase[1:])], (f" z{n}" for n in count()))
        return next(wanted + suffix for suffix in suffixes if wanted + suffix not in used)

    def reject(self, rows: np.ndarray | pd.Series, reason: Callable[[int], str]) -> None:
        """Turn the rows of this mask into bad rows. `reason` takes a row's position."""
        mask = np.asarray(rows, dtype=bool)
        if mask.any():
            lines = self.cells.index
            self.bad_rows += [BadRow(self.name, int(lines[i]), reason(int(i))) for i in np.flatnonzero(mask)]
            self.cells = kept_rows(self.cells, ~mask)
