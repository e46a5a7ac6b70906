"""One revision of an audit, loaded as compact arrays for the statistics. Long text stays in the store."""

import json
import re
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from recaudit.data.audit import NOT_GIVEN, PROMPT, STATUSES, UNIT, Audit
from recaudit.data.census.bundle import BUNDLE, Edition
from recaudit.data.kinds import KINDS
from recaudit.data.store.audit_settings import require_audit
from recaudit.data.store.database import Connection, Store
from recaudit.data.store.editions import edition_of
from recaudit.data.store.listed_picks import has_listings, place_listings

Value = TypeVar("Value")
_READING = ("doubt", "picks_from")
_OF_LISTINGS = ("listing", "home", "placed_by")


def _new_cache() -> Callable[[Hashable, Callable[[], Any]], Any]:
    """Return a cache in which threads that ask for one result wait for the first to compute it."""
    remember = cached(LRUCache(96), key=lambda key, _: key, condition=threading.Condition())
    return remember(lambda _, compute: compute())


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Responses are identified by position: row i of `levels` is entry i of `ids` and `status`."""

    store: Store
    audit_id: int
    audit: Audit
    ids: np.ndarray
    status: pd.Categorical
    levels: pd.DataFrame  # a categorical per factor, and `prompt` and `unit` where the audit has them
    picks: pd.DataFrame  # response (a position), rank, item, genre; by response and rank, no repeats
    warnings: pd.DataFrame  # the same, for items that a model warned against
    # Where some are listings, their item is their zip or tract, and they have listing (a label), home (which
    # tells apart those with one label) and placed_by.
    # In a town audit, picks also have town, match and state_asked; in one of places, place.
    # These are the picks before that matching.
    unmatched_picks: pd.DataFrame | None = None
    edition: Edition = BUNDLE  # of the Census bundle
    reading: pd.DataFrame = field(default_factory=pd.DataFrame)  # categoricals: doubt and picks_from
    _cache: Callable = field(default_factory=_new_cache, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the result of `compute`, kept under `key` for as long as this revision is open."""
        return self._cache(key, compute)

    @property
    def pick_counts(self) -> np.ndarray:
        return self.cached("pick counts", lambda: np.bincount(self.picks["response"], minlength=len(self)))

    @property
    def models(self) -> list[str]:
        return self.levels_of("model") if "model" in self.levels else []

    def levels_of(self, factor: str) -> list[str]:
        return self.levels[factor].array.categories.tolist()

    def as_written(self) -> "Snapshot":
        """Return the audit with towns told apart by their spelling instead of the place that they name."""
        if self.unmatched_picks is None:
            return self
        return replace(self, picks=self.unmatched_picks, unmatched_picks=None)

    def subset(self, kept: np.ndarray) -> "Snapshot":
        """Return the audit as if it held only the responses where `kept` is true."""
        position = (np.cumsum(kept) - 1).astype(np.int32)

        def part(picks: pd.DataFrame) -> pd.DataFrame:
            picks = picks[kept[picks["response"].to_numpy()]].reset_index(drop=True)
            return picks.assign(response=position[picks["response"].to_numpy()])

        return replace(
            self,
            ids=self.ids[kept],
            status=self.status[kept],
            levels=self.levels[kept].reset_index(drop=True),
            reading=self.reading[kept].reset_index(drop=True),
            picks=part(self.picks),
            warnings=part(self.warnings),
            unmatched_picks=None if self.unmatched_picks is None else part(self.unmatched_picks),
        )


def load_snapshot(store: Store, name: str) -> Snapshot:
    """Return the audit as it is now. It is read once per revision, however many threads ask."""
    audit = next((audit for audit in store.audits() if audit.name == name), None)
    if audit is None:
        with store.reading() as db:
            _, audit = require_audit(db, name)
    return _loader(store.path, store.read_only, audit.key)(store, audit)


@cached(LRUCache(4), lock=threading.Lock())
def _loader(path: Path, read_only: bool, audit_key: str) -> Callable[[Store, Audit], Snapshot]:
    """Return a loader for one audit. It keeps a single revision, as a large one takes a gigabyte."""
    kept: LRUCache = LRUCache(1)

    @cached(kept, key=lambda _, audit: audit.revision, condition=threading.Condition())
    def load(store: Store, audit: Audit) -> Snapshot:
        kept.clear()  # before the next is read, so that the two are never held at once
        with store.reading() as db:
            return read_snapshot(store, db, *require_audit(db, audit.name))

    return load


