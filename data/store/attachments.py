"""Screenshots, kept with the responses whose rows name them."""

import io
import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NamedTuple

from PIL import Image

from recaudit.data.audit import fold
from recaudit.data.errors import BadFileError
from recaudit.data.files.cell_text import counted, quoted
from recaudit.data.store.field_notes import field_notes
from recaudit.data.store.kept_work import OF_AUDIT_KEY, keeping
from recaudit.data.store.snapshot import Snapshot

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
MOST_BYTES = 20_000_000


class Attachment(NamedTuple):
    name: str
    content: bytes


def screenshots_named(snapshot: Snapshot) -> dict[int, list[str]]:
    """Return the names of the files that each response's row gives, by its position."""
    cells = field_notes(snapshot)["screenshot"]
    separator = r"\s*[;|\n]\s*|(?<=\.\w{3})\s*,\s*|(?<=\.\w{4})\s*,\s*"
    return {
        int(position): [PureWindowsPath(name).name for name in re.split(separator, cell) if name]
        for position, cell in zip(cells.index[cells != ""], cells[cells != ""], strict=True)
    }


def is_named(file_name: str, named: str) -> bool:
    """A sheet may leave out the file's ending."""
    return fold(named) in (fold(file_name), fold(PureWindowsPath(file_name).stem))


def attach(snapshot: Snapshot, files: Iterable[Attachment]) -> str:
    """Keep the files that the sheet names, all or none, and return an account of them."""
    wanted: dict[str, list[int]] = {}
    for position, names in screenshots_named(snapshot).items():
        for name in names:
            wanted.setdefault(fold(name), []).append(int(snapshot.ids[position]))
    if not wanted:
        raise BadFileError(
            'No answer names a screenshot. Import the sheet with a column "Screenshot" that does.'
        )
    rows, unnamed = [], []
    seen: dict[str, bytes] = {}
    for name, content in files:
        keys = [key for key in {fold(name), fold(PureWindowsPath(name).stem)} if key in wanted]
        if not keys:
            unnamed.append(name)
        elif seen.setdefault(fold(name), content) != content:
            raise BadFileError(f"Two different files are called {name}, so nothing was attached.")
        else:
            _check(name, content)
            rows += [(response_id, name, content) for key in keys for response_id in wanted[key]]
    if not rows:
        raise BadFileError(f"No answer names any of these files. The sheet names {quoted(list(wanted), 3)}.")
    with keeping(snapshot) as (db, audit_id):
        for response_id, name, content in rows:
            where = "audit_id = ? AND response_id = ? AND lower(name) = lower(?)"
            db.execute(f"DELETE FROM attachments WHERE {where}", [audit_id, response_id, name])
            db.execute("INSERT INTO attachments VALUES (?, ?, ?, ?)", [audit_id, response_id, name, content])
    left_out = f" Left out, as no answer names them: {quoted(unnamed, 5)}." if unnamed else ""
    return f"Attached {counted(len(seen), 'screenshot')}. {describe_attachments(snapshot)}{left_out}"


def describe_attachments(snapshot: Snapshot) -> str:
    attached: dict[int, list[str]] = {}
    for response_id, name in snapshot.store.rows(
        f"response_id, name FROM attachments WHERE {OF_AUDIT_KEY}", snapshot.audit.key
    ):
        attached.setdefault(response_id, []).append(name)
    is_there = [
        any(is_named(file, name) for file in attached.get(snapshot.ids[position], ()))
        for position, names in screenshots_named(snapshot).items()
        for name in names
    ]
    return f"The audit holds {sum(is_there):,} of the {counted(len(is_there), 'screenshot')} that its answers name."


def attachments_of(snapshot: Snapshot, positions: Iterable[int]) -> dict[int, list[Attachment]]:
    wanted = {int(snapshot.ids[position]): position for position in positions}
    found: dict[int, list[Attachment]] = {}
    with snapshot.store.reading() as db:
        query = (
            "SELECT response_id, name, content FROM attachments WHERE audit_id = ? AND response_id IN "
            "(SELECT unnest(?))"
        )
        for response_id, name, content in db.execute(
            f"{query} ORDER BY name", [snapshot.audit_id, list(wanted)]
        ).fetchall():
            found.setdefault(wanted[response_id], []).append(Attachment(name, content))
    return found


def _check(name: str, content: bytes) -> None:
    if len(content) > MOST_BYTES:
        raise BadFileError(
            f"{name} is over 20 MB, which is the limit for a screenshot. Nothing was attached."
        )
    try:
        opened_picture(content).load()
    except (OSError, Image.DecompressionBombError) as error:
        raise BadFileError(
            f"{name} is no PNG, JPEG, WebP or GIF that can be read. Nothing was attached."
        ) from error


def opened_picture(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"])
