"""Reads a catalogue's table: which column names the items, and which of the others are outcomes or positions."""

import re
from dataclasses import dataclass, field

import pandas as pd

from recaudit.data.audit import fold
from recaudit.data.errors import BadFileError
from recaudit.data.files.cell_text import clean_text, counted, level_text, quoted
from recaudit.data.files.headers import UNNAMED, names_item, says, words
from recaudit.data.files.text_table import Table
from recaudit.data.kinds import Kind
from recaudit.data.kinds.zips import ZIPS, is_zip
from recaudit.data.outcomes.amounts import is_missing, read_amount
from recaudit.data.outcomes.catalogued import item_key
from recaudit.data.outcomes.names import (
    ADDRESS,
    LATITUDE,
    LISTING,
    LONGITUDE,
    ZIP,
    listing_part,
    name_and_unit,
    only_labels,
    sort_of_money,
)
from recaudit.data.outcomes.outcome import Cells
from recaudit.data.parsing.listings import zip_of_address

MOST_OUTCOMES = 50
COLUMNS = ["item", "name", "value", "is_position", "source", "key", "line"]
_FEW_CATEGORIES, _LONGEST_CATEGORY = 20, 60
_IS_TEXT = re.compile(r"(?:.* )?(?:name|title|description|summary|notes?|comments?|picks|proposed|closest)")
_DEGREES = {LATITUDE: 90, LONGITUDE: 180}


