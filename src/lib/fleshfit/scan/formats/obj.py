"""Wavefront OBJ: positions and faces. Materials and the files that they name are never opened."""

from typing import BinaryIO

import numpy as np

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan
from fleshfit.scan.formats.text import Lines, TextReader


def read_obj(file: BinaryIO) -> Scan:
    points, normals = [], []
    faces: list[np.ndarray] = []
    point_count = triangle_count = 0
    for lines in TextReader(file):
        is_point, is_face = (lines.start_with(key + b" ", key + b"\t", key + b"\n") for key in (b"v", b"f"))
        points.append(lines[is_point].numbers((1, 2, 3)))
        if not faces:
            normals.append(lines[lines.start_with(b"vn")].numbers((1, 2, 3)))
        if is_face.any():
            faces.append(_triangles(lines[is_face], point_count + np.cumsum(is_point)[is_face]))
            triangle_count = common.checked_count(triangle_count + len(faces[-1]), "triangles")
        point_count = common.checked_count(point_count + len(points[-1]), "points")
    # With faces, normals belong to corners and need not be in the points' order.
    has_normals = not faces and sum(map(len, normals)) == point_count
    return Scan(
        common.stacked(points, "points"),
        common.stacked(faces, "triangles"),
        common.stacked(normals, "points") if has_normals else None,
    )


def _triangles(lines: Lines, points_so_far: np.ndarray) -> np.ndarray:
    """Corners count from 1, or back from the latest point if negative."""
    sizes = lines.sizes - 1
    if sizes.min() < 3:
        raise ValueError(f"cut off or damaged: too few corners in the face {lines.quoted(int(sizes.argmin()))}")
    blocks = (
        common.fan(polygons + np.where(polygons < 0, points_so_far[chosen, None], -1))
        for chosen, polygons in lines.polygons(sizes, 1)
    )
    return common.stacked(blocks, "triangles")
