"""Reading the lines of an outline from an Argus .exp file or from GeoJSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Reals
from ..command import check_readable, number
from ..errors import BadInput
from .outline import Stretch, without_seams

GIS_ENDINGS = {".shp", ".gpkg", ".kml", ".kmz", ".zip"}


def closed(points: Reals) -> Reals:
    return np.concatenate([points, points[:1]])


def turned(ring: Reals, is_hole: bool) -> Reals:
    """Closed, and with the ice on its left."""
    x, y = (closed(ring) - ring[0]).T
    is_clockwise = x[:-1] @ y[1:] < x[1:] @ y[:-1]
    return closed(ring if is_clockwise == is_hole else ring[::-1])


def read_argus(text: str, path: Path) -> Iterator[Stretch]:
    """Between its comments, it has a row "COUNT VALUE" for each ring, and then a row for each
    point."""
    rows = [
        (line, row.split())
        for line, row in enumerate(text.splitlines(), 1)
        if row.strip() and not row.lstrip().startswith("#")
    ]
    at = 0
    while at < len(rows):
        line, words = rows[at]
        if not (len(words) <= 2 and words[0].isdecimal() and int(words[0]) > 0):
            raise BadInput(
                f"{path}:{line}: the count of a ring's points is expected here; correct the count "
                "before it, or name an Argus .exp or GeoJSON file"
            )
        count, at = int(words[0]), at + 1
        if count > len(rows) - at:
            raise BadInput(
                f"{path}:{line}: this ring claims {count:,} points, but only {len(rows) - at:,} "
                "rows follow; copy or write the file again"
            )
        yield Stretch(closed(np.array([argus_point(*row, path) for row in rows[at : at + count]])))
        at += count


def argus_point(line: int, words: list[str], path: Path) -> tuple[float, float]:
    try:
        x, y = map(number, words)
    except ValueError:
        raise BadInput(f"{path}:{line}: a point is expected; write two numbers, x and y") from None
    return x, y


def geojson_points(positions: list[list[float]]) -> Reals:
    points = np.array([position[:2] for position in positions], float)
    if points.shape[1:] != (2,) or len(points) < 2 or not np.isfinite(points).all():
        raise ValueError
    return points


def geojson_stretches(geometry: dict[str, Any], name: str, ordinal: int) -> Iterator[Stretch]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for part in geometry["geometries"]:
            yield from geojson_stretches(part, name, ordinal)
        return
    parts = geometry["coordinates"] if kind.startswith("Multi") else [geometry["coordinates"]]
    if kind.endswith("LineString"):
        yield from (Stretch(geojson_points(line), name or str(ordinal)) for line in parts)
    elif kind.endswith("Polygon"):
        for outer, *holes in filter(None, parts):
            yield Stretch(turned(geojson_points(outer), is_hole=False), name, has_ice_on_left=True)
            for hole in holes:
                yield Stretch(turned(geojson_points(hole), is_hole=True), has_ice_on_left=True)


def read_geojson(text: str, path: Path) -> list[Stretch]:
    try:
        root = json.loads(text)
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}:{error.lineno}: this is not JSON: {error.msg}; mend it") from None
    stretches: list[Stretch] = []
    ordinal = 1
    try:
        for ordinal, feature in enumerate(root.get("features", [root]), 1):
            properties = feature.get("properties") or {}
            name = next((v for key, v in properties.items() if key.lower() == "name" and v), "")
            if geometry := feature.get("geometry", feature):
                stretches += geojson_stretches(geometry, str(name), ordinal)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise BadInput(
            f"{path}: feature {ordinal} is not as GeoJSON has it; give it a geometry with a type "
            "and lines of finite [x, y]"
        ) from None

    could_be_degrees = all((abs(stretch.points) <= [360, 90]).all() for stretch in stretches)
    crs = json.dumps(root.get("crs") or "CRS84")  # which is the standard's default
    if stretches and could_be_degrees and re.search(r"CRS84|\b4326\b", crs):
        raise BadInput(
            f"{path}: it is in degrees; project it to metres, as with ogr2ogr -t_srs EPSG:3031 "
            "NEW.geojson FILE"
        )
    return without_seams(stretches)


def read(path: Path) -> list[Stretch]:
    check_readable(path)
    if path.suffix.lower() in GIS_ENDINGS:
        raise BadInput(
            f"{path}: this is neither Argus nor GeoJSON; convert it, as with ogr2ogr -t_srs "
            "EPSG:3031 NEW.geojson FILE"
        )
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise BadInput(f"{path}: this is UTF-16, or no text at all; save the outline as UTF-8")
    is_json = path.suffix.lower().endswith("json") or text.lstrip().startswith("{")
    stretches = list(read_geojson(text, path) if is_json else read_argus(text, path))
    if not stretches:
        raise BadInput(f"{path}: it has no lines or polygons; name an outline")
    return stretches
