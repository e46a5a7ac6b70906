"""Formatted text as data, so that no writer has to parse markup."""

from dataclasses import dataclass
from typing import Literal

Mark = Literal["", "pick", "warning", "differs"]
# Its background, and the line under it, which tells the marks apart in black and white.
MARK_STYLES = {"pick": ("cfe6f5", "solid"), "warning": ("fbdcc4", "dashed"), "differs": ("fff1a8", "dotted")}


@dataclass(frozen=True)
class Run:
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    mark: Mark = ""
    raised: bool = False  # a small label after a mark


@dataclass(frozen=True)
class Line:
    runs: tuple[Run, ...] = ()
    kind: Literal["text", "heading", "label", "quote", "rule", "table"] = "text"
    depth: int = 0  # of the lists around it
    marker: str = ""  # a bullet or a number
    cells: tuple[tuple[tuple[Run, ...], ...], ...] = ()  # a table's rows, the header first


Passage = tuple[Line, ...]


def text_of(passage: Passage) -> str:
    def joined(runs: tuple[Run, ...]) -> str:
        return "".join(run.text for run in runs if not run.raised)

    return "\n".join(
        " ".join(
            [line.marker, joined(line.runs), *(joined(cell) for row in line.cells for cell in row)]
        ).strip()
        for line in passage
    )
