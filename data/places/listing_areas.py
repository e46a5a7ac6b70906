"""The zips and tracts of listings that have coordinates, from the finest geography in the store."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from duckdb import DuckDBPyConnection as Connection

from recaudit.data.audit import Audit
from recaudit.data.census.bundle import Edition
from recaudit.data.census.in_force import query_in_force
from recaudit.data.census.zip_table import zip_table
from recaudit.data.places.place import TRACT, Place
from recaudit.data.places.points import holding_outlines, nearest_areas

_OF_TRACTS = ("lon", "lat", "land_km2", "population")


class AreasOfPoints(NamedTuple):
    """For each point. A name is "" where none was found."""

    zip: np.ndarray
    by_outline: np.ndarray
    tract: np.ndarray
    tracts: dict[str, Place]


def areas_of_points(
    db: Connection,
    audit_id: int,
    audit: Audit,
    edition: Edition,
    lon: np.ndarray,
    lat: np.ndarray,
    *,
    uses_tracts: bool,
) -> AreasOfPoints:
    zips = zip_table(edition)
    zips = zips[zips["population"] > 0]
    nearest = nearest_areas(lon, lat, zips)
    has_points = (nearest != "").any()
    rows = db.execute(
        f"SELECT area, wkb FROM ({query_in_force('census_outlines', audit_id, audit)}) ORDER BY area"
    )
    outlines = {area: shapely.from_wkb(wkb) for area, wkb in rows.fetchall()} if has_points else {}
    held = holding_outlines(lon, lat, outlines)
    tracts = _tract_table(db, audit_id, audit) if uses_tracts and has_points else zips[:0]
    geoids = nearest_areas(lon, lat, tracts)
    used = tracts.loc[sorted(set(geoids) - {""})]
    places = [
        Place(
            f"{TRACT}-{tract.Index}",
            f"Tract {tract.Index}",
            TRACT,
            "Census",
            zips["state"][code],
            tract.lon,
            tract.lat,
            (code,),
            (tract.population,),
            math.sqrt(tract.land_km2 / math.pi),
        )
        for tract, code in zip(
            used.itertuples(),
            nearest_areas(used["lon"].to_numpy(), used["lat"].to_numpy(), zips),
            strict=True,
        )
        if code
    ]
    # The zip in brackets says which city the tract is near.
    names = {place.id.partition("-")[2]: f"{place.name} ({place.zips[0]})" for place in places}
    of_points = np.array([names.get(geoid, "") for geoid in geoids], dtype=object)
    return AreasOfPoints(
        np.where(held != "", held, nearest), held != "", of_points, {each.name: each for each in places}
    )


def _tract_table(db: Connection, audit_id: int, audit: Audit) -> pd.DataFrame:
    query = query_in_force(
        "census_values", audit_id, audit, f"geography = 'tract' AND measure IN {_OF_TRACTS}"
    )
    table = db.execute(query).df().pivot(index="area", columns="measure", values="value")
    table = table.reindex(columns=_OF_TRACTS).astype(float).dropna()
    return table[table["population"] > 0]