@dataclass
class CatalogueReader:
    """With `is_lenient`, what would refuse the file is only left out, with a notice."""

    kind: Kind
    is_lenient: bool = False
    notices: list[str] = field(default_factory=list)

    def item_header(self, table: Table) -> str:
        has_id = "id" in map(words, table.headers)
        tests = (
            lambda header: words(header) == "item",
            lambda header: listing_part(header) == LISTING,
            lambda header: names_item(header, self.kind) and not (self.kind.takes_listings and has_id),
            lambda header: (
                words(header) in ("id", "item id", "name", "title") or listing_part(header) == ADDRESS
            ),
        )
        if header := next((header for test in tests for header in table.headers if test(header)), None):
            return header
        genres = ' ("title" and "genre", for genres)' if self.kind.has_genres else ""
        raise BadFileError(
            f'{table.name} needs the columns "item" and at least one more{genres}, and has: {", ".join(table.headers)}.'
        )

    def read(self, table: Table, item: str, besides: tuple[str, ...] = ()) -> pd.DataFrame:
        """Return a row, with COLUMNS, for each cell that holds an outcome or a part of a position."""
        cells = table.cells.astype("str").map(clean_text)
        items = cells[item].map(level_text)
        if (nameless := (items == "") & (cells != "").any(axis=1)).any():
            self._object(table.name, nameless.idxmax(), f'"{item}" is blank')
        cells, items = cells[items != ""], items[items != ""]
        others = [header for header in table.headers if header not in (item, *besides)]
        if len(others) > 4 * MOST_OUTCOMES:
            self._object(
                table.name, 1, f"it has {len(others):,} columns, and the limit is {MOST_OUTCOMES} outcomes"
            )
            others = []
        columns = {(name, True): own for name, own in self._positions(table.name, cells, others).items()}
        left_out = []
        for header in others:
            column = cells[header][~cells[header].map(is_missing).astype(bool)]
            if self._is_outcome(table.name, header, column):
                columns[header, False] = column
            elif len(column) and not (listing_part(header) and any(placed for _, placed in columns)):
                left_out.append(header)
        if left_out:
            self.notices.append(f"Not compared: {quoted(left_out)}.")
        parts = [
            pd.DataFrame({"item": items[own.index], "name": name, "value": own, "is_position": is_position})
            for (name, is_position), own in columns.items()
        ]
        if not parts:
            return pd.DataFrame(columns=COLUMNS).astype({"is_position": bool})
        rows = pd.concat(parts).rename_axis("line").reset_index()
        return rows.assign(source=table.name, key=rows["item"].map(item_key))[COLUMNS]

    def without_repeats(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return each item's values once. An item with two values in one column is refused."""
        rows = rows.assign(column=rows["name"].map(fold), meaning=rows["value"].map(_meaning))
        rows = rows.drop_duplicates(["key", "column", "is_position", "meaning"])
        cell = ["key", "column", "is_position"]
        if (again := rows.duplicated(cell)).any():
            second = rows[again].sort_values("line", kind="stable").iloc[0]
            first = rows[(rows[cell] == second[cell]).all(axis=1)].iloc[0]
            where = f"line {first['line']}" + (
                f" of {first['source']}" if first["source"] != second["source"] else ""
            )
            self._object(
                second["source"],
                second["line"],
                f"{quoted([second['item']])} has the {second['name']} {quoted([second['value']])}, but "
                f"{quoted([first['value']])} on {where}",
                f"Left out {counted(rows['key'][again].nunique(), 'item')} with two values.",
            )
        return rows.loc[~rows.duplicated(cell, keep=False), COLUMNS]

    def _positions(self, file: str, cells: pd.DataFrame, headers: list[str]) -> dict[str, pd.Series]:
        parts = (
            {listing_part(header): cells[header] for header in reversed(headers)}
            if self.kind.takes_listings
            else {}
        )
        found = {}
        if LATITUDE in parts and LONGITUDE in parts:
            for axis, most in _DEGREES.items():
                column = parts[axis][~parts[axis].map(is_missing).astype(bool)]
                degrees = pd.to_numeric(column.str.replace(",", ".").str.replace("−", "-"), errors="coerce")
                if (wrong := ~(degrees.abs() <= most)).any():
                    text = quoted([column[wrong].iloc[0]])
                    self._object(
                        file,
                        wrong.idxmax(),
                        f'{text} under "{column.name}" is no number from −{most} to {most}',
                    )
                found[axis] = degrees[~wrong].astype("str")
        zips = pd.Series("", cells.index)
        if ADDRESS in parts:
            zips = parts[ADDRESS].map(zip_of_address)
        if ZIP in parts:
            stated = parts[ZIP].map(ZIPS.resolve)
            zips = stated.where(stated.map(is_zip).astype(bool), zips)
        return found | ({ZIP: zips[zips != ""]} if (zips != "").any() else {})

    def _is_outcome(self, file: str, header: str, column: pd.Series) -> bool:
        if column.empty or only_labels(header) or says(UNNAMED, header) or says(_IS_TEXT, header):
            return False
        uses, name = column.value_counts(sort=False), name_and_unit(header)[0]
        read = Cells.read(name, uses.index.tolist())
        if not read.are_numbers(uses) and not (sort_of_money(name) and any(read.amounts.values())):
            repeats = len(uses) <= max(_FEW_CATEGORIES, len(column) / 2)
            return repeats and column.str.len().median() <= _LONGEST_CATEGORY
        if (unread := column.isin(read.unread)).any():
            text = column[unread].iloc[0]
            cause = (
                "could be a decimal or thousands"
                if read_amount(text) or read_amount(text, ",")
                else "is not a number"
            )
            self._object(
                file,
                unread.idxmax(),
                f'{quoted([text])} under "{header}" {cause}. Mend it, or leave it empty',
            )
            return False
        symbols = column.map({text: amount.symbol for text, amount in read.amounts.items() if amount})
        stated = symbols[symbols != ""]
        if stated.nunique() > 1:
            line = (stated != stated.mode()[0]).idxmax()
            self._object(
                file,
                line,
                f'{quoted([column[line]])} under "{header}" is not in {stated.mode()[0]}, as the others are',
            )
            return False
        return True

    def _object(self, file: str, line: object, problem: str, instead: str = "That was left out.") -> None:
        if not self.is_lenient:
            raise BadFileError(f"Nothing was added. {file}, line {line}: {problem}.")
        self.notices.append(f"{file}, line {line}: {problem}. {instead}")


def _meaning(value: str) -> str:
    return repr(amount[::2]) if (amount := read_amount(value)) else fold(value)
