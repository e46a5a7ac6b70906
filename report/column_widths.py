"""How a table's columns share a page, so that no word is cut and the headers wrap before the cells do."""

import numpy as np

from recaudit.charts.files.sheet import text_width
from recaudit.report.document import Block

PAGE_WIDTH = 6.8  # inches
_SIZE, _PADDING = 7, 8.5  # points, as in report.typ
_LONGEST_WORD = 32  # characters, after which a word may break


def column_widths(table: Block, room: float = PAGE_WIDTH) -> list[float]:
    """Return each column's inches. They fill the page only where the text needs it."""
    least, of_cells, whole = np.array(
        [_needs(head, cells) for head, *cells in zip(table.items, *table.rows, strict=True)]
    ).T
    widths = least * min(1, room / least.sum())
    for wanted in (of_cells, whole):
        # Columns that lack little get all of it, and the rest share what remains.
        lacking = np.maximum(wanted - widths, 0)
        for done, column in enumerate(np.argsort(lacking, kind="stable")):
            widths[column] += max(min(lacking[column], (room - widths.sum()) / (len(widths) - done)), 0)
    return widths.tolist()


def _needs(head: str, cells: list[str]) -> list[float]:
    """Return the inches for the longest word, for the longest cell, and for the header too."""
    longest = sorted(set(cells), key=len)[-20:]
    words = sorted({word[:_LONGEST_WORD] for cell in set(cells) for word in cell.split()}, key=len)[-20:]
    least = max(
        [
            *(text_width(word, _SIZE, bold=True) for word in head.split()),
            *(text_width(word, _SIZE) for word in words),
            0,
        ]
    )
    of_cells = max([least, *(text_width(cell[:300], _SIZE) for cell in longest)])
    return [
        (points * 1.02 + _PADDING) / 72
        for points in (least, of_cells, max(of_cells, text_width(head, _SIZE, bold=True)))
    ]
