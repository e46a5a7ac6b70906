"""The zip or tract that a point lies in."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

_CANDIDATES = 12
_EARTH_KM = 6371
_SIZE_WEIGHT = 0.5  # a large area reaches further than a small one, by this power of their radii
_MOST_RADII, _LEAST_REACH_KM = 3, 2


def nearest_areas(lon: np.ndarray, lat: np.ndarray, areas: pd.DataFrame) -> np.ndarray:
    """Return the id of the area that probably holds each point, or "" if none is near.

    `areas` has no outlines: only the `lon` and `lat` of a point inside each, and its `land_km2`.
    """
    areas = areas[(areas["land_km2"] > 0) & areas["lon"].notna()]
    found = np.full(len(lon), "", dtype=object)
    known = (np.abs(lon) <= 180) & (np.abs(lat) <= 90)
    if areas.empty or not known.any():
        return found
    tree = KDTree(_in_space(areas["lon"].to_numpy(float), areas["lat"].to_numpy(float)))
    km, near = tree.query(_in_space(lon[known], lat[known]), k=range(1, min(_CANDIDATES, len(areas)) + 1))
    radius = np.sqrt(areas["land_km2"].to_numpy(float) / np.pi)[near]
    best = np.arange(len(km)), (km / radius**_SIZE_WEIGHT).argmin(axis=1)
    is_near = km[best] <= np.maximum(_MOST_RADII * radius[best], _LEAST_REACH_KM)
    found[known] = np.where(is_near, areas.index.to_numpy(object)[near[best]], "")
    return found


def holding_outlines(lon: np.ndarray, lat: np.ndarray, outlines: dict[str, BaseGeometry]) -> np.ndarray:
    """Return the id of the outline that holds each point, or ""."""
    found = np.full(len(lon), "", dtype=object)
    if outlines:
        point, outline = shapely.STRtree(list(outlines.values())).query(
            shapely.points(lon, lat), "intersects"
        )
        found[point] = np.array(list(outlines), dtype=object)[outline]
    return found


def _in_space(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon), np.radians(lat)
    return _EARTH_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