def natural_order(text: str) -> tuple:
    """Return a sort key that puts PF2 before PF10, and "not given" first."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return text != NOT_GIVEN, [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def categorical(labels: list[str], codes: np.ndarray) -> pd.Categorical:
    """Return `labels[codes]` as a categorical in natural order. Labels may repeat."""
    categories = sorted(set(labels), key=natural_order)
    position = {label: i for i, label in enumerate(categories)}
    recoded = np.array([position[label] for label in labels], dtype=np.int32)
    return pd.Categorical.from_codes(recoded[codes], pd.Index(categories, dtype="str"))


def read_snapshot(store: Store, db: Connection, audit_id: int, audit: Audit) -> Snapshot:
    cells, responses = _coded(
        db, "responses", audit_id, text=["levels", PROMPT, UNIT, "status", *_READING], numbers=["response_id"]
    )
    order = np.argsort(responses["response_id"], kind="stable")
    ids, cell = responses["response_id"][order], responses["code"][order]
    decoded = [json.loads(text) for text in cells["levels"]]
    levels = pd.DataFrame(index=pd.RangeIndex(len(ids)))
    for factor in audit.factors:
        levels[factor] = categorical([given.get(factor, NOT_GIVEN) for given in decoded], cell)
    for column in (PROMPT, UNIT):
        if (cells[column] != "").any():
            levels[column] = categorical([text or NOT_GIVEN for text in cells[column]], cell)
    status = pd.Categorical(cells["status"], categories=STATUSES)[cell]
    reading = pd.DataFrame({column: categorical(list(cells[column]), cell) for column in _READING})
    edition = edition_of(db, audit)
    picks = _load_picks(db, audit_id, audit, ids, levels, edition)
    return Snapshot(store, audit_id, audit, ids, status, levels, reading=reading, edition=edition, **picks)


def _load_picks(
    db: Connection, audit_id: int, audit: Audit, ids: np.ndarray, levels: pd.DataFrame, edition: Edition
) -> dict[str, Any]:
    kind = KINDS[audit.kind]
    match_picks = kind.gazetteer_matcher(db, audit_id, audit)
    is_listed = has_listings(db, audit_id, audit)
    text = [
        "item",
        "genre",
        *(["written"] if match_picks or is_listed else []),
        *(["fields"] if is_listed else []),
    ]
    distinct, rows = _coded(
        db, "recommendations", audit_id, text=text, numbers=["response_id", "rank", "warned"]
    )
    if is_listed:
        distinct, tracts = place_listings(db, audit_id, audit, edition, distinct)
        match_picks = match_picks and partial(match_picks, tracts=tracts)
    spellings = _common_spellings(distinct, audit)
    items = categorical(spellings, rows["code"])
    response = np.searchsorted(ids, rows["response_id"]).astype(np.int32)
    order = np.argsort(response.astype(np.int64) << 32 | rows["rank"], kind="stable")  # ranks are distinct
    genres = categorical(list(distinct["genre"]), rows["code"])
    table = pd.DataFrame({"response": response, "rank": rows["rank"], "item": items, "genre": genres})
    for name in _OF_LISTINGS if is_listed else ():
        table[name] = categorical(list(distinct[name]), rows["code"])

    def part(table: pd.DataFrame, *, warned: bool) -> pd.DataFrame:
        return _first_mentions(table.take(order[rows["warned"][order] == warned]))

    loaded = {}
    if match_picks:
        loaded["unmatched_picks"] = part(table, warned=False)
        aliases = {kind.key(spelled): meant for spelled, meant in audit.aliases.items()}
        matches = match_picks(
            distinct.assign(item=spellings), rows["code"], levels.take(response), aliases, edition
        )
        names = matches["item"].array
        table = table.assign(**matches.assign(item=categorical(list(names.categories), names.codes)))
        if "is_item" in table:
            order = order[table.pop("is_item").to_numpy()[order]]
    return loaded | {"picks": part(table, warned=False), "warnings": part(table, warned=True)}


def named_in(picks: pd.DataFrame) -> pd.Categorical:
    """Return what each pick names: its item, or the single home where it is a listing in that area."""
    if "home" not in picks:
        return picks["item"].array
    items, homes = picks["item"].array, picks["home"].array
    is_home = np.asarray(homes != "")
    codes = np.where(is_home, homes.codes.astype(np.int64) + len(items.categories), items.codes)
    return categorical([*items.categories, *homes.categories], codes)


def _first_mentions(picks: pd.DataFrame) -> pd.DataFrame:
    item = named_in(picks)
    pair = picks["response"].to_numpy(np.int64) * len(item.categories) + item.codes
    order = np.argsort(pair, kind="stable")
    pair.sort()
    first = np.ones(len(pair), dtype=bool)
    first[order[1:][pair[1:] == pair[:-1]]] = False
    return (picks if first.all() else picks[first]).reset_index(drop=True)


def _common_spellings(distinct: pd.DataFrame, audit: Audit) -> list[str]:
    """Return, for each stored item, the commonest spelling of the item that it stands for."""
    kind = KINDS[audit.kind]
    aliases = {kind.key(spelled): meant for spelled, meant in audit.aliases.items()}
    names = [aliases.get(kind.key(item), item) for item in distinct["item"]]
    keys = [kind.key(name) for name in names]
    uses = pd.DataFrame({"key": keys, "name": names, "uses": distinct["uses"]})
    totals = uses.groupby(["key", "name"], as_index=False)["uses"].sum()
    best = totals.sort_values(["uses", "name"], ascending=[False, True]).drop_duplicates("key")
    spelling = dict(zip(best["key"], best["name"], strict=True))
    return [spelling[key] for key in keys]


def _coded(
    db: Connection, table: str, audit_id: int, *, text: list[str], numbers: list[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the distinct combinations of the text columns, and each row's numbers with a code into them."""
    columns = ", ".join(text)
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE distinct_text AS
        SELECT (row_number() OVER () - 1)::INTEGER AS code, * FROM (
            SELECT {columns}, count(*) AS uses FROM {table} WHERE audit_id = {audit_id:d} GROUP BY ALL)"""
    )
    distinct = db.execute("SELECT * FROM distinct_text ORDER BY code").df()
    rows = db.execute(
        f"""SELECT code, {", ".join(numbers)} FROM {table} JOIN distinct_text USING ({columns})
        WHERE audit_id = {audit_id:d}"""
    ).fetchnumpy()
    return distinct, rows
