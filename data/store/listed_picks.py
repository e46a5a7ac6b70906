"""Places the picks that are listings in their zips or tracts, as an audit is loaded."""

import json
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from recaudit.data.audit import Audit
from recaudit.data.census.bundle import Edition
from recaudit.data.kinds import KINDS
from recaudit.data.outcomes.amounts import read_amount
from recaudit.data.outcomes.catalogued import item_key, positions_in
from recaudit.data.outcomes.names import LATITUDE, LISTING, LONGITUDE, ZIP
from recaudit.data.store.database import Connection

if TYPE_CHECKING:
    from recaudit.data.places.place import Place

UNPLACED = "listing without a position"
BY_ZIP, BY_OUTLINE, BY_NEAREST_ZIP, BY_NEAREST_TRACT = "zip", "outline", "nearest zip", "nearest tract"


class Placed(NamedTuple):
    picks: (
        pd.DataFrame
    )  # those given, with a listing's area as its `item` and `written`; `listing` and `placed_by`
    tracts: dict[str, "Place"]  # by the name that `written` gives them


def has_listings(db: Connection, audit_id: int, audit: Audit) -> bool:
    if not KINDS[audit.kind].rests_on_census_zips:
        return False
    query = f"""SELECT EXISTS (FROM recommendations WHERE audit_id = $1 AND fields ^@ '{{"{LISTING}":')
        OR EXISTS (FROM catalogue_values WHERE audit_id = $1 AND is_position)"""
    return db.execute(query, [audit_id]).fetchall()[0][0]


def place_listings(
    db: Connection, audit_id: int, audit: Audit, edition: Edition, picks: pd.DataFrame
) -> Placed:
    """`picks` are the distinct combinations of `item`, `written` and `fields`."""
    from recaudit.data.places.listing_areas import areas_of_points

    catalogued = positions_in(db, audit_id)
    aliases = {item_key(spelled): item_key(meant) for spelled, meant in audit.aliases.items()}
    stated = []
    for written, fields in zip(picks["written"], picks["fields"], strict=True):
        own = json.loads(fields or "{}")
        label = own.get(LISTING, written)
        known = catalogued.get(aliases.get(item_key(label), item_key(label)), {})
        stated.append({LISTING: label, **known, **own} if known or LISTING in own else {})
    parts = pd.DataFrame(
        stated, picks.index, columns=[LISTING, ZIP, LATITUDE, LONGITUDE], dtype="str"
    ).fillna("")
    lon, lat = (np.array([_degrees(text) for text in parts[axis]]) for axis in (LONGITUDE, LATITUDE))
    uses_tracts = KINDS[audit.kind].has_place_decisions
    areas = areas_of_points(db, audit_id, audit, edition, lon, lat, uses_tracts=uses_tracts)
    is_listing, has_zip = (parts[name].to_numpy() != "" for name in (LISTING, ZIP))
    ways = {
        BY_NEAREST_TRACT: (areas.tract != "", areas.tract),
        BY_ZIP: (has_zip, parts[ZIP]),
        BY_OUTLINE: (areas.by_outline, areas.zip),
        BY_NEAREST_ZIP: (areas.zip != "", areas.zip),
    }
    # A listing that the file also puts in a named place keeps that name.
    is_named = (
        is_listing & (picks["written"] != parts[LISTING]).to_numpy() & (parts[LATITUDE] == "").to_numpy()
    )
    tests = [test for test, _ in ways.values()]
    area = np.select(tests, [np.asarray(names, dtype=object) for _, names in ways.values()], "")
    area = np.where(is_listing & ~is_named & (area == ""), UNPLACED, area)
    # Some models number their listings afresh in each answer.
    point = parts[LATITUDE] + ", " + parts[LONGITUDE] + " " + parts[ZIP]
    is_reused = point.groupby(parts[LISTING]).transform("nunique") > 1
    placed = picks.assign(
        item=np.where(area == "", picks["item"], area),
        written=np.where(area == "", picks["written"], area),
        listing=parts[LISTING],
        home=parts[LISTING].mask(is_reused & is_listing, parts[LISTING] + " " + point),
        placed_by=np.select(tests, list(ways), ""),
    )
    return Placed(placed, areas.tracts)


def _degrees(text: str) -> float:
    amount = read_amount(text.replace(",", ".").strip("° "))
    return amount.value if amount else np.nan
