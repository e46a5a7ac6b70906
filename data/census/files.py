"""Opens Census and area files as tables or as shapes, whatever they are packed in."""

import io
import json
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import shapely

from recaudit.data.errors import BadFileError
from recaudit.data.importing.account import list_bad_rows
from recaudit.data.importing.cells import cell_text
from recaudit.data.importing.decoding import as_utf8
from recaudit.data.importing.grid import table_from_grid
from recaudit.data.importing.limits import MAX_FILE_BYTES
from recaudit.data.importing.options import Upload
from recaudit.data.importing.sources import SUFFIXES, read_sources
from recaudit.data.importing.table import Table

ZIPS_AND_PLACES = (b"860", b"1600000US")
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_READABLE = tuple(f".{suffix}" for suffix in (*SUFFIXES, "txt", "dat", "geojson", "gpkg") if suffix != "zip")
_BESIDE_THE_DATA = re.compile(r"__MACOSX|(^|/)\.|metadata|table[-_](notes|title)|readme", re.IGNORECASE)
_ROWS_AS_ARRAYS = re.compile(rb"\s*\[\s*\[")
_SIMPLIFY_DEGREES = 0.0001  # about 10 m


@dataclass(frozen=True)
class Shapes:
    name: str
    cells: pd.DataFrame  # each shape's properties, as text
    outlines: np.ndarray  # in longitude and latitude


def open_files(sources: Iterable[Path | Upload], notices: list[str]) -> Iterator[Table | Shapes]:
    for source in sources:
        try:
            if isinstance(source, Path) and source.stat().st_size > MAX_FILE_BYTES:
                raise BadFileError(f"{source.name} is larger than the limit of 2 GB.")
            content = source.content if isinstance(source, Upload) else source.read_bytes()
        except OSError as error:
            raise BadFileError(f"{source} cannot be read: {error.strerror}.") from error
        yield from _opened(cell_text(source.name), content, notices)


def is_web_page(start: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)", start, re.IGNORECASE))


def _opened(name: str, content: bytes, notices: list[str]) -> Iterator[Table | Shapes]:
    if is_web_page(content[:200]):
        raise BadFileError(f"{name} is a web page, not data. Download the file again.")
    if content.startswith(b"\x00\x00\x27\x0a"):
        raise BadFileError(f"{name} is one part of a shapefile. Zip it with its .dbf, .shx and .prj.")
    if content.startswith(b"SQLite format 3"):
        yield _read_layer(name, {"layer.gpkg": content})
    elif content.startswith(b"PK") and not re.search(rb"\[Content_Types\]\.xml|mimetype", content):
        yield from _unzipped(name, content, notices)
    elif b'"FeatureCollection"' in content[:2000] + content[-2000:]:
        yield _read_geojson(name, content)
    else:
        for table in _tables(name, content, notices):
            if table.bad_rows:
                raise BadFileError(f"Rows cannot be read:\n{list_bad_rows(table.bad_rows)}")
            if table.cells.empty:
                raise BadFileError(f"{table.name} has no rows.")
            yield table


def _tables(name: str, content: bytes, notices: list[str]) -> list[Table]:
    if content.startswith(b"GEO_ID|"):
        # A summary file has every geography. Emptying the others' lines keeps the line numbers.
        header, *lines = content.splitlines()
        if any(line.startswith(ZIPS_AND_PLACES) for line in lines):
            content = b"\n".join([header, *(line * line.startswith(ZIPS_AND_PLACES) for line in lines)])
    if not _ROWS_AS_ARRAYS.match(content.removeprefix(b"\xef\xbb\xbf")):
        return read_sources([Upload(name, content)], notices, lambda *_: None)
    try:
        rows = [[cell_text(value) for value in row] for row in json.loads(as_utf8(name, content))]
    except (ValueError, TypeError, RecursionError) as error:
        raise BadFileError(f"{name} is not a whole reply of the Census API: {error}.") from error
    return [table_from_grid(name, enumerate(rows, 1), [])]


