"""Reads CSV and its relatives, with whatever separator they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from recaudit.data.files.csv_blocks import read_block, whole_rows
from recaudit.data.files.grid import Block, Row, table_from_grid
from recaudit.data.files.headers import is_familiar
from recaudit.data.files.limits import MAX_FILE_BYTES
from recaudit.data.files.text_table import BadRow, Table

_SEPARATORS = ",\t;|"
_BYTES_SEARCHED = 500_000
_QUOTED = re.compile(rb'(?<![^,\t;|\n ])"(?:[^"]++|"")*+"(?![^,\t;|\n])')
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)


def read_delimited(name: str, blocks: Iterator[bytes]) -> Table:
    """Return the table in these blocks of whole lines."""
    csv.field_size_limit(MAX_FILE_BYTES)  # an oversized response is reported later, with its line
    start = next(blocks)
    if hint := _EXCEL_HINT.match(start):
        separator, start = hint[1].decode(errors="replace"), start[hint.end() :]
    else:
        # An answer may hold a table of its own, with other separators and with headers that are known too.
        outside = _QUOTED.sub(lambda cell: b"x" if b"\n" in cell[0] else cell[0], start[:_BYTES_SEARCHED])
        separator = max(_SEPARATORS, key=lambda candidate: _separator_score(outside, candidate))
    reader = _Reader(name, chain([start], blocks), separator)
    table = table_from_grid(name, reader.pieces(), reader.bad_rows)
    if not reader.bad_rows:  # a spreadsheet would split a stray quotation mark's rows in its own way
        table.row_starts = reader.row_starts(first=2 if hint else 1)  # it hides the hint's line
    return table


def _separator_score(text: bytes, separator: str) -> tuple[int, int]:
    """Return how many known headers this separator sets apart, and how many rows it splits alike."""
    top = [cells for _, cells in islice(_Reader("", [text], separator).rows(), 30)]
    familiar = max((sum(map(is_familiar, cells)) for cells in top[:10]), default=0)
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    if familiar and len(top[0]) == 1 and is_familiar(top[0][0]):
        return 1, 0  # one column, whose cells may hold any separator
    return familiar, max(widths.values(), default=0)


class _Reader:
    """Reads whole blocks where they are well formed, and single rows wherever they are not."""

    def __init__(self, name: str, blocks: Iterable[bytes], separator: str) -> None:
        self.bad_rows: list[BadRow] = []
        self._name = name
        self._separator = separator
        self._blocks = filter(None, blocks)
        self._unread = io.BytesIO(next(self._blocks, b""))  # of the current block
        self._line = 1
        self._tall: list[
            tuple[int, np.ndarray | list[int], int]
        ] = []  # pieces' first line, rows' lines, and end

    def row_starts(self, first: int) -> np.ndarray:
        """Return the line of each row from the line `first`, or none if every row has the number of its line."""
        if first == 1 and not self._tall:
            return np.zeros(0, dtype=np.int32)
        starts_row = np.arange(self._line) >= first
        for start, lines, end in self._tall:
            starts_row[start:end] = False
            starts_row[lines] = np.asarray(lines) >= first
        return np.flatnonzero(starts_row).astype(np.int32)

    def pieces(self) -> Iterator[Row | Block]:
        while text := self._unread.read() or next(self._blocks, b""):
            whole = whole_rows(text) if self._separator in _SEPARATORS else b""
            if block := read_block(whole, self._separator, self._line):
                self._unread = io.BytesIO(text[len(whole) :])
                start, self._line = self._line, self._line + whole.count(b"\n")
                if len(block.lines) < self._line - start:
                    self._tall.append((start, block.lines, self._line))
                yield block
            else:
                self._unread = io.BytesIO(text)
                yield from self.rows()

    def rows(self) -> Iterator[Row]:
        """Yield the rows that start in the current block. The last may end in a later one."""
        block, size = self._unread, len(self._unread.getvalue())
        # Strict, because a lenient reader lets one stray quote swallow the rows after it.
        reader = csv.reader(self._lines(), delimiter=self._separator, strict=True, skipinitialspace=True)
        while block.tell() < size:
            line = self._line
            try:
                cells = next(reader)
                if self._line > line + 1:
                    self._tall.append((line, [line], self._line))
                yield line, cells
            except csv.Error:
                last = self._line - 1
                reach = f", which spoils lines {line} to {last}" if last > line else ""
                self.bad_rows.append(
                    BadRow(self._name, line, f"a quotation mark is stray or never closed{reach}")
                )

    def _lines(self) -> Iterator[str]:
        while True:
            while line := self._unread.readline():
                self._line += 1
                yield line.decode(errors="replace")
            if not (text := next(self._blocks, b"")):
                return
            self._unread = io.BytesIO(text)
