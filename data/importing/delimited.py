"""Reads CSV and its relatives, in whatever encoding and with whatever separator they were saved."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from recaudit.data.errors import BadFileError
from recaudit.data.importing.grid import Row, table_from_grid
from recaudit.data.importing.headers import is_familiar
from recaudit.data.importing.limits import MAX_FILE_BYTES
from recaudit.data.importing.table import BadRow, Table

_SEPARATORS = ",\t;|"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]")
_CODE_FENCE = re.compile(rb"\s*```\w*(?=\n)")
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)


def as_utf8(name: str, content: bytes) -> bytes:
    """The text as UTF-8, with no byte-order mark and with plain line ends."""
    encoding = next((encoding for mark, encoding in _MARKS.items() if content.startswith(mark)), None)
    start = content[:2000]
    if not encoding and 4 * start.count(0) > len(start):
        encoding = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        content = content.decode(encoding).encode() if encoding else _from_bytes(name, content)
    except UnicodeError as error:
        raise BadFileError(f"{name} is damaged, or is not text. Save it as CSV in UTF-8.") from error
    if content.startswith(b"%PDF") or len(_BINARY.findall(content[:2000])) > 3:
        raise BadFileError(f"{name} is not text, a workbook or Parquet. Save it as CSV in UTF-8.")
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if fence := _CODE_FENCE.match(content):  # copied from a chat
        content = content[fence.end() :].rstrip().removesuffix(b"```")
    return content


def read_delimited(name: str, text: bytes) -> Table:
    csv.field_size_limit(MAX_FILE_BYTES)  # an oversized response is reported later, with its line
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1].decode(errors="replace"), text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    bad_rows: list[BadRow] = []
    return table_from_grid(name, _rows(name, text, separator, bad_rows), bad_rows)


def _from_bytes(name: str, content: bytes) -> bytes:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        readable = content.decode(errors="ignore")
        stray_bytes = len(content) - len(readable.encode())
        if len(readable.encode()) - len(readable) < stray_bytes:
            return content.decode("cp1252").encode()
        line = content.count(b"\n", 0, error.start) + 1
        raise BadFileError(
            f"{name}, line {line}: the file is UTF-8, but this line is not. Save all of it as UTF-8."
        ) from error
    return content


def _fit(text: bytes, separator: str) -> tuple[int, int]:
    """How many known headers this separator sets apart, and how many rows it splits alike."""
    top = [cells for _, cells in islice(_rows("", text[:500_000], separator, []), 30)]
    familiar = max((sum(map(is_familiar, cells)) for cells in top[:10]), default=0)
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    if familiar and len(top[0]) == 1 and is_familiar(top[0][0]):
        return 1, 0  # one column, whose cells may hold any separator
    return familiar, max(widths.values(), default=0)


def _rows(name: str, text: bytes, separator: str, bad_rows: list[BadRow]) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="replace", newline="\n")
    # Strict, because a lenient reader lets one stray quote swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error:
            reach = f", which spoils lines {line} to {reader.line_num}" if reader.line_num > line else ""
            bad_rows.append(BadRow(name, line, f"a quotation mark is stray or never closed{reach}"))
            line = reader.line_num + 1
