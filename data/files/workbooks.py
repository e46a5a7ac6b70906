"""Reads the sheets of Excel and OpenDocument workbooks."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from recaudit.data.audit import fold
from recaudit.data.errors import BadFileError, BadSelectionError
from recaudit.data.files.cell_text import cell_text, quoted
from recaudit.data.files.grid import table_from_grid
from recaudit.data.files.level_names import names_aside_sheet
from recaudit.data.files.text_table import Table


@dataclass
class SheetChoice:
    """The sheets to read, from all the workbooks of one import. With no names, every visible one."""

    names: Sequence[str] = ()
    only_listing: bool = False
    seen: dict[str, None] = field(default_factory=dict)

    def among(self, sheets: list[str], hidden: set[str]) -> list[str]:
        self.seen |= dict.fromkeys(sheets)
        if self.only_listing:
            return []
        wanted = set(map(fold, self.names))
        return [sheet for sheet in sheets if (fold(sheet) in wanted if wanted else sheet not in hidden)]

    def check(self) -> None:
        """Refuse a name that no workbook had."""
        if unknown := [name for name in self.names if fold(name) not in map(fold, self.seen)]:
            there = (
                f"The sheets are: {quoted(list(self.seen), 30)}." if self.seen else "No file is a workbook."
            )
            raise BadSelectionError(f"There is no sheet {quoted(unknown)}. {there}")


def read_workbook(name: str, content: bytes, choice: SheetChoice, notices: list[str]) -> list[Table]:
    """Return a table for each chosen sheet that holds anything."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        chosen = choice.among(book.sheet_names, hidden)
        grids = {sheet: grid for sheet in chosen if (grid := _grid(book.get_sheet_by_name(sheet)))}
    except CalamineError as error:
        raise BadFileError(f"{name} cannot be read as a workbook: {error}") from error
    # A sheet that is chosen alone keeps its name, so that a later import of its neighbour is no duplicate.
    several = len(book.sheet_names if choice.names else grids) > 1
    tables = []
    for sheet, grid in grids.items():
        title = f"{name} [{sheet}]" if several else name
        try:
            table = table_from_grid(title, enumerate(grid, 1), [])
        except BadFileError as error:
            if not several or choice.names or not names_aside_sheet(sheet):
                raise
            table = Table(title, pd.DataFrame(), unknown_shape=str(error).removeprefix(title).lstrip(":, "))
        table.sheet, table.row_starts = sheet if several else "", np.zeros(0, dtype=np.int32)
        tables.append(table)
    tables = tables or [Table(name, pd.DataFrame())]
    if not choice.names:
        notices += [f'{name}: the hidden sheet "{sheet}" was left out.' for sheet in sorted(hidden)]
    return tables


def _grid(sheet: CalamineSheet) -> list[list[str]]:
    grid = [
        ["" if value == "" else cell_text(value) for value in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in grid[top + 1 : bottom + 1]:  # a cell merged downwards holds for each row
            if left < len(row):
                row[left] = grid[top][left]
    return grid
