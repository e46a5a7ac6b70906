"""Reads the Census files that ship with the package. `extract` writes them."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from shapely.geometry.base import BaseGeometry

BUNDLE_DIR = Path(__file__).parent / "bundled"


@cache
def bundled_table(name: str) -> pa.Table:
    """One of `zips`, `places`, `limits` and `states`."""
    with pq.ParquetFile(BUNDLE_DIR / f"{name}.parquet") as file:
        return file.read()


def bundled_shape(name: str, shape_id: str) -> BaseGeometry | None:
    """A longitude/latitude shape from `limits` or `states`, or None where there is none."""
    table = bundled_table(name)
    row = table["id"].index(shape_id).as_py()
    return shapely.from_wkb(table["wkb"][row].as_py()) if row >= 0 else None
