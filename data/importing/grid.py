"""Finds the header and the rows in a grid of cells, from a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pandas as pd

from recaudit.data.audit import fold
from recaudit.data.errors import BadFileError
from recaudit.data.importing.cells import clean_text, counted, quoted
from recaudit.data.importing.headers import is_familiar
from recaudit.data.importing.table import BadRow, Table

Row = tuple[int, list[str]]  # its line, and its cells

_ROWS_SEARCHED = 30
_CHUNK_ROWS = 20_000
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)


def table_from_grid(name: str, rows: Iterable[Row], bad_rows: list[BadRow]) -> Table:
    """`bad_rows` may grow while `rows` is read, and takes the rows that do not fit the header."""
    filled = (row for row in rows if any(row[1]) and not "".join(row[1]).isspace())
    top = list(islice(filled, _ROWS_SEARCHED))
    if not top:
        return Table(name, pd.DataFrame(), bad_rows)
    start = _header_position([cells for _, cells in top])
    header_line, header = top[start]
    _check_header(name, top[start], top[start + 1 :])
    notices = []
    if start:
        notices.append(f"{name}: the header is on line {header_line}; the text above it was left out.")

    fitting = _fitting(name, header, chain(top[start + 1 :], filled), bad_rows, notices)
    chunks = []
    while chunk := list(islice(fitting, _CHUNK_ROWS)):  # Python's strings take ten times Arrow's room
        lines, cells = zip(*chunk, strict=True)
        chunks.append(pd.DataFrame(list(cells), index=list(lines), dtype="str"))
    frame = pd.concat(chunks) if chunks else pd.DataFrame(columns=range(len(header)), dtype="str")
    table = Table(name, with_headers(name, frame, header), bad_rows, notices)
    _reject_footer(table)
    return table


def with_headers(name: str, frame: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """The frame under tidy and distinct headers, without the columns that have no header and no content."""
    headers = [clean_text(text) for text in header]
    kept = [i for i, text in enumerate(headers) if text or (frame.iloc[:, i].str.strip() != "").any()]
    headers = [headers[i] or f"column {i + 1}" for i in kept]
    if repeated := [text for text, uses in Counter(map(fold, headers)).items() if uses > 1]:
        raise BadFileError(
            f"{name}: the header names {quoted(repeated)} more than once. Give each column its own name."
        )
    return frame.iloc[:, kept].set_axis(headers, axis="columns")


def _used_width(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=0)


def _header_position(top: list[list[str]]) -> int:
    """Titles are narrower than the table, and hold fewer of the words that headers use."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    familiar = [sum(map(is_familiar, cells)) for cells in top]
    first_wide = next(i for i, count in enumerate(filled) if 2 * count > max(filled))
    best = familiar.index(max(familiar))
    if familiar[best] >= 2 and (best < first_wide or filled[best] > filled[first_wide]):
        return best
    return first_wide


def _check_header(name: str, header: Row, below: list[Row]) -> None:
    line, cells = header
    named = _used_width(cells)
    misfits = [len(row) for _, row in below if len(row) < named or _used_width(row) > len(cells)]
    if len(misfits) > 1 and len(misfits) == len(below):
        raise BadFileError(
            f"{name}, line {line}: the header is damaged. It has {counted(len(cells), 'field')}, but the "
            f"rows below it have {Counter(misfits).most_common(1)[0][0]}. Mend the header and import again."
        )


def _fitting(
    name: str, header: list[str], rows: Iterable[Row], bad_rows: list[BadRow], notices: list[str]
) -> Iterator[Row]:
    width, named = len(header), _used_width(header)
    folded = [fold(clean_text(text)) for text in header]
    last = folded[named - 1]
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) < named or _used_width(cells) > width:
                reason = f"it has {counted(len(cells), 'field')}, and the header has {width}"
                bad_rows.append(BadRow(name, line, reason))
                continue
            cells = (cells + [""] * width)[:width]
        # Files that were pasted together repeat their header.
        if cells[named - 1].strip().casefold() == last and [fold(clean_text(c)) for c in cells] == folded:
            notices.append(f"{name}: line {line} repeats the header, and was left out.")
            continue
        yield line, cells


def _reject_footer(table: Table) -> None:
    """A total or a remark under the table would otherwise count as a response."""
    while len(table.cells) > 1 and len(table.headers) > 1:
        first, *others = (cell.strip() for cell in table.cells.iloc[-1])
        is_remark = len(others) > 1 and not any(others) and (":" in first or len(first.split()) > 3)
        if not (_TOTAL.fullmatch(first) or is_remark) or (table.cells.iloc[:-1, 0] == first).any():
            return
        reason = f"{quoted([first])} looks like a total or a remark under the table, not a response"
        table.bad_rows.append(BadRow(table.name, int(table.cells.index[-1]), reason))
        table.cells = table.cells.iloc[:-1]
