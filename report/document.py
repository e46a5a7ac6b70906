"""A report's content, described once and written in several formats. No text in it is markup."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from recaudit.charts.files.table_files import cell_text
from recaudit.report.rich_text import Passage

# Control characters are illegal in the XML of DOCX and workbooks.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
TextKind = Literal["section", "subsection", "paragraph", "lead", "aside", "caption", "verbatim"]
Furniture = Literal["contents", "page", "signature"]  # "page" starts a new one
SIGNATURE_LINES = ("Signature", "Name and role", "Date")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


@dataclass(frozen=True)
class Block:
    kind: TextKind | Furniture | Literal["bullets", "picture", "table", "facts", "sides"]
    text: str = ""
    items: tuple[str, ...] = ()  # bullets, or the header of a table or of sides
    rows: tuple[tuple[str, ...], ...] = ()  # of a table, or each fact's label and text
    numeric: tuple[bool, ...] = ()  # per column of a table
    png: bytes = b""
    fills_page: bool = (
        False  # a picture that, with the caption after it, takes whatever room its page has left
    )
    sides: tuple[tuple[Passage, ...], ...] = ()  # rows of passages, side by side


@dataclass
class Document:
    title: str
    byline: str
    banner: str = ""  # on every page
    blocks: list[Block] = field(default_factory=list)
    redact: Callable[[str], str] = str  # applied to all text that is added, but for passages

    def clean(self, text: str) -> str:
        return self.redact(printable(text))

    def add(self, kind: TextKind | Furniture, text: str = "") -> None:
        self.blocks.append(Block(kind, self.clean(text)))

    def add_bullets(self, items: Sequence[str]) -> None:
        if items:
            self.blocks.append(Block("bullets", items=tuple(map(self.clean, items))))

    def add_picture(self, png: bytes, description: str, *, fills_page: bool = False) -> None:
        self.blocks.append(Block("picture", self.clean(description), png=png, fills_page=fills_page))

    def add_facts(self, facts: Mapping[str, str]) -> None:
        self.blocks.append(
            Block("facts", rows=tuple((label, self.clean(text)) for label, text in facts.items()))
        )

    def add_sides(self, heads: Sequence[str], rows: Sequence[Sequence[Passage]]) -> None:
        self.blocks.append(Block("sides", items=tuple(map(self.clean, heads)), sides=tuple(map(tuple, rows))))

    def add_table(self, frame: pd.DataFrame) -> None:
        rows = tuple(tuple(self.clean(cell_text(cell)) for cell in row) for row in frame.to_numpy(object))
        numeric = tuple(
            all(re.fullmatch(r"[-+−<\d.,e%$*() ]*((to|of) [-+−\d.,$()% ]+)?", row[place]) for row in rows)
            for place in range(frame.shape[1])
        )
        self.blocks.append(Block("table", items=tuple(map(self.clean, frame)), rows=rows, numeric=numeric))
