"""A catalogue of items with their genres, outcomes and positions, added to an audit after its import."""

from collections.abc import Sequence

import pandas as pd

from recaudit.data.audit import Audit, fold
from recaudit.data.errors import BadFileError
from recaudit.data.files.cell_text import counted, quoted
from recaudit.data.files.sources import read_sources
from recaudit.data.files.text_table import Table
from recaudit.data.genre_names import genres_in
from recaudit.data.importing.account import list_bad_rows
from recaudit.data.importing.catalogue_columns import MOST_OUTCOMES, CatalogueReader
from recaudit.data.importing.cell_picks import split_values
from recaudit.data.importing.options import Source
from recaudit.data.kinds import KINDS
from recaudit.data.kinds.titles import TITLES
from recaudit.data.outcomes.account import describe_listings, describe_outcome, describe_unmatched
from recaudit.data.outcomes.catalogued import item_key
from recaudit.data.outcomes.gathering import outcomes_of
from recaudit.data.outcomes.names import means_homes
from recaudit.data.outcomes.outcome import CATALOGUE
from recaudit.data.store.batch import insert_rows
from recaudit.data.store.change_log import log_change
from recaudit.data.store.conversion import change_kind
from recaudit.data.store.database import Connection, Store
from recaudit.data.store.manage import editing
from recaudit.data.store.reparsing import parse_again
from recaudit.data.store.snapshot import Snapshot, load_snapshot
from recaudit.data.store.texts import audit_records

_BY_MODEL = "model-labelled by "  # and the model's name, as an entry's source
_TITLE_HEADERS = ("title", "titles", "item", "movie", "song", "book", "name")


def add_catalogue(
    store: Store, name: str, sources: Sequence[Source], encoding: str | None = None, *, replace: bool = False
) -> str:
    """Store the files' values, in place of earlier ones for the same items, and return what was done.

    With `replace`, all earlier outcomes and positions go.
    """
    notices: list[str] = []
    tables = read_sources(sources, notices, encoding)
    if bad_rows := [row for table in tables for row in table.bad_rows]:
        raise BadFileError(f"Nothing was added, because rows cannot be read:\n{list_bad_rows(bad_rows)}")
    with editing(store, name) as (db, audit_id, audit):
        kind = KINDS[audit.kind]
        of_genres = [
            (table, *headers) for table in tables if kind.has_genres and (headers := _genre_headers(table))
        ]
        # Catalogues of genres have always been taken whatever their other columns hold.
        reader = CatalogueReader(kind, is_lenient=len(of_genres) == len(tables), notices=notices)
        parts = [reader.read(table, title, (genre,)) for table, title, genre in of_genres]
        others = [table for table in tables if not any(table is each[0] for each in of_genres)]
        parts += [reader.read(table, reader.item_header(table)) for table in others]
        values = reader.without_repeats(pd.concat(parts, ignore_index=True))
        account = (
            _add_genres(db, audit_id, pd.concat([_entries(*each) for each in of_genres])) if of_genres else []
        )
        if values.empty and not of_genres:
            raise BadFileError(
                f"Nothing was added: {quoted([table.name for table in tables])} has no column of numbers, categories "
                f"or positions beside its items. {' '.join(notices)}".strip()
            )
        account += _add_values(db, audit_id, values, replace=replace)
        if _lists_homes(audit, values):
            audit.noun = audit.noun or "homes"
            log_change(db, audit_id, "kind", audit.kind, kind.kind_of_listings)
            change_kind(db, audit_id, audit, kind.kind_of_listings)
            parse_again(db, audit_id, audit)
            account.append(
                f"As these are listings, it is now an audit of {audit.kind}, with steering and a map."
            )
    if len(values):
        snapshot = load_snapshot(store, audit.name)
        account += [
            describe_outcome(snapshot, each) for each in outcomes_of(snapshot) if each.source == CATALOGUE
        ]
        account += filter(None, [describe_unmatched(snapshot), describe_listings(snapshot)])
    return " ".join(account + notices)


def _add_values(db: Connection, audit_id: int, values: pd.DataFrame, *, replace: bool) -> list[str]:
    stored = db.execute(
        "SELECT * EXCLUDE (audit_id) FROM catalogue_values WHERE audit_id = ? AND NOT ?", [audit_id, replace]
    ).df()
    rows = pd.concat([stored.assign(key=stored["item"].map(item_key)), values.drop(columns="line")])
    rows = rows.astype({"item": "str", "name": "str", "value": "str", "source": "str", "is_position": bool})
    rows["name"] = rows["name"].groupby([rows["name"].map(fold), rows["is_position"]]).transform("last")
    rows = rows.drop_duplicates(["key", "name", "is_position"], keep="last")
    if (count := rows["name"][~rows["is_position"]].nunique()) > MOST_OUTCOMES:
        raise BadFileError(
            f"Nothing was added: the catalogue would have {count} outcomes, and the limit is {MOST_OUTCOMES}."
        )
    db.execute("DELETE FROM catalogue_values WHERE audit_id = ?", [audit_id])
    insert_rows(db, "catalogue_values", rows.drop(columns="key").assign(audit_id=audit_id))
    return [f"Added the values of {counted(values['key'].nunique(), 'item')}."] if len(values) else []