def _unzipped(name: str, content: bytes, notices: list[str]) -> Iterator[Table | Shapes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise BadFileError(f"{name} unpacks to more than the limit of 2 GB.")
            members = {
                PurePosixPath(member): archive.read(member)
                for member in archive.namelist()
                if member.lower().endswith(_SHAPEFILE_PARTS + _READABLE)
                and not _BESIDE_THE_DATA.search(member)
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadFileError(f"{name} cannot be unpacked: {error}") from error
    shapefiles = [path for path in members if path.suffix.lower() == ".shp"]
    others = [path for path in members if path.name.lower().endswith(_READABLE)]
    if not shapefiles and not others:
        raise BadFileError(f"{name} holds neither a table nor outlines.")
    for shapefile in shapefiles:
        parts = [path for path in members if path.with_suffix("") == shapefile.with_suffix("")]
        yield _read_layer(name, {f"layer{path.suffix.lower()}": members[path] for path in parts})
    for path in [] if shapefiles else others:
        if members[path].startswith(b"PK") and path.suffix.lower() not in (".xlsx", ".xlsm", ".ods"):
            raise BadFileError(f"{name} holds another archive. Unpack it.")
        yield from _opened(f"{name}/{path.name}", members[path], notices)


def _read_geojson(name: str, content: bytes) -> Shapes:
    try:
        document = json.loads(as_utf8(name, content))
        features = [feature for feature in document["features"] if feature.get("geometry")]
        properties = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in features
        ]
        outlines = np.array([shapely.geometry.shape(feature["geometry"]) for feature in features])
        projection = (document.get("crs") or {}).get("properties", {}).get("name")
    except (ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError) as error:
        raise BadFileError(f"{name} is not whole GeoJSON: {error}.") from error
    return _in_degrees(name, pd.DataFrame(properties, dtype=object), outlines, projection)


def _read_layer(name: str, parts: dict[str, bytes]) -> Shapes:
    import geopandas as gpd  # slow to import, and tables do not need it

    with tempfile.TemporaryDirectory() as folder:
        for part, content in parts.items():
            Path(folder, part).write_bytes(content)
        path = Path(folder, "layer.gpkg" if "layer.gpkg" in parts else "layer.shp")
        try:
            layers = gpd.list_layers(path).dropna(subset="geometry_type")["name"]
            if len(layers) != 1:
                raise BadFileError(f"{name} holds {len(layers)} layers of shapes. Save one to a file.")
            frame = gpd.read_file(path, layer=layers.iloc[0])
        except (RuntimeError, ValueError) as error:
            raise BadFileError(
                f"{name} is damaged, or lacks a part: a shapefile needs its .shp, .shx and .dbf."
            ) from error
    frame = frame[frame.geometry.notna()]
    return _in_degrees(
        name, pd.DataFrame(frame.drop(columns="geometry")), frame.geometry.to_numpy(), frame.crs
    )


def _in_degrees(name: str, properties: pd.DataFrame, outlines: np.ndarray, projection: object) -> Shapes:
    import geopandas as gpd

    if not len(outlines) or not (shapely.get_dimensions(outlines) == 2).all():
        raise BadFileError(f"{name} has to hold the outlines of areas, and no points or lines.")
    if projection:
        try:
            outlines = gpd.GeoSeries(outlines, crs=projection).to_crs(4326).to_numpy()
        except RuntimeError as error:
            raise BadFileError(f"{name} names a projection that is not known.") from error
    if not (np.abs(shapely.total_bounds(outlines)) <= (180.001, 90, 180.001, 90)).all():
        raise BadFileError(
            f"{name} is not in longitude and latitude, and does not say which projection it is in. "
            "Export it again with its projection (for a shapefile, the .prj)."
        )
    simple = shapely.simplify(shapely.force_2d(outlines), _SIMPLIFY_DEGREES)
    valid = shapely.make_valid(simple, method="structure", keep_collapsed=False)
    drawn = ~shapely.is_empty(valid)
    cells = properties.map(cell_text).astype("str").reset_index(drop=True)
    return Shapes(name, cells[drawn].reset_index(drop=True), valid[drawn])


def merged_outlines(outlines: np.ndarray, areas: pd.Series) -> pd.Series:
    """Each area's outline as WKB. An area in several features becomes one shape."""
    parts = pd.Series(outlines, index=areas.to_numpy(), dtype=object)
    split = parts.index.duplicated(keep=False)
    whole = dict(parts[~split].items())
    whole |= {area: shapely.union_all(shapes.to_numpy()) for area, shapes in parts[split].groupby(level=0)}
    return pd.Series(shapely.to_wkb(list(whole.values())), index=list(whole), dtype=object)


def without_repeats(file: str, values: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The rows without exact repeats. An area that is listed twice with different values is refused."""
    values = values.drop_duplicates()
    again = values[values.duplicated(keys)]
    if len(again):
        raise BadFileError(
            f'{file}, line {again.index[0]}: "{again[keys[-1]].iloc[0]}" is listed again, with other values. '
            "Keep one row for it."
        )
    return values
