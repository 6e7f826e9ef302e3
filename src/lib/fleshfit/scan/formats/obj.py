"""Wavefront OBJ: positions and faces. Materials and the files that they name are never opened."""

from __future__ import annotations

import itertools
import re
from typing import BinaryIO

import numpy as np

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan

_AFTER_POSITION = re.compile(r"/\S*|#.*")


def read_obj(file: BinaryIO) -> Scan:
    points, normals, faces = [], [], []
    point_count = triangle_count = 0
    for chunk in common.chunks(common.text_lines(file)):
        kinds = np.array(chunk, "U2")
        is_point, is_face = (np.isin(kinds, [key, key + " ", key + "\t"]) for key in "vf")
        if is_point.any():
            points.append(common.numbers(_chosen(chunk, is_point), (1, 2, 3)))
        if (kinds == "vn").any() and not faces:
            normals.append(common.numbers(_chosen(chunk, kinds == "vn"), (1, 2, 3)))
        if is_face.any():
            faces.append(_triangles(_chosen(chunk, is_face), point_count + np.cumsum(is_point)[is_face]))
            triangle_count = common.checked_count(triangle_count + len(faces[-1]), "triangles")
        point_count = common.checked_count(point_count + int(is_point.sum()), "points")
    # With faces, normals belong to corners and need not be in the points' order.
    has_normals = not faces and sum(map(len, normals)) == point_count
    return Scan(
        common.stacked(points, "points"),
        common.stacked(faces, "triangles"),
        common.stacked(normals, "points") if has_normals else None,
    )


def _chosen(lines: list[str], mask: np.ndarray) -> list[str]:
    return list(itertools.compress(lines, mask.tolist()))


def _triangles(lines: list[str], points_so_far: np.ndarray) -> np.ndarray:
    """Corners count from 1, or back from the latest point if negative."""
    lines = _AFTER_POSITION.sub("", "\n".join(lines)).split("\n")
    sizes = np.array([len(line.split()) - 1 for line in lines])
    if sizes.min() < 3:
        raise ValueError(f"cut off or damaged: too few corners in the face {lines[sizes.argmin()][:60]!r}")
    blocks = (
        common.fan(np.where(polygons < 0, polygons + points_so_far[chosen, None], polygons - 1).astype(np.int32))
        for chosen, polygons in common.polygons_by_size(lines, sizes)
    )
    return common.stacked(blocks, "triangles")