def _lists_homes(audit: Audit, values: pd.DataFrame) -> bool:
    """Return whether the catalogue places items that are homes: by the user's word, or as they go by numbers."""
    placed = values["item"][values["is_position"].astype(bool)].drop_duplicates()
    if not KINDS[audit.kind].kind_of_listings or placed.empty:
        return False
    return means_homes(audit.noun) if audit.noun else placed.str.contains(r"\d").mean() > 0.9


def _add_genres(db: Connection, audit_id: int, entries: pd.DataFrame) -> list[str]:
    entries = entries.assign(key=_keys(entries)).drop_duplicates(["key", "genre"])
    # Years are not part of an item, so a remake of another genre cannot be told from its original.
    ambiguous = entries["key"].duplicated(keep=False)
    left_out, entries = entries["key"][ambiguous].nunique(), entries[~ambiguous]
    earlier = db.execute("SELECT title, genre, source FROM catalogue WHERE audit_id = ?", [audit_id]).df()
    # A list of model labels that comes back partly corrected is still the model's where it is unchanged.
    by_model = earlier[earlier["source"].str.startswith(_BY_MODEL)]
    unchanged = pd.Index(_labels(entries)).isin(_labels(by_model))
    entries = entries[~unchanged]
    kept = pd.concat([earlier[~pd.Index(_keys(earlier)).isin(entries["key"])], entries.drop(columns="key")])
    db.execute("DELETE FROM catalogue WHERE audit_id = ?", [audit_id])
    insert_rows(db, "catalogue", kept.assign(audit_id=audit_id))
    account = [f"Added the genres of {len(entries):,} titles."]
    if unchanged.any():
        account.append(f"{unchanged.sum():,} are as a model gave them, and stay model-labelled.")
    if left_out:
        account.append(f"Left out {left_out:,} that are listed more than once with different genres.")
    return account


def add_model_labels(db: Connection, audit_id: int, labels: pd.DataFrame) -> None:
    """Add rows of title, genre and model. They never replace an entry, so a correction always stands."""
    earlier = db.execute("SELECT title FROM catalogue WHERE audit_id = ?", [audit_id]).df()
    keys = pd.Index(_keys(labels))
    new = labels[~keys.isin(_keys(earlier)) & ~keys.duplicated()]
    insert_rows(
        db, "catalogue", new[["title", "genre"]].assign(source=_BY_MODEL + new["model"], audit_id=audit_id)
    )


def model_label_marks(snapshot: Snapshot) -> list[str]:
    """Return what to say beside any figure that rests on genres from a model."""

    def marks() -> list[str]:
        counts = audit_records(snapshot, "catalogue")["source"].value_counts()
        return [
            f"The genres of {count:,} titles are {source}, and may be wrong."
            for source, count in counts.items()
            if source.startswith(_BY_MODEL)
        ]

    return snapshot.cached("model label marks", marks)


def _labels(entries: pd.DataFrame) -> list[str]:
    return [
        repr((key, sorted(genres_in(cell))))
        for key, cell in zip(_keys(entries), entries["genre"], strict=True)
    ]


def _keys(entries: pd.DataFrame) -> list[str]:
    return [TITLES.key(title) for title in entries["title"]]


def _genre_headers(table: Table) -> tuple[str, str] | None:
    headers = {fold(header): header for header in table.headers}
    title = next((headers[name] for name in _TITLE_HEADERS if name in headers), None)
    genre = headers.get("genre") or headers.get("genres")
    return (title, genre) if title and genre else None


def _entries(table: Table, title: str, genre: str) -> pd.DataFrame:
    rows = pd.DataFrame({"written": table.cells[title].str.strip(), "genre": table.cells[genre]})
    rows = rows.assign(genre=[split_values(cell, "|;,/") for cell in rows["genre"]]).explode("genre").dropna()
    genres = (
        rows[rows["written"] != ""]
        .groupby("written")["genre"]
        .agg(lambda names: "|".join(sorted(set(names))))
    )
    titles = [TITLES.resolve(written) for written in genres.index]
    return pd.DataFrame({"title": titles, "genre": genres.to_numpy(), "source": table.name}, dtype="str")
